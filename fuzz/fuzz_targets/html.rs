#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| linkshift::fuzzing::html_agrees_with_html5ever(input));
