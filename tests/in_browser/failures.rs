//! Pages that never finish, browsers that do not work, and runs that are cut short.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use crate::common::{Run, Scratch, linkshift};

const ENDLESS: &str = "<script>for (;;);</script>";

/// `check --browser`, with `tmp/` of the scratch directory for temporary files.
fn check(site: &Scratch) -> Command {
    fs::create_dir_all(site.path("tmp")).unwrap();
    let mut command = linkshift();
    command.args(["check", "site", "--browser"]).current_dir(site.path(""));
    command.env("TMPDIR", site.path("tmp")).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The id and command line of each process that names the run's temporary files.
fn processes(site: &Scratch) -> Vec<(String, String)> {
    let mark = site.path("tmp").display().to_string();
    let read = |entry: fs::DirEntry| {
        let line = fs::read(entry.path().join("cmdline")).ok()?.to_str_lossy().into_owned();
        line.contains(&mark).then(|| (entry.file_name().display().to_string(), line))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(read).collect()
}

fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition() {
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        sleep(Duration::from_millis(50));
    }
}

fn assert_nothing_is_left(site: &Scratch) {
    wait_until("the browser to end", || processes(site).is_empty());
    assert_eq!(fs::read_dir(site.path("tmp")).unwrap().count(), 0);
}

/// Starts a check whose page never ends, and waits until the browser has a tab.
fn start_endless_check(site: &Scratch) -> Child {
    let child = check(site).args(["--browser-timeout", "120"]).spawn().unwrap();
    wait_until("a tab", || {
        processes(site).iter().any(|(_, line)| line.contains("--type=renderer"))
    });
    child
}

fn signal(name: &str, id: &str) {
    assert!(Command::new("kill").args(["-s", name, id]).status().unwrap().success());
}

#[test]
#[ignore = "needs a browser"]
fn a_page_that_never_finishes_is_given_up_by_name() {
    let site = Scratch::with(&[
        ("alert.html", "<script>alert(); confirm(); onbeforeunload = () => 'stay'</script>"),
        ("dialogs.html", "<script>for (;;) alert()</script>"),
        ("loop.html", ENDLESS),
        ("poll.html", "<script>setInterval(() => fetch('poll.html'), 10)</script>"),
        ("working.html", "<script>fetch('gone' + '.json')</script>"),
    ]);
    let run = Run::from(
        check(&site).args(["--browser-timeout", "8", "--format", "json"]).output().unwrap(),
    );
    let report: serde_json::Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let findings = report["findings"].as_array().unwrap().iter();
    let findings: Vec<_> =
        findings.map(|it| format!("{} {} {}", it["file"], it["severity"], it["message"])).collect();
    assert_eq!(
        findings,
        [
            r#""dialogs.html" "error" "the page was given up, since it opens one dialog after another""#,
            r#""loop.html" "error" "the page was given up, since a script keeps it from responding""#,
            r#""poll.html" "warning" "the page was given up, since it never stops loading, so some of it may be unchecked""#,
            r#""working.html" "error" "gone.json does not exist; requested by the page""#,
        ]
    );
    assert_nothing_is_left(&site);
}

#[test]
#[ignore = "needs a browser"]
fn nothing_outlives_a_run_that_is_interrupted_or_killed() {
    for name in ["INT", "KILL"] {
        let site = Scratch::with(&[("index.html", ENDLESS)]);
        let mut child = start_endless_check(&site);
        signal(name, &child.id().to_string());
        child.wait().unwrap();
        assert_nothing_is_left(&site);
    }
}

#[test]
#[ignore = "needs a browser"]
fn a_browser_that_crashes_is_status_2() {
    let site = Scratch::with(&[("index.html", ENDLESS)]);
    let child = start_endless_check(&site);
    let is_main =
        |line: &str| line.contains("--remote-debugging-pipe") && !line.contains("--type=");
    let (browser, _) = processes(&site).into_iter().find(|(_, line)| is_main(line)).unwrap();
    signal("KILL", &browser);
    let run = Run::from(child.wait_with_output().unwrap());
    assert!(
        run.status == 2 && run.stderr.contains("the browser failed while it loaded /"),
        "{run:?}"
    );
    assert_nothing_is_left(&site);
}

#[test]
fn a_browser_that_is_missing_or_does_not_start_is_status_2() {
    let site = Scratch::with(&[("index.html", "")]);
    site.write("broken", "#!/bin/sh\necho 'libnss3.so: not found' >&2\nexit 127\n");
    fs::set_permissions(site.path("broken"), fs::Permissions::from_mode(0o755)).unwrap();
    let run = |command: &mut Command| Run::from(command.output().unwrap());
    for (run, cause) in [
        (run(check(&site).env("PATH", site.path("site"))), "no Chrome, Chromium or Edge was found"),
        (run(check(&site).args(["--browser-path", "./absent"])), "there is no such program"),
        (run(check(&site).args(["--browser-path", "./broken"])), "libnss3.so: not found"),
    ] {
        assert_eq!(run.status, 2, "{run:?}");
        assert!(run.stderr.contains(cause) && run.stderr.contains("--browser-path"), "{run:?}");
    }
    assert_nothing_is_left(&site);

    let run = site.run("rewrite site --move-to /a/ --out out --browser --browser-path ./broken");
    assert!(run.status == 2 && !site.path("out").exists(), "{run:?}");
}
