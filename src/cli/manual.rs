//! `linkshift completions` and `linkshift man`.

use std::io::Write;

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::output::{Status, print};

pub fn completions(mut command: Command, shell: Shell) -> Result<Status> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "linkshift", &mut script);
    print(|out| out.write_all(&script)).map(|()| Status::Passed)
}

pub fn man_page(command: Command, subcommand: Option<&str>) -> Result<Status> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    if let Some(name) = subcommand {
        command = command
            .find_subcommand(name)
            .with_context(|| format!("no command is named `{name}`"))?
            .clone();
    }
    print(|out| Man::new(command).render(out)).map(|()| Status::Passed)
}
