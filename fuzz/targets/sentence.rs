//! A line that is a sentence prints as one that means the same.

#![no_main]

use yam_syntax::{parse_sentence, print};

libfuzzer_sys::fuzz_target!(|line: &str| {
    if let Some(step) = parse_sentence(line).ok().filter(|_| !line.contains(['\n', '\r']))
        && let Some(printed) = print(&step)
        && let Ok(again) = parse_sentence(&printed)
    {
        assert_eq!(again.action, step.action, "{printed}");
    }
});
