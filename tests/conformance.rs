//! The URL cases of the Web Platform Tests, read from the folder that `LINKSHIFT_SHARED` names.

use std::path::Path;
use std::{env, fs};

use serde_json::Value;

/// The cases that we fail, by their index, with the reason. All are differences of the `url` crate,
/// and none is in a URL that a web server is asked for.
const KNOWN_DIFFERENCES: [(&str, &[usize]); 3] = [
    ("a space that ends an opaque path is not percent-encoded", &[277, 278, 281, 282, 283]),
    (
        "a drive letter in a file: URL drops the host, or keeps its `|`",
        &[132, 538, 567, 568, 569, 570, 571, 572, 573, 579, 583, 584, 585, 586],
    ),
    (
        "empty segments that start the path of a file: URL are dropped",
        &[
            550, 551, 552, 553, 554, 555, 557, 558, 559, 561, 562, 563, 606, 607, 608, 610, 613,
            614, 615, 616, 860,
        ],
    ),
];

/// Only absolute URLs and fragments resolve against this.
const NO_BASE: &str = "about:blank";

#[test]
#[ignore = "needs the public test data"]
fn conformance_of_urls() {
    let path = Path::new(&env::var_os("LINKSHIFT_SHARED").unwrap())
        .join("conformance/wpt-url/urltestdata.json");
    let cases: Vec<Value> = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let cases: Vec<_> = cases.iter().filter(|case| case.is_object()).collect();
    assert!(cases.len() > 800);
    let mut faults = Vec::new();
    for (index, case) in cases.into_iter().enumerate() {
        let (input, base) =
            (case["input"].as_str().unwrap(), case["base"].as_str().unwrap_or(NO_BASE));
        if case["base"].is_null() && input.starts_with('#') {
            // Every link has a base, and a fragment resolves against any.
            continue;
        }
        let resolved = linkshift::resolve(base, [input]).ok();
        let url = resolved.as_ref().and_then(|resolved| resolved[0].url().ok());
        let name = format!("case {index}, {input:?} against {base},");
        let known = KNOWN_DIFFERENCES.iter().find(|(_, indices)| indices.contains(&index));
        match (url == case["href"].as_str(), known) {
            (true, Some((reason, _))) => {
                faults.push(format!("{name} passes, but is listed under: {reason}"))
            }
            (false, None) => faults.push(format!("{name} gives {url:?}, not {}", case["href"])),
            _ => {}
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
