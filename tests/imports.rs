//! Imports run one way: no files of `src/` use each other in a circle, and no directories do.
//!
//! A file *uses* the file that defines an item which it names. Re-exporting an item is no use of it.
//! Test code is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The path of a module or an item, less `crate`.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Module {
    /// What its `use` declarations bring into scope, as written.
    imports: BTreeMap<String, ItemPath>,
    /// Every path in its code and in its private imports, as written.
    mentions: BTreeSet<ItemPath>,
}

impl Module {
    /// This relies on rustfmt's layout, in which only items at the top of a file have no indent.
    fn parse(text: &str) -> Self {
        let mut module = Self::default();
        let mut lines = text.lines().map(|line| line.split("//").next().unwrap().trim_end());
        while let Some(line) = lines.next() {
            if line.starts_with("#[cfg(") && line.contains("test") && !line.contains("not(test") {
                lines.find(|line| !line.starts_with(' ') && line.ends_with([';', '}']));
            } else if let Some((visibility, start)) = line.trim_start().split_once("use ")
                && (visibility.is_empty() || visibility.starts_with("pub"))
            {
                let mut tree = start.to_owned();
                while !tree.ends_with(';') {
                    tree += lines.next().unwrap();
                }
                module.add_imports(&tree, visibility.is_empty());
            } else {
                // The path in `pub(in path)` names no item.
                let line = line.replace("pub(in ", "pub_in_");
                let words = line.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
                module.mentions.extend(words.map(segments));
            }
        }
        module
    }

    fn add_imports(&mut self, tree: &str, is_private: bool) {
        let mut groups = vec![Vec::new()];
        for part in tree.split_inclusive(['{', '}', ',', ';']) {
            let (text, end) = part.split_at(part.len() - 1);
            let (text, alias) = text.split_once(" as ").unwrap_or((text, ""));
            let mut path = [groups.last().unwrap().clone(), segments(text.trim())].concat();
            if end == "{" {
                groups.push(path);
                continue;
            }
            if !text.trim().is_empty() {
                path.pop_if(|last| last == "self");
                let name = if alias.is_empty() { path.last().unwrap() } else { alias };
                self.imports.insert(name.to_owned(), path.clone());
                if is_private {
                    self.mentions.insert(path);
                }
            }
            if end == "}" {
                groups.pop();
            }
        }
    }
}

fn segments(path: &str) -> ItemPath {
    path.split(':').filter(|segment| !segment.is_empty()).map(str::to_owned).collect()
}

/// The module that defines what `path` names in the module `from`.
fn definer(modules: &BTreeMap<ItemPath, Module>, from: &[String], path: &[String]) -> ItemPath {
    let mut module = from.to_vec();
    for (index, segment) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(segment)].concat();
        let is_last = index + 1 == path.len();
        match &**segment {
            "crate" if !is_last => module.clear(),
            "super" if !is_last => drop(module.pop()),
            "self" => {}
            // A word that stands alone, or last, is a function or a variable more often than a module.
            _ if modules.contains_key(&child) && !is_last => module = child,
            _ => {
                return match modules[&module].imports.get(segment) {
                    Some(import) if import[0] != *segment || modules.contains_key(&child) => {
                        definer(modules, &module, &[import, &path[index + 1..]].concat())
                    }
                    _ if modules.contains_key(&child) => from.to_vec(),
                    _ => module,
                };
            }
        }
    }
    module
}

/// The uses that lie on a circle, each as the two files.
fn circles(modules: &BTreeMap<ItemPath, Module>) -> Vec<String> {
    // A use between directories counts for the two that stand side by side.
    let mut uses = BTreeMap::new();
    for (user, module) in modules {
        for used in module.mentions.iter().map(|path| definer(modules, user, path)) {
            let depth = 1 + user.iter().zip(&used).take_while(|(a, b)| a == b).count();
            let outer = |path: &ItemPath| path[..depth.min(path.len())].to_vec();
            if used != *user {
                let example = format!("{} uses {}", user.join("::"), used.join("::"));
                uses.insert((outer(user), outer(&used)), example);
            }
        }
    }
    let leads_back = |start: &ItemPath, next: &ItemPath| {
        let mut reached = vec![next];
        let mut done = 0;
        while let Some(&current) = reached.get(done) {
            for (user, used) in uses.keys() {
                if user == current && !reached.contains(&used) {
                    reached.push(used);
                }
            }
            done += 1;
        }
        reached.contains(&start)
    };
    let on_circles = uses.iter().filter(|((user, used), _)| leads_back(user, used));
    on_circles.map(|(_, example)| example.clone()).collect()
}

fn modules<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> BTreeMap<ItemPath, Module> {
    let module = |(name, text): (&str, &str)| {
        let mut path: ItemPath =
            name.trim_end_matches(".rs").split(['/', '\\']).map(str::to_owned).collect();
        path.pop_if(|last| last == "mod" || last == "lib");
        (path, Module::parse(text))
    };
    files.into_iter().map(module).collect()
}

#[test]
fn src_has_no_circle_of_imports() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&src) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&src).unwrap().to_str().unwrap().to_owned();
        if name.ends_with(".rs") && !name.contains("tests") && name != "main.rs" {
            files.push((name, fs::read_to_string(&path).unwrap()));
        }
    }
    let circles = circles(&modules(files.iter().map(|(name, text)| (&**name, &**text))));
    assert!(circles.is_empty(), "these lie on circles:\n{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_re_exports_and_between_directories() {
    let found = |b: &str, c: &str| {
        circles(&modules([
            ("lib.rs", ""),
            ("a/mod.rs", "pub use self::{b::B, c::C};\npub struct A;"),
            ("a/b.rs", b),
            ("a/c.rs", c),
            ("d.rs", "use crate::a::{\n    A, C,\n};"),
        ]))
    };
    assert_eq!(found("use super::{A, C};", "#[cfg(test)]\nuse super::B;"), [""; 0]);
    assert_eq!(
        found("use super::C;", "fn f(_: super::B) {}"),
        ["a::b uses a::c", "a::c uses a::b"]
    );
    assert_eq!(found("use crate::d;\nfn f() { d::g() }", ""), ["a::b uses d", "d uses a::c"]);
}
