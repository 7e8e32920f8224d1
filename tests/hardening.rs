//! Bad input, odd file systems and hard conditions.

mod common;

use std::fs::File;
use std::process::Stdio;

use common::{Run, Scratch, linkshift};

fn assert_refused(run: &Run, cause: &str) {
    assert!(run.status == 2 && run.stderr.contains(cause), "{run:?}");
}

/// Enough pages for every thread to have some, with findings of many kinds.
fn busy_site() -> Scratch {
    let site = Scratch::with(&[("index.html", ""), ("_redirects", "/app/* /d0/p0.html 200")]);
    let mut random = fastrand::Rng::with_seed(3);
    for page in 0..400 {
        let mut link = || {
            let top = ["../", "/", "https://a.example/", "/app/", "../../"][random.usize(..5)];
            format!(
                "<a id=s{} href={top}d{}/p{}.html#s{}></a>\n",
                random.u8(..9),
                random.u8(..21),
                random.u8(..21),
                random.u8(..9)
            )
        };
        site.write(
            &format!("site/d{}/p{}.html", page / 20, page % 20),
            [(); 10].map(|()| link()).concat(),
        );
    }
    site
}

#[test]
fn what_cannot_be_checked_is_refused_with_its_cause() {
    let site = Scratch::with(&[("notes.txt", "")]);
    assert_refused(&site.run("check absent"), "absent: cannot read");
    assert_refused(&site.run("list absent"), "absent: cannot read");
    assert_refused(&site.run("check site/notes.txt"), "site/notes.txt is a file");
    assert_refused(&site.run("check site"), "no HTML page found");
    let with_password = site.run("check site --base-url https://sam:secret@a.example/");
    assert_refused(&with_password, "--base-url");
    assert!(!with_password.stderr.contains("secret"));
}

#[test]
fn a_file_past_the_limit_is_named_and_the_others_are_still_checked() {
    let site = Scratch::with(&[("index.html", "<a href=gone.html></a><a href=huge.html#x></a>")]);
    File::create(site.path("site/huge.html")).unwrap().set_len(1 << 30).unwrap();
    let run = site.run("check site --write-baseline known.json");
    assert_refused(&run, "huge.html: refused: it is larger than the limit");
    assert!(
        run.stdout.contains("gone.html does not exist") && run.stdout.contains("1 error"),
        "{}",
        run.stdout
    );
    assert!(!site.path("known.json").exists());
}

#[test]
fn output_is_the_same_at_any_number_of_threads() {
    let site = busy_site();
    for command in [
        "check site --format json --orphans --move-to /v2/",
        "check site --all",
        "list site",
        "rewrite site --style relative --diff",
    ] {
        let [one, two, many] = [1, 2, 16].map(|jobs| {
            site.run(&format!("{command} --base-url https://a.example/ --jobs {jobs}"))
        });
        assert!(one.stdout.lines().count() > 1000, "{command}: {one:?}");
        assert!(one == two && one == many, "{command}");
    }
}

#[test]
fn a_closed_pipe_ends_the_output_quietly_and_keeps_the_status() {
    let site = busy_site();
    for (command, status) in [
        ("check site --all", 1),
        ("list site --format csv", 0),
        ("rewrite site --style relative --diff", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut process = linkshift();
        let run: Run = process
            .args(command.split(' '))
            .current_dir(site.path(""))
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap()
            .into();
        assert_eq!((run.status, run.stderr.as_str()), (status, ""), "{command}");
    }
}

#[test]
fn colour_is_only_for_a_terminal_that_wants_it() {
    let site = Scratch::with(&[("index.html", "<a href=gone.html>")]);
    let has_colour = |variables: &[&str]| {
        let mut process = linkshift();
        process
            .args(["check", "site"])
            .current_dir(site.path(""))
            .envs(variables.iter().map(|name| (name, "1")));
        process.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!has_colour(&[]) && !has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(cfg!(windows) || has_colour(&["CLICOLOR_FORCE"]));
}

#[test]
fn a_file_that_vanishes_is_an_error_and_the_others_are_still_checked() {
    struct Saboteur(std::path::PathBuf);

    impl linkshift::Progress for Saboteur {
        fn begin(&self, _: &'static str, _: usize) {
            std::fs::remove_file(&self.0).unwrap();
        }

        fn step(&self) {}
    }

    let site = Scratch::with(&[
        ("a.html", "<a href=b.html#x></a><a href=gone.html></a>"),
        ("b.html", "<p id=x>"),
    ]);
    let mut options = linkshift::CheckOptions::default();
    options.site.progress = Some(std::sync::Arc::new(Saboteur(site.path("site/b.html"))));
    let report = linkshift::check(site.path("site"), &options).unwrap();
    assert!(
        matches!(&report.errors[..], [linkshift::Error::Read { path, .. }] if path.ends_with("b.html"))
    );
    assert_eq!(
        report.findings.iter().map(|finding| finding.link()).collect::<Vec<_>>(),
        ["gone.html"]
    );
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn pipes_and_devices_are_not_files() {
        let site = Scratch::with(&[("index.html", "<a href=pipe.html></a><a href=zero.html></a>")]);
        assert!(
            Command::new("mkfifo").arg(site.path("site/pipe.html")).status().unwrap().success()
        );
        site.symlink("site/zero.html", "/dev/zero");
        site.symlink("site/circle.html", "circle.html");
        assert_eq!(
            site.findings(""),
            [
                "error missing-target index.html pipe.html",
                "error missing-target index.html zero.html"
            ]
        );
    }

    #[test]
    fn a_name_that_is_not_utf_8_is_a_target_and_a_source() {
        let site = Scratch::with(&[("index.html", "<a href=caf%E9.html#x></a>")]);
        std::fs::write(
            site.path("site").join(OsStr::from_bytes(b"caf\xe9.html")),
            "<a id=x href=gone.html>",
        )
        .unwrap();
        assert_eq!(site.findings(""), ["error missing-target caf\u{fffd}.html gone.html"]);
    }

    #[test]
    fn symbolic_links_that_double_at_every_level_do_not_multiply() {
        let site = Scratch::with(&[
            ("index.html", &format!("<a href=d0/{}p.html#x></a>", "a/b/".repeat(20))),
            ("d40/p.html", "<p id=x>"),
        ]);
        for (level, name) in (0..40).flat_map(|level| [(level, "a"), (level, "b")]) {
            site.symlink(&format!("site/d{level}/{name}"), &format!("../d{}", level + 1));
        }
        assert_eq!(site.findings(""), [""; 0]);
    }

    #[test]
    fn symbolic_links_that_add_too_many_paths_are_refused() {
        let site = Scratch::with(&[("index.html", "")]);
        (0..4100).for_each(|file| site.write(&format!("site/real/{file}"), ""));
        (0..1000).for_each(|link| site.symlink(&format!("site/link{link}"), "real"));
        assert_refused(&site.run("check site"), "symbolic links add more paths");
    }

    #[test]
    fn symbolic_links_that_add_too_long_paths_are_refused() {
        let site = Scratch::with(&[("index.html", "")]);
        let deep = vec!["d".repeat(200); 4].join("/");
        (0..1000).for_each(|file| site.write(&format!("site/real/{deep}/{file}"), ""));
        (0..700).for_each(|link| site.symlink(&format!("site/link{link}"), "real"));
        assert_refused(&site.run("check site"), "512 MiB in length");
    }

    #[test]
    fn sixty_four_descriptors_are_enough() {
        let site = busy_site();
        let limited = |command: &str| -> Run {
            let script = format!("ulimit -n 64 && exec \"$0\" {command} --jobs 64");
            Command::new("sh")
                .args(["-c", &script, env!("CARGO_BIN_EXE_linkshift")])
                .current_dir(site.path(""))
                .output()
                .unwrap()
                .into()
        };
        assert_eq!(limited("check site"), site.run("check site"));
        assert_eq!(limited("rewrite site --style relative --out out").stderr, "");
    }
}
