//! The library with any set of features. Nothing here runs the command.

use std::fs;

use linkshift::{
    CheckOptions, Error, ExternalCache, ExternalOptions, Ignore, OptionsError, Output,
    RewriteOptions, Style,
};
use tempfile::TempDir;

/// `<a href=/index.html>`, as `gzip -n` writes it.
const GZIPPED_PAGE: &[u8] = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xb3\x49\x54\xc8\x28\x4a\
    \x4d\xb3\xd5\xcf\xcc\x4b\x49\xad\xd0\xcb\x28\xc9\xcd\xb1\x03\x00\xee\xf5\xbf\xbf\x14\x00\x00\x00";

fn site() -> TempDir {
    let site = TempDir::new().unwrap();
    fs::write(site.path().join("index.html"), "<a href=/index.html>").unwrap();
    site
}

/// Asserts that the job was done if this build has the feature, and else refused for lack of it.
#[track_caller]
fn assert_needs<T: std::fmt::Debug>(result: Result<T, Error>, name: &str, is_enabled: bool) {
    match result {
        Ok(_) if is_enabled => {}
        Err(Error::MissingFeature { feature, .. }) if !is_enabled => assert_eq!(feature, name),
        other => panic!("{other:?}"),
    }
}

#[test]
fn external_links_are_checked_or_refused() {
    let mut external = ExternalOptions::default();
    external.cache = ExternalCache::Off;
    let options = CheckOptions { external: Some(external), ..Default::default() };
    assert_needs(linkshift::check(site(), &options), "external", cfg!(feature = "external"));
}

#[test]
fn sources_are_traced_or_refused() {
    let sources = TempDir::new().unwrap();
    let options = CheckOptions { sources: Some(sources.path().into()), ..Default::default() };
    assert_needs(linkshift::check(site(), &options), "sources", cfg!(feature = "sources"));
}

#[test]
fn a_precompressed_copy_is_never_left_stale() {
    let site = site();
    let read = |name| fs::read(site.path().join(name)).unwrap();
    fs::write(site.path().join("index.html.gz"), GZIPPED_PAGE).unwrap();
    let options = RewriteOptions { style: Some(Style::Relative), ..Default::default() };
    let is_enabled = cfg!(feature = "precompressed");
    assert_needs(linkshift::rewrite(&site, &options, Output::InPlace), "precompressed", is_enabled);
    assert_eq!(read("index.html") != b"<a href=/index.html>", is_enabled);
    assert_eq!(read("index.html.gz") != GZIPPED_PAGE, is_enabled);
}

#[test]
fn options_that_a_check_would_ignore_or_that_hide_everything_are_refused() {
    let refusal = |options| match linkshift::check(site(), &options) {
        Err(Error::Options(error)) => error,
        other => panic!("{other:?}"),
    };
    let options = CheckOptions { keep_metadata: true, ..Default::default() };
    assert_eq!(refusal(options), OptionsError::MetadataWithoutMove);
    let options = CheckOptions { ignore: vec![Ignore::default()], ..Default::default() };
    assert_eq!(refusal(options), OptionsError::EmptyIgnore);
}
