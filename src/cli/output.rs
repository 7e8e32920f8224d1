//! Standard output, standard error and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use linkshift::{Error, printable};

/// How a run ends. The worse of two is the greater.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Status {
    Passed,
    Failed,
    RunError,
}

impl Status {
    /// Prints the run's errors, any of which outweighs its verdict.
    pub fn after(errors: &[Error], has_passed: bool) -> Self {
        errors.iter().for_each(inform);
        match (errors.is_empty(), has_passed) {
            (false, _) => Self::RunError,
            (true, false) => Self::Failed,
            (true, true) => Self::Passed,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// Prints one line to standard error.
pub fn inform(message: impl Display) {
    // If standard error is gone too, the exit status is all that is left.
    let _ = writeln!(io::stderr(), "linkshift: {}", printable(&message.to_string()));
}

/// Whether standard output takes colour: it is a terminal, and `NO_COLOR` is not set.
pub fn has_color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
        && AutoStream::always(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(
    write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> io::Result<()>,
) -> Result<()> {
    let mut out = stdout();
    unless_closed(write(&mut out).and_then(|()| out.flush()))
}

pub fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

pub fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
