//! `linkshift rewrite` and `check --fix`, through the command and the library.

#[path = "../common/mod.rs"]
mod common;

mod bytes;
mod companions;
mod depths;
mod diffs;
#[cfg(unix)]
mod faults;
mod fixes;
mod generated;
mod maps;
mod no_new_errors;
mod options;
mod origins;
mod outputs;
mod real_trees;
mod servers;
#[cfg(unix)]
mod symlinks;
mod syntaxes;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use common::{Run, Scratch};

/// Runs the command, which must end with `status`.
#[track_caller]
fn expect(status: i32, scratch: &Scratch, args: &str) -> Run {
    let run = scratch.run(args);
    assert_eq!(run.status, status, "{args}\n{}{}", run.stdout, run.stderr);
    run
}

/// Runs a command that must be refused, with `cause` in its message.
#[track_caller]
fn expect_refusal(scratch: &Scratch, args: &str, cause: &str) {
    let stderr = expect(2, scratch, args).stderr;
    assert!(stderr.contains(cause), "{args}\n{stderr}");
}

/// Rewrites a tree of `files`, each with its text before and after, into `out`.
#[track_caller]
fn expect_texts(args: &str, files: &[(&str, &str, &str)]) -> Run {
    let scratch =
        Scratch::with(&files.iter().map(|&(path, old, _)| (path, old)).collect::<Vec<_>>());
    let run = expect(0, &scratch, &format!("rewrite site --out out {args}"));
    for (path, _, new) in files {
        assert_eq!(scratch.read(&format!("out/{path}")), *new, "{path} under {args}");
    }
    run
}

/// The paths of the files under `dir`, with those of symbolic links to files.
fn paths_under(dir: &Path) -> Vec<String> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().unwrap().is_dir() {
            paths.extend(paths_under(&entry.path()).iter().map(|path| format!("{name}/{path}")));
        } else if entry.path().is_file() {
            paths.push(name);
        }
    }
    paths.sort();
    paths
}

fn contents_of(dir: &Path) -> BTreeMap<String, bstr::BString> {
    let read = |path: String| (path.clone(), fs::read(dir.join(path)).unwrap().into());
    paths_under(dir).into_iter().map(read).collect()
}

/// The names directly in `dir`, in order.
fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
