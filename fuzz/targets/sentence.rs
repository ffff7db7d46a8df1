#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| yam_fuzz::sentence(input));
