//! Any bytes as a trajectory give a draft or a reason.

#![no_main]

use yam_queries::Compiler;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, bytes).expect("room for it");
    let _ = Compiler::alone("a.flow", String::new()).draft(file.path());
});
