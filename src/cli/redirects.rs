//! `linkshift redirects`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueHint;
use linkshift::{Moved, RedirectOptions, SiteOptions, display_path};

use super::config::option_group;
use super::options::releases::{PreviousArgs, RedirectArgs};
use super::options::site::SiteArgs;
use super::output::{Status, inform, print};
use super::progress::Bar;

pub const EXAMPLES: &str = "\
Examples:
  Print the rules for nginx, and add redirects to a site on Netlify or GitHub Pages:
    linkshift redirects site/ --previous old/ --server nginx
    linkshift redirects site/ --previous old/ --server netlify --write
    linkshift redirects site/ --previous urls.jsonl --server github-pages --write

The exit status is 1 if any URL is left without a redirect.";

option_group! {
    pub struct RedirectsArgs {
        /// The directory that holds the new build
        #[arg(value_hint = ValueHint::DirPath)]
        pub dir: PathBuf,
        #[command(flatten)]
        pub release: PreviousArgs,
        #[command(flatten)]
        pub site: SiteArgs,
        #[command(flatten)]
        pub redirects: RedirectArgs,
    }
}

pub fn run(args: &RedirectsArgs, config_file: Option<&Path>) -> Result<Status> {
    if let Some(path) = config_file {
        inform(format_args!("options were read from {}", display_path(path)));
    }
    let previous = args.release.previous.as_ref();
    let previous = previous.context("name the earlier release with --previous")?;
    let options = RedirectOptions {
        site: SiteOptions { progress: Bar::on_terminal(), ..args.site.options()? },
        pages: args.redirects.redirect_pages,
    };
    let redirects = linkshift::redirects(&args.dir, previous, &options)?;
    drop(options);
    if args.redirects.write {
        for path in redirects.write()? {
            inform(format_args!("wrote {}", display_path(&path)));
        }
    } else {
        print(|out| out.write_all(redirects.text.as_bytes()))?;
    }
    for Moved { from, to, obstacle, .. } in &redirects.left {
        let to = to.as_ref().map(|to| format!(" to {to}")).unwrap_or_default();
        let why = obstacle.map(|obstacle| obstacle.to_string()).unwrap_or_default();
        inform(format_args!("no redirect from {from}{to}: {why}"));
    }
    let (moved, left) = (redirects.moved.len(), redirects.left.len());
    let mut summary = format!("a redirect for {moved} of {} removed URLs", moved + left);
    if moved > 0 && !args.redirects.write {
        summary += "; nothing was written";
    }
    inform(if moved + left == 0 { "every published URL is alive" } else { &summary });
    Ok(Status::after(&[], left == 0))
}
