//! Public test data, read in place from the `conformance` folder under `LINKSHIFT_SHARED`.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use encoding_rs::Encoding;
use serde_json::Value;

use super::{Format, Source, directory_from, invariants, with_document};
use crate::extract::Purpose;

/// The name and bytes of each file with an extension.
fn files(folder: &str, extension: &str) -> Vec<(String, Vec<u8>)> {
    let folder = directory_from("LINKSHIFT_SHARED").join("conformance").join(folder);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .map(|path| {
            (path.file_name().unwrap().display().to_string(), std::fs::read(&path).unwrap())
        })
        .collect()
}

/// The input of each case in a `.dat` file, and what follows the given heading.
fn dat_cases<'a>(file: &'a [u8], heading: &'a str) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
    file.split_str("#data\n").skip(1).map(move |case| {
        let (input, rest) = case.split_once_str(heading).unwrap();
        (input.strip_suffix(b"\n").unwrap_or(input), rest)
    })
}

fn json_cases(folder: &str) -> Vec<Value> {
    serde_json::from_slice(&files(folder, "json")[0].1).unwrap()
}

/// Fails on an unexpected pass too.
#[track_caller]
fn assert_only_known_differences(failed: BTreeSet<String>, known: &[(&str, &str)]) {
    assert_eq!(failed, known.iter().map(|(case, _reason)| case.to_string()).collect());
}

/// The cases hold few links, so each is also run with some put into its start tags, and after it.
fn agrees_with_and_without_links(input: &[u8]) {
    invariants::html_agrees_with_html5ever(input);
    for template in [" id=i$", " href=h$ src=s$ action=a$ background=b$ style=a:url(u$)"] {
        let (mut page, mut is_in_name) = (Vec::new(), false);
        for (at, &byte) in input.iter().enumerate() {
            if is_in_name && (byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>')) {
                page.extend(template.replace('$', &at.to_string()).bytes().chain([b' ']));
                is_in_name = false;
            }
            is_in_name |= byte.is_ascii_alphabetic() && input[..at].ends_with(b"<");
            page.push(byte);
        }
        page.extend(b"<td id=cell><image src=html href=svg><title><a href=foreign></title>");
        invariants::html_agrees_with_html5ever(&page);
        invariants::one_format(&page, Format::Html);
    }
}

#[test]
#[ignore = "needs LINKSHIFT_SHARED"]
fn tree_construction_documents_agree_with_html5ever() {
    let files = files("html5lib-tests/tree-construction", "dat");
    let cases = files.iter().flat_map(|(_, file)| dat_cases(file, "#errors"));
    let count = cases.map(|(input, _)| agrees_with_and_without_links(input)).count();
    assert!(count >= 1700, "only {count} cases");
}

#[test]
#[ignore = "needs LINKSHIFT_SHARED"]
fn tokenizer_inputs_agree_with_html5ever() {
    let mut count = 0;
    for (_, file) in files("html5lib-tests/tokenizer", "test") {
        let groups: serde_json::Map<String, Value> = serde_json::from_slice(&file).unwrap();
        for case in groups.values().flat_map(|cases| cases.as_array().unwrap()) {
            let mut input = case["input"].as_str().unwrap().to_owned();
            if case["doubleEscaped"] == true {
                // A lone surrogate cannot come from a file, so such a case stays as it is.
                input = serde_json::from_str(&format!("\"{input}\"")).unwrap_or(input);
            }
            agrees_with_and_without_links(input.as_bytes());
            for opener in ["<a href=\"", "<script>", "<style>", "<svg><style>a{b:url('"] {
                let page = format!("{opener}{input}\"></script></style><a href=after>");
                invariants::html_agrees_with_html5ever(page.as_bytes());
            }
            count += 1;
        }
    }
    assert!(count >= 6800, "only {count} cases");
}

#[test]
#[ignore = "needs LINKSHIFT_SHARED"]
fn encodings_are_those_of_a_browser_whose_default_is_utf_8() {
    const KNOWN: &[(&str, &str)] = &[];
    let (mut failed, mut count) = (BTreeSet::new(), 0);
    for (name, file) in files("html5lib-tests/encoding", "dat") {
        for (index, (input, label)) in dat_cases(&file, "#encoding\n").enumerate() {
            let expected = Encoding::for_label(label.lines().next().unwrap()).unwrap();
            // The data's default is windows-1252. Ours applies only if nothing is declared.
            let is_default = Encoding::for_bom(input).is_none()
                && crate::extract::html::declared_encoding(input).is_none();
            let found = Source::decode(input, Format::Html).encoding;
            let found = if is_default && found == encoding_rs::UTF_8 {
                encoding_rs::WINDOWS_1252
            } else {
                found
            };
            if found != expected {
                failed.insert(format!("{name} {index}"));
            }
            count += 1;
        }
    }
    assert!(count >= 80, "only {count} cases");
    assert_only_known_differences(failed, KNOWN);
}

/// The first link of a page whose `$` is the case's input, as the URL parser will see it.
fn first_link(page: &str, case: &Value) -> Option<(String, Purpose)> {
    let input = case["input"].as_str().unwrap();
    invariants::srcset_and_refresh(input);
    let page = page.replace('$', &input.replace('&', "&amp;").replace('"', "&quot;"));
    with_document(page, Format::Html, |document, _| {
        document.links.first().map(|link| (without_padding(&link.text), link.purpose))
    })
}

fn without_padding(url: &str) -> String {
    url.trim_matches(|it| it <= ' ').replace(['\t', '\n', '\r'], "")
}

#[test]
#[ignore = "needs LINKSHIFT_SHARED"]
fn srcset_cases_pass() {
    const KNOWN: &[(&str, &str)] = &[];
    let cases = json_cases("wpt-srcset");
    assert!(cases.len() >= 235);
    let failed = cases.iter().filter(|case| {
        let found = first_link("<img srcset=\"$\">", case).map(|(url, _)| url);
        found != case["expected"].as_str().map(without_padding)
    });
    assert_only_known_differences(failed.map(|case| case["input"].to_string()).collect(), KNOWN);
}

#[test]
#[ignore = "needs LINKSHIFT_SHARED"]
fn refresh_cases_pass() {
    const KNOWN: &[(&str, &str)] = &[];
    let cases = json_cases("wpt-meta-refresh");
    assert!(cases.len() >= 69);
    let failed = cases.iter().filter(|case| {
        // The second refresh takes effect only if the first is void.
        let page =
            "<meta http-equiv=refresh content=\"$\"><meta http-equiv=refresh content=0;void>";
        let expected = &case["expected"];
        let purpose = if expected["time"].as_u64() > Some(0) {
            Purpose::DelayedRedirect
        } else {
            Purpose::Redirect
        };
        let url = if expected.is_null() { Some("void") } else { expected["url"].as_str() };
        first_link(page, case) != url.map(|url| (url.to_owned(), purpose))
    });
    assert_only_known_differences(failed.map(|case| case["input"].to_string()).collect(), KNOWN);
}
