//! `linkshift list`.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use linkshift::{ListFormat, ListedLink, SiteOptions};

use super::config::{Flags, option_group};
use super::input;
use super::options::choice;
use super::options::document::DocumentArgs;
use super::options::selection::SelectionArgs;
use super::options::site::SiteArgs;
use super::output::{Status, print, stdout, unless_closed};
use super::progress::Bar;

pub const EXAMPLES: &str = "\
Examples:
  linkshift list site/ --format csv
  linkshift list site/ --scope external --unique
  linkshift list site/ --links-to guide/install.html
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
        pub document: DocumentArgs,
        #[command(flatten)]
        pub selection: SelectionArgs,
        #[command(flatten)]
        pub site: SiteArgs,
    }
}

const USUAL_LINE_BYTES: usize = 256;

const FORMATS: &[(&str, ListFormat, &str)] = &[
    ("text", ListFormat::Text, "One link a line: place, link, URL, text, rel, file and status"),
    ("jsonl", ListFormat::Jsonl, "One JSON object a line, with every piece of the URL"),
    ("csv", ListFormat::Csv, "A table with a header"),
];

pub fn run(args: &ListArgs, flags: Flags<'_>) -> Result<Status> {
    if input::is_directory(&args.input) {
        DocumentArgs::refuse(flags)?;
        list_directory(args)
    } else {
        list_document(args, flags)
    }
}

fn list_document(args: &ListArgs, flags: Flags<'_>) -> Result<Status> {
    let bytes = input::read(&args.input)?;
    let url = args.site.document_url(flags)?;
    let selection = args.selection.for_document(flags)?;
    let mut listing = args.document.document(&args.input, &bytes, url).list()?;
    selection.filter(&mut listing.links);
    if args.selection.unique {
        drop_repeats(&mut listing.links, &mut HashSet::new());
    }
    print(|out| {
        out.write_all(args.format.header().as_bytes())?;
        args.format.write(&listing.links, out)
    })?;
    Ok(Status::after(&listing.errors, true))
}

/// Keeps the first link to each URL. One that does not parse is known by its text.
fn drop_repeats(links: &mut Vec<ListedLink>, seen: &mut HashSet<String>) {
    links.retain(|link| {
        let url = link.url().unwrap_or(link.resolved.link());
        !seen.contains(url) && seen.insert(url.to_owned())
    });
}

fn list_directory(args: &ListArgs) -> Result<Status> {
    let format = args.format;
    let selection = args.selection.for_directory(&args.input)?;
    // On a terminal the list itself shows the progress.
    let progress = Bar::on_terminal().filter(|_| !io::stdout().is_terminal());
    let options = SiteOptions { progress, ..args.site.options()? };
    let (mut out, mut header) = (stdout(), format.header());
    let select = |mut links| {
        selection.filter(&mut links);
        links
    };
    let render = |links: Vec<ListedLink>| {
        let mut text = Vec::with_capacity(links.len() * USUAL_LINE_BYTES);
        format.write(&links, &mut text).map(|()| text)
    };
    let mut emit = |text: io::Result<Vec<u8>>| {
        out.write_all(std::mem::take(&mut header).as_bytes())?;
        anyhow::Ok(out.write_all(&text?)?)
    };
    let listed = if args.selection.unique {
        // Which link is the first is known only in order, so these cannot be rendered in parallel.
        let mut seen = HashSet::new();
        linkshift::list_by_file(&args.input, &options, select, |mut links| {
            drop_repeats(&mut links, &mut seen);
            emit(render(links))
        })
    } else {
        linkshift::list_by_file(&args.input, &options, |links| render(select(links)), emit)
    };
    drop(options);
    match listed {
        Ok(errors) => unless_closed(out.flush()).map(|()| Status::after(&errors, true)),
        Err(error) => unless_closed(Err(error.downcast()?)).map(|()| Status::Passed),
    }
}
