//! One self-contained page. The findings are JSON in it, and its script draws those in view.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use hashbrown::HashMap;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use sha2::{Digest, Sha256};

use super::escape::{escaped, printable, truncated};
use super::groups::Group;
use super::locations::Locations;
use super::messages::{NoticeKind, holder_of, link_of, notices, to_write, totals, verdict};
use crate::check::{Finding, Report, Rule, Severity};
use crate::paths::display_path;

const BODY: &str = include_str!("body.html");
const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    // A checkout on Windows may have CRLF, which browsers turn into LF before they hash it.
    let [body, style, script] = [BODY, STYLE, SCRIPT].map(|text| text.replace('\r', ""));
    let [style_hash, script_hash] =
        [&style, &script].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
    let (verdict, totals) = (verdict(report), totals(report));
    let unscripted = if report.passed() && report.findings.is_empty() {
        "No broken link was found."
    } else {
        "The details show only where scripts may run. Download this file and open it."
    };
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Link check {verdict}</title>
<style>{style}</style>
<header class="{verdict}"><h1>Link check {verdict}</h1><p>{totals}</p><p id="address"></p></header>
<p id="unscripted">{unscripted}</p>
{body}<script type="application/json" id="data">"#
    )?;
    Data::of(report).serialize(&mut Serializer::with_formatter(&mut *out, InScript))?;
    writeln!(out, "</script>\n<script>{script}</script>\n</html>")
}

/// JSON with no `<`, which alone can end a script element or change how it is parsed.
struct InScript;

impl Formatter for InScript {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(escaped(text, |byte| (byte == b'<').then_some(r"\u003c")).as_bytes())
    }
}

#[derive(Serialize)]
struct Data<'a> {
    dir: String,
    address: &'a str,
    server: &'a str,
    moves: &'a [String],
    new_server: Option<&'a str>,
    /// Each kind of notice has a class, a title and its texts.
    asides: Vec<(NoticeKind, &'static str, Vec<String>)>,
    /// Each rule has a summary and a remedy.
    rules: BTreeMap<Rule, [&'static str; 2]>,
    causes: Vec<Cause<'a>>,
    texts: Vec<String>,
}

#[derive(Serialize)]
struct Cause<'a> {
    rule: Rule,
    severity: Severity,
    message: String,
    moved: Option<&'a str>,
    findings: Vec<Row>,
}

/// A finding's line and column come first. The other items are indices into [`Data::texts`], of the
/// file, the link, its URL now and after the move, the suggestion, the source line, what holds the
/// link, and the suggestion if it is a guess.
type Row = [u32; 10];

impl<'a> Data<'a> {
    fn of(report: &'a Report) -> Self {
        let (locations, mut texts) = (Locations::new(report), Texts::default());
        let cause = |group: &Group<'a>| Cause {
            rule: group.rule,
            severity: group.severity,
            message: truncated(&group.message()).into_owned(),
            moved: group.first().move_to(),
            findings: group.findings.iter().map(|finding| texts.row(finding, &locations)).collect(),
        };
        let causes: Vec<_> = Group::all(&report.findings).iter().map(cause).collect();
        let about = |rule: Rule| (rule, [rule.explanation().summary, rule.explanation().remedy]);
        Self {
            dir: printable(&display_path(&report.dir)).into_owned(),
            address: &report.summary.base_url,
            server: &report.summary.server,
            moves: &report.summary.move_to,
            new_server: report.summary.move_to_server.as_deref(),
            asides: notices(report)
                .chunk_by(|a, b| a.kind == b.kind)
                .map(|of_kind| {
                    let texts = of_kind.iter().map(|notice| notice.text.clone()).collect();
                    (of_kind[0].kind, of_kind[0].kind.title(), texts)
                })
                .collect(),
            rules: causes.iter().map(|cause| about(cause.rule)).collect(),
            causes,
            texts: texts.list,
        }
    }
}

/// Numbers each distinct text from 1, since most recur. 0 stands for none.
#[derive(Default)]
struct Texts<'a> {
    numbers: HashMap<Cow<'a, str>, u32>,
    list: Vec<String>,
}

impl<'a> Texts<'a> {
    fn row(&mut self, finding: &'a Finding, locations: &Locations) -> Row {
        let (suggestion, guess) =
            if finding.is_guess() { (None, to_write(finding)) } else { (to_write(finding), None) };
        [
            finding.line(),
            finding.column(),
            self.number(Some(finding.path_in_previous().unwrap_or(finding.file()).into())),
            self.number(link_of(finding)),
            self.number(finding.resolved()),
            self.number(finding.resolved_after_move()),
            self.number(suggestion),
            self.number(locations.source(finding).map(|place| place.to_string().into())),
            self.number(holder_of(finding).map(Cow::from)),
            self.number(guess),
        ]
    }

    fn number(&mut self, text: Option<Cow<'a, str>>) -> u32 {
        let Some(text) = text else { return 0 };
        *self.numbers.entry(text).or_insert_with_key(|text| {
            self.list.push(truncated(text).into_owned());
            self.list.len() as u32
        })
    }
}
