//! `--out` and `--in-place`.

use std::fs;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use linkshift::{Error, Output, Progress, RewriteOptions, SiteOptions, Style};

use crate::common::{Scratch, run_in};
use crate::{contents_of, expect, expect_refusal, names_in, paths_under};

fn site() -> Scratch {
    Scratch::with(&[
        ("d/a.html", "<a href=/b.html>"),
        ("b.html", "<a href=d/a.html>"),
        (".hidden", "x"),
    ])
}

#[test]
fn a_copy_is_whole_but_for_git_and_leaves_the_tree_alone() {
    let scratch = site();
    scratch.write("site/.git/HEAD", "");
    fs::create_dir(scratch.path("site/empty")).unwrap();
    fs::create_dir(scratch.path("waiting")).unwrap();
    let before = contents_of(&scratch.path("site"));
    for out in ["waiting", "new/deep/out/"] {
        expect(0, &scratch, &format!("rewrite site --style relative --out {out}"));
        assert_eq!(names_in(&scratch.path(out)), [".hidden", "b.html", "d", "empty"]);
        assert_eq!(scratch.read(&format!("{out}/d/a.html")), "<a href=../b.html>");
    }
    assert_eq!(contents_of(&scratch.path("site")), before);
    assert_eq!(names_in(&scratch.path("")), ["new", "site", "waiting"]);
}

#[test]
fn a_copy_goes_only_to_a_vacant_place_outside_the_tree() {
    let scratch = site();
    scratch.write("full/precious", "x");
    let before = paths_under(&scratch.path(""));
    for (out, cause) in [
        ("full", "not an empty directory"),
        ("full/precious", "not an empty directory"),
        ("site", "inside the site"),
        ("full/../site/new/out", "inside the site"),
        // Windows resolves `..` before it looks at the disk.
        ("absent/../site/out", if cfg!(windows) { "inside the site" } else { "does not exist" }),
        ("full/precious/out", "full/precious/out"),
    ] {
        expect_refusal(&scratch, &format!("rewrite site --style relative --out {out}"), cause);
    }
    fs::create_dir(scratch.path("here")).unwrap();
    let run = run_in(&scratch.path("here"), "rewrite ../site --style relative --out .");
    assert!(run.status == 2 && run.stderr.contains("current directory"), "{run:?}");
    assert_eq!(paths_under(&scratch.path("")), before);
}

#[test]
fn files_that_do_not_change_are_not_touched() {
    let (scratch, long_ago) = (site(), SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 20));
    let open = |path| fs::File::options().write(true).open(scratch.path(path)).unwrap();
    let pages = ["site/b.html", "site/d/a.html"];
    pages.iter().for_each(|path| open(path).set_modified(long_ago).unwrap());
    expect(0, &scratch, "rewrite site --style relative --in-place");
    assert_eq!(
        pages.map(|path| open(path).metadata().unwrap().modified().unwrap() == long_ago),
        [true, false]
    );
    assert!(
        expect(0, &scratch, "rewrite site --style relative --in-place")
            .stdout
            .starts_with("Nothing to rewrite")
    );
}

#[cfg(unix)]
#[test]
fn permissions_are_kept() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = site();
    let modes = [("d/a.html", 0o751), ("b.html", 0o604), ("d", 0o750)];
    for (path, mode) in modes {
        fs::set_permissions(scratch.path("site").join(path), fs::Permissions::from_mode(mode))
            .unwrap();
    }
    for (output, dir) in [("--out out", "out"), ("--in-place", "site")] {
        expect(0, &scratch, &format!("rewrite site --style relative {output}"));
        for (path, mode) in modes {
            assert_eq!(
                fs::metadata(scratch.path(dir).join(path)).unwrap().permissions().mode() & 0o777,
                mode
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn owner_group_and_extended_attributes_are_kept() {
    use std::os::unix::fs::{MetadataExt, chown};
    let scratch = site();
    let paths = ["d/a.html", "b.html", "d"];
    let attributes = |dir: &str| {
        paths.map(|path| {
            let path = scratch.path(dir).join(path);
            let metadata = fs::metadata(&path).unwrap();
            (metadata.uid(), metadata.gid(), xattr::get(&path, "user.origin").ok())
        })
    };
    for path in paths.map(|path| scratch.path("site").join(path)) {
        // Only root can give a file away, and not every file system has extended attributes.
        let _ = xattr::set(&path, "user.origin", b"build 17");
        let _ = chown(&path, Some(33), Some(34));
    }
    let before = attributes("site");
    for (output, dir) in [("--out out", "out"), ("--in-place", "site")] {
        expect(0, &scratch, &format!("rewrite site --style relative {output}"));
        assert_eq!(attributes(dir), before, "{output}");
    }
}

type Action = Box<dyn FnOnce() + Send>;

/// Runs an action in the middle of a rewrite, once the first file of a task is done.
struct Interruption {
    task: &'static str,
    running: Mutex<&'static str>,
    action: Mutex<Option<Action>>,
}

impl Progress for Interruption {
    fn begin(&self, task: &'static str, _: usize) {
        *self.running.lock().unwrap() = task;
    }

    fn step(&self) {
        if *self.running.lock().unwrap() == self.task
            && let Some(action) = self.action.lock().unwrap().take()
        {
            action();
        }
    }
}

/// Makes the links relative on one thread, so that the order of the files is certain.
fn rewrite_interrupted(
    scratch: &Scratch,
    out: Option<&str>,
    task: &'static str,
    action: impl FnOnce() + Send + 'static,
) -> Result<(), Error> {
    let action = Mutex::new(Some(Box::new(action) as Action));
    let progress = Arc::new(Interruption { task, running: Mutex::new(""), action });
    let site = SiteOptions { progress: Some(progress), ..Default::default() };
    let options = RewriteOptions { site, style: Some(Style::Relative), ..Default::default() };
    let out = out.map(|out| scratch.path(out));
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let output = out.as_deref().map_or(Output::InPlace, Output::Copy);
        linkshift::rewrite(scratch.path("site"), &options, output).map(drop)
    })
}

#[test]
fn of_two_copies_to_one_place_one_is_published_whole_and_the_other_fails() {
    let scratch = site();
    let top = scratch.path("");
    let second_run = move || {
        let run = run_in(&top, "rewrite site --style root-relative --out out");
        assert_eq!(run.status, 0, "{run:?}");
    };
    let error = rewrite_interrupted(&scratch, Some("out"), "rewriting", second_run).unwrap_err();
    assert!(error.to_string().contains("another program filled this directory"), "{error}");
    assert_eq!(paths_under(&scratch.path("out")), paths_under(&scratch.path("site")));
    assert_eq!(scratch.read("out/b.html"), "<a href=/d/a.html>");
    assert_eq!(names_in(&scratch.path("")), ["out", "site"]);
}

#[test]
fn a_copy_leaves_the_staging_directory_of_a_running_one_alone() {
    let scratch = site();
    let top = scratch.path("");
    let second_run =
        move || assert_eq!(run_in(&top, "rewrite site --style relative --out other").status, 0);
    rewrite_interrupted(&scratch, Some("out"), "rewriting", second_run).unwrap();
    assert_eq!(contents_of(&scratch.path("out")), contents_of(&scratch.path("other")));
}

#[test]
fn a_file_that_is_edited_during_a_rewrite_in_place_keeps_the_edit() {
    let scratch = Scratch::with(&[("a.html", "<a href=/x>"), ("z.html", "<a href=/x>")]);
    let page = scratch.path("site/z.html");
    let edit = move || fs::write(page, "<a href=/x>edited").unwrap();
    let result = rewrite_interrupted(&scratch, None, "writing", edit);
    assert!(matches!(result, Err(Error::ChangedMeanwhile(_))), "{result:?}");
    assert_eq!(scratch.read("site/z.html"), "<a href=/x>edited");
    expect(0, &scratch, "rewrite site --style relative --in-place");
    assert_eq!(scratch.read("site/z.html"), "<a href=x>edited");
}

#[test]
fn a_read_only_file_stops_a_rewrite_in_place_before_it_starts() {
    let scratch = Scratch::with(&[("a.html", "<a href=/x>"), ("z.html", "<a href=/x>")]);
    let writable = fs::metadata(scratch.path("site/z.html")).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(scratch.path("site/z.html"), read_only).unwrap();
    let command = "rewrite site --style relative --in-place";
    expect_refusal(&scratch, command, "z.html: cannot write: the file is read-only");
    assert_eq!(scratch.read("site/a.html"), "<a href=/x>");
    fs::set_permissions(scratch.path("site/z.html"), writable).unwrap();
    expect(0, &scratch, command);
    assert_eq!(scratch.read("site/z.html"), "<a href=x>");
}

#[test]
fn the_result_is_the_same_at_every_thread_count() {
    let scratch = Scratch::with(&[]);
    (0..60).for_each(|n| {
        scratch.write(&format!("site/{}/{n}.html", n % 7), format!("<a href=/gone{n}>"))
    });
    let results = [1, 2, 16].map(|jobs| {
        let run = expect(
            0,
            &scratch,
            &format!("rewrite site --style relative --jobs {jobs} --out out{jobs}"),
        );
        (run, contents_of(&scratch.path(&format!("out{jobs}"))))
    });
    assert!(results[0] == results[1] && results[0] == results[2]);
}
