//! `--browser`, on small sites whose scripts do one thing each.
//!
//! The tests that start a browser are ignored by default: `cargo test --test in_browser -- --ignored`.

#![cfg(feature = "browser")]

#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod failures;
mod findings;
#[cfg(target_os = "linux")]
mod isolation;
mod moves;
mod pages;

use serde_json::Value;

/// The messages of a JSON report.
fn messages(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap();
    findings.iter().map(|finding| finding["message"].as_str().unwrap()).collect()
}
