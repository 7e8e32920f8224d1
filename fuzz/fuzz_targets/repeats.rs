#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| linkshift::fuzzing::repeats(input));
