#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| yam_fuzz::trajectory(input));
