//! `linkshift list`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use linkshift::{ListFormat, ListedLink, SiteOptions};

use super::config::{Flags, option_group};
use super::input;
use super::options::choice;
use super::options::site::SiteArgs;
use super::output::{Status, print, stdout, unless_closed};
use super::progress::Bar;

pub const EXAMPLES: &str = "\
Examples:
  linkshift list site/ --format csv
  linkshift list - --base-url https://example.org/a/page.html --format jsonl < page.html";

option_group! {
    pub struct ListArgs {
        /// A directory, a file, or - for standard input
        #[arg(value_name = "DIR|FILE|-", value_hint = ValueHint::AnyPath)]
        pub input: PathBuf,
        /// The form of the list
        #[arg(long, default_value = "text", value_parser = choice::one_of(FORMATS))]
        pub format: ListFormat,
        #[command(flatten)]
        pub site: SiteArgs,
    }
}

const FORMATS: &[(&str, ListFormat, &str)] = &[
    (
        "text",
        ListFormat::Text,
        "One link a line: its place, its text and its URL, with tabs between",
    ),
    ("jsonl", ListFormat::Jsonl, "One JSON object a line, with every piece of the URL"),
    ("csv", ListFormat::Csv, "A table with a header"),
];

pub fn run(args: &ListArgs, flags: Flags<'_>) -> Result<Status> {
    let format = args.format;
    if !input::is_directory(&args.input) {
        let bytes = input::read(&args.input)?;
        let url = args.site.document_url(flags)?;
        let listing = linkshift::list_document(&args.input, &bytes, url.as_ref())?;
        print(|out| {
            out.write_all(format.header().as_bytes())
                .and_then(|()| format.write(&listing.links, out))
        })?;
        return Ok(Status::after(&listing.errors, true));
    }
    // On a terminal the list itself shows the progress.
    let progress = Bar::on_terminal().filter(|_| !io::stdout().is_terminal());
    let options = SiteOptions { progress, ..args.site.options()? };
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
