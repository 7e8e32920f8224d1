//! What the tests of the command share: a scratch tree, and a way to run the command beside it.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// Every built-in server but `file`.
pub const SERVERS: [&str; 13] = [
    "plain",
    "nginx",
    "apache",
    "s3",
    "github-pages",
    "gitlab-pages",
    "netlify",
    "cloudflare-pages",
    "vercel",
    "cloudflare-workers",
    "s3-cloudfront",
    "firebase",
    "read-the-docs",
];

/// A scratch directory. The tree is `site/` in it, and commands run from it.
pub struct Scratch(TempDir);

impl Scratch {
    /// `files` are paths under `site/`, with their texts.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        fs::create_dir(scratch.path("site")).unwrap();
        files.iter().for_each(|(path, text)| scratch.write(&format!("site/{path}"), text));
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        // Wine would let such a test pass.
        assert!(!(cfg!(windows) && path.contains(':')), "Windows allows no file named {path}");
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[cfg(unix)]
    pub fn symlink(&self, path: &str, target: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    /// Runs `linkshift` with arguments that spaces separate.
    pub fn run(&self, args: &str) -> Run {
        run_in(self.0.path(), args)
    }

    /// The findings of `check site`, each as `[moved ]severity rule file link`.
    pub fn findings(&self, args: &str) -> Vec<String> {
        let describe = |finding: &Value| {
            let parts =
                ["severity", "rule", "file", "link"].map(|key| finding[key].as_str().unwrap());
            format!(
                "{}{}",
                if finding["move_to"].is_null() { "" } else { "moved " },
                parts.join(" ")
            )
        };
        self.report(args)["findings"].as_array().unwrap().iter().map(describe).collect()
    }

    /// The JSON report of `check site`.
    pub fn report(&self, args: &str) -> Value {
        let run = self.run(&format!("check site --format json {args}"));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("no report: {}", run.stderr))
    }
}

/// How a command ended.
#[derive(Debug, Eq, PartialEq)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

pub fn linkshift() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_linkshift"));
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.env_remove("GITHUB_WORKSPACE").env_remove("CI_PROJECT_DIR");
    command
}

pub fn run_in(directory: &Path, args: &str) -> Run {
    linkshift().args(args.split_whitespace()).current_dir(directory).output().unwrap().into()
}

/// Runs `linkshift` from the top of the package, where `fixtures/` is.
pub fn run(args: &str) -> Run {
    run_in(Path::new(env!("CARGO_MANIFEST_DIR")), args)
}
