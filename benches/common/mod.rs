//! Timing whole processes beside each other.

#![allow(dead_code, reason = "each benchmark uses its own part")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use wait4::Wait4;

/// The arguments after `--`, less the one that cargo adds.
pub fn arguments() -> Vec<String> {
    env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

pub fn is_on_path(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}

/// One row of a table.
pub struct Job {
    name: String,
    command: Command,
    /// Removed before each run, outside the timing.
    output: Option<PathBuf>,
    runs: usize,
    times: Vec<Duration>,
    peak_bytes: u64,
}

impl Job {
    /// `arguments` are separated by spaces, and `TREE` among them stands for `tree`.
    pub fn new(name: &str, program: impl AsRef<OsStr>, arguments: &str, tree: &Path) -> Self {
        let mut command = Command::new(program);
        let argument = |word| if word == "TREE" { tree.as_os_str() } else { OsStr::new(word) };
        command
            .args(arguments.split_whitespace().map(argument))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Self {
            name: name.into(),
            command,
            output: None,
            runs: 11,
            times: Vec::new(),
            peak_bytes: 0,
        }
    }

    pub fn linkshift(verb: &str, options: &str, tree: &Path) -> Self {
        Self::new(
            &format!("{verb} {options}"),
            env!("CARGO_BIN_EXE_linkshift"),
            &format!("{verb} TREE {options}"),
            tree,
        )
    }

    pub fn hyperlink(tree: &Path) -> Option<Self> {
        is_on_path("hyperlink").then(|| {
            Self::new(
                "hyperlink -j2 --check-anchors",
                "hyperlink",
                "-j2 TREE --check-anchors",
                tree,
            )
            .runs(5)
        })
    }

    pub fn runs(self, runs: usize) -> Self {
        Self { runs, ..self }
    }

    /// Adds a path as the last argument.
    pub fn with(mut self, path: &Path) -> Self {
        self.command.arg(path);
        self
    }

    /// Adds, as the last argument, a directory that the job makes.
    pub fn making(self, output: &Path) -> Self {
        Self { output: Some(output.to_owned()), ..self.with(output) }
    }

    fn run(&mut self) -> Duration {
        if let Some(output) = self.output.as_ref().filter(|output| output.exists()) {
            fs::remove_dir_all(output).unwrap();
            Command::new("sync").status().unwrap();
        }
        let start = Instant::now();
        let ended = self.command.spawn().unwrap().wait4().unwrap();
        let time = start.elapsed();
        let is_ours = self.command.get_program() == env!("CARGO_BIN_EXE_linkshift");
        assert!(
            !is_ours || matches!(ended.status.code(), Some(0 | 1)),
            "{:?}: {}",
            self.command,
            ended.status
        );
        self.peak_bytes = self.peak_bytes.max(ended.rusage.maxrss);
        time
    }
}

/// Runs the jobs in turn, after one run of the first to fill the page cache, and prints each one's
/// median time, that time over the first job's, and its peak memory.
pub fn compare(title: &str, jobs: impl IntoIterator<Item = Job>) {
    let mut jobs: Vec<_> = jobs.into_iter().collect();
    jobs[0].run();
    for round in 0..jobs.iter().map(|job| job.runs).max().unwrap() {
        for job in jobs.iter_mut().filter(|job| round < job.runs) {
            let time = job.run();
            job.times.push(time);
        }
    }
    println!("\n{title}");
    let first = median(&mut jobs[0].times);
    for job in &mut jobs {
        let (name, time, megabytes) =
            (&job.name, median(&mut job.times), job.peak_bytes / 1_000_000);
        let (milliseconds, ratio) = (time.as_secs_f64() * 1e3, time.div_duration_f64(first));
        println!("  {name:72} {milliseconds:9.1} ms {ratio:7.2}x {megabytes:5} MB");
    }
}

pub fn median(times: &mut [Duration]) -> Duration {
    times.sort();
    times[times.len() / 2]
}
