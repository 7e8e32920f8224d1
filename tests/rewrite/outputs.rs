//! `--out` and `--in-place`.

use std::fs;
use std::time::{Duration, SystemTime};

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
        ("site", "inside the tree"),
        ("full/../site/new/out", "inside the tree"),
        ("absent/../site/out", "does not exist"),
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
