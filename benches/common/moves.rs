//! Makes two releases of a site at random, and scores what linkshift says has moved.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use fastrand::Rng;
use linkshift::{CheckOptions, Rule};
use percent_encoding::percent_decode_str;

const FILLER: [&str; 8] = ["also", "note", "often", "simple", "result", "other", "usage", "now"];

#[derive(Default)]
pub struct Score {
    pub moved: usize,
    pub found: usize,
    /// The suggestions that name another page, or are for a page that was deleted.
    pub wrong: Vec<String>,
    pub missed: Vec<String>,
    pub deleted: usize,
}

impl Score {
    pub fn found_share(&self) -> f64 {
        self.found as f64 / self.moved as f64
    }

    pub fn wrong_share(&self) -> f64 {
        self.wrong.len() as f64 / (self.found + self.wrong.len()) as f64
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (found, wrong) = (self.found_share() * 100.0, self.wrong_share() * 100.0);
        write!(f, "{} moved, {} deleted: {found:.2}% found, ", self.moved, self.deleted)?;
        write!(f, "{wrong:.2}% of suggestions wrong ({})", self.wrong.len())
    }
}

/// Of the pages under `tree`, `share` are lightly edited and get another directory, name or both.
/// As decoys, a fifth as many are only in the old release, and as many again only in the new one.
pub fn score(tree: &Path, share: f64, seed: u64) -> Score {
    let mut random = Rng::with_seed(seed);
    let work = tempfile::tempdir().unwrap();
    let (old, new) = (work.path().join("old"), work.path().join("new"));
    let mut moves = BTreeMap::new();
    let mut score = Score::default();
    for (number, page) in pages(tree).into_iter().enumerate() {
        let original = tree.join(&page);
        let lot = random.f64() / share;
        if !(1.0..1.2).contains(&lot) {
            copy(&original, &old.join(&page));
        }
        if lot < 1.0 {
            let (directory, name) = page.split_at(page.rfind('/').map_or(0, |slash| slash + 1));
            let moved = match random.u8(..3) {
                0 => format!("moved-{number}/{name}"),
                1 => format!("{directory}renamed-{number}.html"),
                _ => format!("moved-{}/renamed-{number}.html", random.u8(..20)),
            };
            // With a character for each byte, a page keeps whatever encoding it has.
            let text: String = fs::read(&original).unwrap().into_iter().map(char::from).collect();
            let bytes: Vec<_> = edited(&text, &mut random).chars().map(|it| it as u8).collect();
            fs::create_dir_all(new.join(&moved).parent().unwrap()).unwrap();
            fs::write(new.join(&moved), bytes).unwrap();
            moves.insert(page, moved);
        } else if !(1.2..1.4).contains(&lot) {
            copy(&original, &new.join(&page));
        }
    }
    let options = CheckOptions { previous: Some(old), ..Default::default() };
    let report = linkshift::check(&new, &options).unwrap();
    for finding in report.findings.iter().filter(|it| it.rule() == Rule::RemovedPage) {
        let page = finding.file();
        let suggested = finding.suggestion().map(|url| {
            let path = percent_decode_str(&url).decode_utf8_lossy();
            format!("{path}{}", if path.ends_with('/') { "index.html" } else { "" })
        });
        let expected = moves.get(page);
        score.moved += usize::from(expected.is_some());
        score.deleted += usize::from(expected.is_none());
        match (suggested, expected) {
            (Some(suggested), Some(expected)) if suggested == *expected => score.found += 1,
            (Some(suggested), _) => score.wrong.push(format!("{page} to {suggested}")),
            (None, Some(_)) => score.missed.push(page.to_owned()),
            (None, None) => {}
        }
    }
    score
}

fn pages(tree: &Path) -> Vec<String> {
    let files = walkdir::WalkDir::new(tree).sort_by_file_name().into_iter().map(Result::unwrap);
    let pages = files.filter(|file| {
        file.file_type().is_file() && file.path().extension().is_some_and(|it| it == "html")
    });
    let name = |path: &Path| path.strip_prefix(tree).unwrap().to_string_lossy().replace('\\', "/");
    pages.map(|page| name(page.path())).collect()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop)).unwrap();
}

/// Replaces one word of the text in 30, adds a sentence, and gives one title in four another word.
fn edited(page: &str, random: &mut Rng) -> String {
    let mut text = String::with_capacity(page.len());
    for piece in page.split_inclusive('<') {
        let (tag, run) = piece.split_at(piece.find('>').map_or(piece.len(), |end| end + 1));
        text += tag;
        for word in run.split_inclusive(' ') {
            let is_replaced = word.ends_with(' ') && word.len() > 1 && random.u8(..30) == 0;
            text += if is_replaced { "changed " } else { word };
        }
    }
    let sentence: Vec<_> = (0..12).map(|_| FILLER[random.usize(..FILLER.len())]).collect();
    text = text.replacen("</p>", &format!(" {}.</p>", sentence.join(" ")), 1);
    if random.u8(..4) == 0 { text.replacen("<title>", "<title>Updated ", 1) } else { text }
}
