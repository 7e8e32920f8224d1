//! After a kill or a failed write, every file is wholly old or wholly new, and the same command
//! finishes the job.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Stdio};

use bstr::BString;

use crate::common::{Run, Scratch, linkshift};
use crate::companions::{pack, sha256};
use crate::{contents_of, expect, names_in};

const REWRITE: &str = "rewrite site --base-url https://a.example/ --style absolute";
const GROUPS: usize = 24;

type Contents = BTreeMap<String, BString>;

/// Pages that hold hashes of sheets, and copies of both. One page and one sheet are large.
fn site() -> Scratch {
    let (scratch, mut random) = (Scratch::with(&[]), fastrand::Rng::with_seed(1));
    for n in 0..GROUPS {
        let mut filler = |length| (0..length).map(|_| random.alphanumeric()).collect::<String>();
        let sheet = format!("p{{b:url({n}.png)}}/*{}*/", filler(if n == 7 { 100_000 } else { 0 }));
        let link = format!("<link rel=stylesheet href={n}.css integrity='{}'>", sha256(&sheet));
        let page = link + &filler(if n == 11 { 40_000 } else { 0 });
        for (path, text) in [(format!("site/{n}.html"), page), (format!("site/{n}.css"), sheet)] {
            if text.len() < 1000 {
                scratch.write(&format!("{path}.gz"), pack("gz", &text));
            }
            scratch.write(&path, text);
        }
    }
    scratch
}

/// The files before and after a run that nothing disturbs.
fn old_and_new() -> [Contents; 2] {
    let scratch = site();
    expect(0, &scratch, &format!("{REWRITE} --out out"));
    for n in 0..GROUPS {
        let hash = sha256(&scratch.read(&format!("out/{n}.css")));
        assert!(scratch.read(&format!("out/{n}.html")).contains(&hash));
    }
    ["site", "out"].map(|dir| contents_of(&scratch.path(dir)))
}

/// Checks a tree whose rewrite was broken off, and finishes it. Says whether it was half done.
fn recover(scratch: &Scratch, [old, new]: &[Contents; 2]) -> bool {
    let now = contents_of(&scratch.path("site"));
    for (path, content) in old {
        assert!(now[path] == *content || now[path] == new[path], "{path} is neither old nor new");
    }
    expect(0, scratch, &format!("{REWRITE} --in-place"));
    assert!(contents_of(&scratch.path("site")) == *new);
    now != *old && now != *new
}

fn kill_when(scratch: &Scratch, output: &str, is_time: impl Fn() -> bool) {
    let mut command = linkshift();
    command.args(REWRITE.split(' ').chain(output.split(' '))).args(["--jobs", "1"]);
    let mut child = command.current_dir(scratch.path("")).stdout(Stdio::null()).spawn().unwrap();
    while !is_time() && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Runs with a limit on the size of files, in blocks of 512 bytes. Past it a write fails or, if the
/// signal is not ignored, the process dies in the middle of that write.
fn run_limited(scratch: &Scratch, output: &str, blocks: u32, ignores_signal: bool) -> Run {
    let trap = if ignores_signal { "trap '' XFSZ;" } else { "" };
    let script = format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" {REWRITE} {output}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).arg(linkshift().get_program()).current_dir(scratch.path(""));
    shell.output().unwrap().into()
}

#[test]
fn a_kill_at_any_point_in_place_loses_nothing() {
    let states = old_and_new();
    let changing = states[0].iter().filter(|&(path, old)| states[1][path] != *old);
    let mut half_done = 0;
    for (path, old) in changing.step_by(7) {
        let scratch = site();
        let watched = scratch.path("site").join(path);
        kill_when(&scratch, "--in-place", || fs::read(&watched).unwrap() != **old);
        half_done += usize::from(recover(&scratch, &states));
    }
    assert!(half_done > 0, "no kill landed between the first write and the last");
}

/// Whether a running `--out` has written `path` to its staging directory.
fn is_staged(scratch: &Scratch, path: &str) -> bool {
    let names = names_in(&scratch.path(""));
    let mut stages = names.iter().filter(|name| name.starts_with(".linkshift-tmp-"));
    stages.any(|stage| scratch.path(stage).join(path).exists())
}

#[test]
fn a_killed_copy_does_not_appear() {
    let [_, new] = old_and_new();
    let mut half_done = 0;
    for path in new.keys().step_by(13) {
        let scratch = site();
        kill_when(&scratch, "--out out", || is_staged(&scratch, path));
        if !scratch.path("out").exists() {
            half_done += 1;
            expect(0, &scratch, &format!("{REWRITE} --out out"));
            assert_eq!(names_in(&scratch.path("")), ["out", "site"]);
        }
        assert!(contents_of(&scratch.path("out")) == new);
    }
    assert!(half_done > 0, "no kill landed before the copy was complete");
}

#[test]
fn death_in_the_middle_of_a_write_leaves_a_stray_that_the_next_run_clears() {
    let states = old_and_new();
    for blocks in [0, 20, 90] {
        let scratch = site();
        assert_eq!(run_limited(&scratch, "--in-place", blocks, false).status, -1);
        assert!(
            names_in(&scratch.path("site")).iter().any(|name| name.starts_with(".linkshift-tmp-"))
        );
        assert!(recover(&scratch, &states));
    }
}

#[test]
fn a_failed_write_is_named_and_leaves_nothing_behind() {
    let states = old_and_new();
    for (blocks, file) in [(0, "0.css.gz"), (20, "11.html"), (90, "7.css")] {
        let scratch = site();
        for (output, dir) in [("--out out", "out/"), ("--in-place", &*format!("site/{file}"))] {
            let run = run_limited(&scratch, output, blocks, true);
            assert!(run.status == 2 && run.stderr.contains(dir), "{run:?}");
            assert!(run.stderr.contains("cannot write: File too large"), "{run:?}");
            assert_eq!(names_in(&scratch.path("")), ["site"]);
            assert!(names_in(&scratch.path("site")).iter().eq(states[0].keys()));
        }
        assert_eq!(recover(&scratch, &states), blocks > 0);
    }
}
