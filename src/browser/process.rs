//! The browser's process, which ends with ours, however that ends.

use std::fs::{self, File};
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use bstr::ByteSlice;

use super::profile::Profile;

/// The ends of the two pipes that carry the DevTools protocol. Unlike a debugging port, they are
/// open to no other program.
pub(super) struct Pipes {
    pub commands: Box<dyn Write + Send>,
    pub messages: Box<dyn Read + Send>,
}

/// A running browser. Dropping it ends all its processes, and removes its profile.
pub(super) struct Process {
    browser: Child,
    #[cfg(unix)]
    watchdog: Option<Watchdog>,
    profile: Profile,
}

impl Process {
    #[cfg(unix)]
    pub fn start(program: &Path) -> io::Result<(Self, Pipes)> {
        let profile = Profile::create()?;
        let (browser_reads, commands) = io::pipe()?;
        let (messages, browser_writes) = io::pipe()?;
        let mut command = Command::new("/bin/sh");
        // The browser expects the pipes as descriptors 3 and 4.
        command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#]).arg(program);
        if cfg!(target_os = "linux") {
            // Sockets, caches and crash reports would otherwise be left outside the profile.
            let places = ["HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];
            command.envs(places.map(|variable| (variable, profile.path())));
        }
        let browser = command
            .args(profile.arguments())
            .stdin(browser_reads)
            .stdout(browser_writes)
            .stderr(File::create(profile.log())?)
            .process_group(0)
            .spawn()?;
        let pipes = Pipes { commands: Box::new(commands), messages: Box::new(messages) };
        let mut process = Self { browser, watchdog: None, profile };
        process.watchdog = Some(Watchdog::start(&process.browser, &process.profile)?);
        Ok((process, pipes))
    }

    /// The browser ends by itself when the pipe of commands closes, as it does with our process.
    #[cfg(windows)]
    pub fn start(program: &Path) -> io::Result<(Self, Pipes)> {
        use std::os::windows::io::{AsRawHandle, OwnedHandle};

        use interprocess::os::windows::unnamed_pipe::CreationOptions;

        let profile = Profile::create()?;
        let inheritable_pipe = || CreationOptions::new().inheritable(true).build();
        let (commands, browser_reads) = inheritable_pipe()?;
        let (browser_writes, messages) = inheritable_pipe()?;
        // A duplicate is not inherited, so the browser holds only its own ends.
        let own = |end: OwnedHandle| end.try_clone().map(File::from).map(Box::new);
        let pipes = Pipes { commands: own(commands.into())?, messages: own(messages.into())? };
        let [read, write] = [browser_reads.as_raw_handle(), browser_writes.as_raw_handle()];
        let browser = Command::new(program)
            .args(profile.arguments())
            .arg(format!("--remote-debugging-io-pipes={},{}", read.addr(), write.addr()))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(profile.log())?)
            .spawn()?;
        Ok((Self { browser, profile }, pipes))
    }

    /// The line of the browser's own messages that is likeliest to say why it stopped.
    pub fn last_words(&self) -> Option<String> {
        let log = fs::read(self.profile.log()).ok()?;
        let fatal = log.lines().find(|line| line.contains_str("FATAL"));
        let line = fatal.or_else(|| log.lines().rfind(|line| !line.trim_ascii().is_empty()))?;
        Some(line.trim_ascii().chars().take(400).collect())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Until the browser is waited for, no other process can get its group's number.
        #[cfg(unix)]
        drop(self.watchdog.take());
        // These fail only if the browser has ended already.
        let _ = self.browser.kill();
        let _ = self.browser.wait();
    }
}

/// A shell that waits for its standard input to close, and then kills the browser's process group
/// and removes the profile.
///
/// The input closes when this is dropped, and also when our process is interrupted or killed. So
/// nothing is left behind, though the library installs no signal handler.
#[cfg(unix)]
struct Watchdog(Child);

#[cfg(unix)]
impl Watchdog {
    /// A process that is still dying may write one more file, hence the second try.
    const SCRIPT: &str = r#"read -r _; kill -s KILL -- "-$0"; rm -rf "$1" || rm -rf "$1""#;

    fn start(browser: &Child, profile: &Profile) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", Self::SCRIPT, &browser.id().to_string()]).arg(profile.path());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, it does not get the terminal's Ctrl-C.
        command.process_group(0).spawn().map(Self)
    }
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes the input first.
        let _ = self.0.wait();
    }
}
