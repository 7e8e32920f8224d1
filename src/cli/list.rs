//! `linkshift list`.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use linkshift::{ListedLink, SiteOptions};

use super::args::ListArgs;
use super::config::Config;
use super::input;
use super::output::{Status, print, stdout, unless_closed};
use super::progress::Bar;

pub fn run(args: ListArgs, mut config: Config) -> Result<Status> {
    let format = args.format;
    if !input::is_directory(&args.input) {
        let url = input::document_url("--base-url", args.site.base_url.as_deref())?;
        let listing =
            linkshift::list_document(&args.input, &input::read(&args.input)?, url.as_ref())?;
        print(|out| {
            out.write_all(format.header().as_bytes())
                .and_then(|()| format.write(&listing.links, out))
        })?;
        return Ok(Status::after(&listing.errors, true));
    }
    // On a terminal the list itself shows the progress.
    let progress = Bar::on_terminal().filter(|_| !io::stdout().is_terminal());
    let options = SiteOptions { progress, ..config.site(args.site, None)?.0 };
    let (mut out, mut header) = (stdout(), format.header());
    let render = |links: Vec<ListedLink>| {
        let mut text = Vec::new();
        format.write(&links, &mut text).map(|()| text)
    };
    let emit = |text: io::Result<Vec<u8>>| {
        out.write_all(std::mem::take(&mut header).as_bytes())?;
        anyhow::Ok(out.write_all(&text?)?)
    };
    let listed = linkshift::list_by_file(&args.input, &options, render, emit);
    drop(options);
    match listed {
        Ok(errors) => unless_closed(out.flush()).map(|()| Status::after(&errors, true)),
        Err(error) => unless_closed(Err(error.downcast()?)).map(|()| Status::Passed),
    }
}
