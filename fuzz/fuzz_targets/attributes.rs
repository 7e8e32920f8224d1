#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| linkshift::fuzzing::srcset_and_refresh(input));
