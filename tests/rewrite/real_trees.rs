//! The promise on a real tree, with a plain walk over html5ever's DOM as the second reader.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::TreeBuilderOpts;
use html5ever::{ParseOpts, parse_document};
use linkshift::{CheckOptions, Note, Output, RewriteOptions, Severity, SiteOptions, Style};
use markup5ever_rcdom::{NodeData, RcDom};
use rayon::prelude::*;
use url::Url;

use crate::generated::carried;
use crate::paths_under;

const FROM: &str = "https://old.example/docs/1.0/";
const TO: &str = "https://new.example:8443/a,b(c)&d/";
const ONE_URL: [&str; 8] =
    ["href", "src", "action", "formaction", "data", "poster", "cite", "background"];
/// These hold links in a syntax of their own, which this reader does not take apart.
const SOME_URLS: [&str; 5] = ["srcset", "imagesrcset", "style", "content", "ping"];

/// A page as the URLs in it, and all else.
#[derive(Default)]
struct Reading {
    links: Vec<String>,
    base: Option<String>,
    rest: String,
}

fn read(bytes: &[u8]) -> Reading {
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let options = ParseOpts { tree_builder, ..Default::default() };
    let dom = parse_document(RcDom::default(), options).from_utf8().one(bytes);
    let (mut reading, mut pending) = (Reading::default(), vec![dom.document.clone()]);
    while let Some(node) = pending.pop() {
        match &node.data {
            NodeData::Text { contents } => reading.rest += &contents.borrow(),
            NodeData::Comment { contents } => reading.rest += contents,
            NodeData::Element { name, .. } if &*name.local == "style" => continue,
            NodeData::Element { name, attrs, .. } => {
                reading.rest += &name.local;
                for attr in attrs.borrow().iter() {
                    reading.rest += &attr.name.local;
                    match &*attr.name.local {
                        "href" if &*name.local == "base" => {
                            _ = reading.base.get_or_insert(attr.value.to_string())
                        }
                        key if ONE_URL.contains(&key) => reading.links.push(attr.value.to_string()),
                        key if SOME_URLS.contains(&key) => {}
                        _ => reading.rest += &attr.value,
                    }
                }
            }
            _ => {}
        }
        pending.extend(node.children.borrow().iter().rev().cloned());
    }
    reading
}

impl Reading {
    fn urls(&self, top: &str, path: &str) -> impl Iterator<Item = Option<Url>> {
        let mut page = Url::parse(top).unwrap();
        let names = path.split('/').map(|name| if name == "index.html" { "" } else { name });
        page.path_segments_mut().unwrap().pop().extend(names);
        let base = self.base.as_ref().and_then(|base| page.join(base).ok()).unwrap_or(page);
        self.links.iter().map(move |link| base.join(link).ok())
    }
}

/// Compares one page with its copy, and returns how many links differ in their text.
fn compare(dir: &Path, out: &Path, path: &str) -> usize {
    let [old, new] = [dir, out].map(|top| fs::read(top.join(path)).unwrap());
    assert!(have_same_raw_bytes(&old, &new), "{path}");
    let [old, new] = [read(&old), read(&new)];
    assert!(old.rest == new.rest && old.links.len() == new.links.len(), "{path}");
    for ((before, after), link) in old.urls(FROM, path).zip(new.urls(TO, path)).zip(&old.links) {
        let meant = before.map(|url| carried(url.as_str(), FROM, TO));
        assert_eq!(after.as_ref().map(Url::as_str), meant.as_deref(), "{path}: {link}");
    }
    old.links.iter().zip(&new.links).filter(|(old, new)| old != new).count()
}

/// Whether the bytes that a parser would hide a change in are the same: returns, and all but ASCII.
fn have_same_raw_bytes(old: &[u8], new: &[u8]) -> bool {
    let is_hidden = |byte: &&u8| matches!(byte, b'\r' | 0x80..);
    old.iter().filter(is_hidden).eq(new.iter().filter(is_hidden))
}

fn errors(dir: &Path, site: &SiteOptions) -> Vec<(String, u32)> {
    let report =
        linkshift::check(dir, &CheckOptions { site: site.clone(), ..Default::default() }).unwrap();
    let errors = report.findings.iter().filter(|it| it.severity() == Severity::Error);
    errors.map(|error| (error.file().to_owned(), error.line())).collect()
}

/// `LINKSHIFT_STYLES` may narrow the styles, as in `none,relative`.
#[test]
#[ignore = "needs a tree, named by LINKSHIFT_TREE"]
fn real_trees_keep_the_promise() {
    let dir = PathBuf::from(env::var_os("LINKSHIFT_TREE").expect("LINKSHIFT_TREE is not set"));
    let styles =
        env::var("LINKSHIFT_STYLES").unwrap_or("none,absolute,root-relative,relative".into());
    let [old_site, new_site] = [FROM, TO]
        .map(|top| SiteOptions { base_url: Some(top.parse().unwrap()), ..Default::default() });
    let old_errors: std::collections::HashSet<_> = errors(&dir, &old_site).into_iter().collect();
    let pages: Vec<_> =
        paths_under(&dir).into_iter().filter(|path| path.ends_with(".html")).collect();
    for name in styles.split(',') {
        let style = (name != "none").then(|| serde_json::from_value::<Style>(name.into()).unwrap());
        let scratch = tempfile::tempdir().unwrap();
        let out = scratch.path().join("out");
        let options = RewriteOptions {
            site: old_site.clone(),
            style,
            move_to: new_site.base_url.clone(),
            ..Default::default()
        };
        let summary = linkshift::rewrite(&dir, &options, Output::Copy(&out)).unwrap();
        assert!(!summary.counts.contains_key(&Note::CannotBeKept), "{summary}");

        let changed: usize = pages.par_iter().map(|path| compare(&dir, &out, path)).sum();
        assert!(changed > 0 || matches!(style, None | Some(Style::Relative)));
        let again = RewriteOptions { site: new_site.clone(), ..options };
        let again = linkshift::rewrite(&out, &again, Output::Diff(&mut io::sink())).unwrap();
        assert_eq!(again.files_changed, 0, "{again}");
        let mut new_errors = errors(&out, &new_site);
        new_errors.retain(|error| !old_errors.contains(error));
        assert_eq!(new_errors, []);
        println!(
            "{name}: {} pages, {changed} changed links compared of {}",
            pages.len(),
            summary.links_changed
        );
    }
}
