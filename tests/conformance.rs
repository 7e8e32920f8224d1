//! The URL cases of the Web Platform Tests, read from the folder that `LINKSHIFT_SHARED` names.

use std::path::Path;
use std::{env, fs};

use serde_json::Value;

/// Why we differ from a case, if that is known. Each is a difference of the `url` crate.
fn known_difference(input: &str, base: &str) -> Option<&'static str> {
    let list = include_str!("conformance/url-differences.txt");
    let case = serde_json::to_string(&[input, base]).unwrap();
    let mut reason = None;
    for line in list.lines() {
        match line.strip_prefix("# ") {
            Some(heading) => reason = Some(heading),
            None if line == case => return reason,
            None => {}
        }
    }
    None
}

#[test]
#[ignore = "needs the public test data"]
fn conformance_of_urls() {
    let path = Path::new(&env::var_os("LINKSHIFT_SHARED").unwrap())
        .join("conformance/wpt-url/urltestdata.json");
    let cases: Vec<Value> = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let cases: Vec<_> = cases.iter().filter(|case| case.is_object()).collect();
    assert!(cases.len() > 800);
    let mut faults = Vec::new();
    for case in cases {
        // No relative reference resolves against this, but for a fragment.
        let (input, base) =
            (case["input"].as_str().unwrap(), case["base"].as_str().unwrap_or("about:blank"));
        if case["base"].is_null() && input.starts_with('#') {
            continue;
        }
        let resolved = linkshift::resolve(base, [input]).ok();
        let url = resolved.as_ref().and_then(|resolved| resolved[0].url().ok());
        let name = serde_json::to_string(&[input, base]).unwrap();
        match (url == case["href"].as_str(), known_difference(input, base)) {
            (true, Some(reason)) => {
                faults.push(format!("{name} passes, but is listed under: {reason}"))
            }
            (false, None) => faults.push(format!("{name} gives {url:?}, not {}", case["href"])),
            _ => {}
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
