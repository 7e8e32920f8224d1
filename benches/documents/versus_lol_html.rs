//! Times `absolutize` in one thread, beside a lol-html rewriter that joins `href` and `src`.
//!
//! It takes the pages of each directory that is named, or else generated documents. `--only NAME`
//! runs one contender once, for a profiler.

use std::fmt::Write;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use lol_html::html_content::Element;
use lol_html::{HandlerResult, RewriteStrSettings, element, rewrite_str};
use url::Url;
use walkdir::WalkDir;

const ROUNDS: usize = 7;
/// Of a larger site, evenly spaced pages are taken.
const MOST_PAGES: usize = 200;

struct Document {
    url: String,
    html: String,
}

type Contender = fn(&Document) -> String;

const CONTENDERS: [(&str, Contender); 2] = [("linkshift", linkshift), ("lol-html", lol_html)];

fn linkshift(document: &Document) -> String {
    linkshift::absolutize(&document.html, &document.url).unwrap()
}

fn lol_html(document: &Document) -> String {
    let base = Url::parse(&document.url).unwrap();
    let join = |element: &mut Element<'_, '_>, name| -> HandlerResult {
        // Like `absolutize`, it leaves the links within a page.
        let link = element.get_attribute(name).filter(|link| !link.starts_with('#'));
        if let Some(url) = link.and_then(|link| base.join(&link).ok()) {
            element.set_attribute(name, url.as_str())?;
        }
        Ok(())
    };
    let settings = RewriteStrSettings::new()
        .append_element_content_handler(element!("[href]", |element| join(element, "href")))
        .append_element_content_handler(element!("[src]", |element| join(element, "src")));
    rewrite_str(&document.html, settings).unwrap()
}

/// An entry of a blog, in which no two links are the same.
fn generated(links: usize, random: &mut fastrand::Rng) -> Document {
    let mut html = String::new();
    for index in 0..links {
        let name: String = (0..random.usize(4..12)).map(|_| random.lowercase()).collect();
        let link = match index % 10 {
            0 | 1 => format!("<img src=\"images/{name}.png\" alt=\"{name}\">"),
            2 | 3 => format!("<a href=\"../{name}/\">{name}</a>"),
            4 | 5 => format!("<a href=\"/tags/{name}.html\">{name}</a>"),
            6 => format!("<a href=\"{name}.html#notes\">{name}</a>"),
            7 => format!("<a href=\"/search?q={name}&amp;page=2\">{name}</a>"),
            _ => format!("<a href=\"https://{name}.example/about\">{name}</a>"),
        };
        writeln!(html, "<p>See also {link}.</p>").unwrap();
    }
    Document { url: format!("https://example.org/blog/{}/", random.u32(..)), html }
}

fn pages(dir: &Path) -> Vec<Document> {
    let entries = WalkDir::new(dir).sort_by_file_name().into_iter().map(Result::unwrap);
    let paths: Vec<_> = entries
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|it| it == "html") && path.is_file())
        .collect();
    assert!(!paths.is_empty(), "{} has no page", dir.display());
    let pages = paths.iter().step_by(paths.len().div_ceil(MOST_PAGES)).map(|path| Document {
        url: format!("https://example.org/{}", path.strip_prefix(dir).unwrap().display()),
        html: String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    });
    pages.collect()
}

#[inline(never)]
fn time(contender: Contender, documents: &[Document]) -> Duration {
    let start = Instant::now();
    documents.iter().for_each(|document| drop(black_box(contender(document))));
    start.elapsed()
}

/// Runs the contenders in turn, and prints their median times.
fn compare(name: &str, documents: &[Document]) {
    let rounds = [(); ROUNDS].map(|()| CONTENDERS.map(|(_, contender)| time(contender, documents)));
    let [ours, theirs] = [0, 1].map(|contender| {
        let mut times = rounds.map(|round| round[contender]);
        times.sort();
        times[ROUNDS / 2].as_secs_f64() * 1e3
    });
    let megabytes = documents.iter().map(|it| it.html.len()).sum::<usize>() as f64 / 1e6;
    let (count, ratio) = (documents.len(), theirs / ours);
    println!(
        "{name:20} {count:6} documents {megabytes:6.1} MB   linkshift {ours:7.2} ms   \
         lol-html {theirs:7.2} ms {ratio:5.1}x"
    );
}

fn main() {
    let mut arguments: Vec<_> = env::args().skip(1).collect();
    let only = arguments.iter().position(|it| it == "--only").map(|at| {
        let name = arguments.drain(at..at + 2).nth(1).unwrap();
        CONTENDERS.iter().find(|&&(known, _)| known == name).expect("linkshift or lol-html").1
    });
    let run = |name: &str, documents: &[Document]| match only {
        Some(contender) => println!("{name} {:?}", time(contender, documents)),
        None => compare(name, documents),
    };
    if arguments.is_empty() {
        let mut random = fastrand::Rng::with_seed(1);
        run("fragments", &Vec::from_iter((0..10_000).map(|_| generated(20, &mut random))));
        run("one dense page", &[generated(80_000, &mut random)]);
    }
    for dir in arguments.iter().map(Path::new) {
        run(&dir.file_name().unwrap_or_default().to_string_lossy(), &pages(dir));
    }
}
