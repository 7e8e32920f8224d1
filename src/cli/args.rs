//! The one definition of the options, which also gives `--help`, the man page and completions.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use linkshift::{Glob, ListFormat, Profile, ReportFormat, Rule, Style};

const EXAMPLES: &str = "\
Examples:
  linkshift check site/
  linkshift check site/ --base-url https://example.org/docs/ --move-to https://docs.example.net/
  linkshift rewrite site/ --style absolute --base-url https://example.org/docs/ --out absolute/
  linkshift list site/index.html --format jsonl

Exit status:
  0  No error; there may be warnings
  1  At least one error
  2  The run is not to be trusted: bad usage or configuration, or a file that could not be read";

const CHECK_EXAMPLES: &str = "\
Examples:
  Before a deploy, a move, and a change of host:
    linkshift check site/
    linkshift check site/ --base-url https://a.example/ --move-to https://b.example/docs/
    linkshift check site/ --server github-pages --move-to-server s3
  Record what is broken today, then fail only on what is new:
    linkshift check site/ --write-baseline links.json
    linkshift check site/ --baseline links.json --format github";

const LIST_EXAMPLES: &str = "\
Examples:
  linkshift list site/ --format csv
  linkshift list - --base-url https://example.org/a/page.html --format jsonl < page.html";

const REWRITE_EXAMPLES: &str = "\
Examples:
  A tree that works at any address, a preview, and a copy that opens from disk:
    linkshift rewrite site/ --style relative --in-place
    linkshift rewrite site/ --move-to /pr-17/ --keep-metadata --out preview/
    linkshift rewrite site/ --move-to-server file --out offline/
  One page, for mail:
    linkshift rewrite a.html --style absolute --fragments --base-url https://example.org/a.html";

const RESOLVE_EXAMPLES: &str = "\
Example:
  linkshift resolve http://example.org:8080/course/week3.html ../logo.png '#refs'";

/// Find the links of a static site that are broken or will break when it moves, and rewrite them
#[derive(Parser)]
#[command(name = "linkshift", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Read options from this file [default: linkshift.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "General")]
    pub config: Option<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(long, short, global = true, value_name = "N", help_heading = "General")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report the links that are broken now, or after a move
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Box<CheckArgs>),
    /// Print every link, with its place and its URL
    #[command(after_help = LIST_EXAMPLES)]
    List(ListArgs),
    /// Rewrite links to another style or for another address
    #[command(after_help = REWRITE_EXAMPLES)]
    Rewrite(Box<RewriteArgs>),
    /// Resolve references against a base URL, as a browser does
    #[command(after_help = RESOLVE_EXAMPLES)]
    Resolve(ResolveArgs),
    /// List the rules, or explain one
    Rules {
        /// The rule to explain
        #[arg(value_parser = rule_parser(), hide_possible_values = true)]
        rule: Option<Rule>,
    },
    /// Print a script that completes options in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print a man page
    Man {
        /// The command to describe [default: linkshift itself]
        command: Option<String>,
    },
}

/// URLs stay text until it is known whether they name a directory or a document. That also keeps a
/// password in one out of the error message.
#[derive(Args)]
#[command(next_help_heading = "Where the tree is")]
pub struct SiteArgs {
    /// Where it is served: a URL, or a path alone [default: the address that it states]
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    pub base_url: Option<String>,
    /// How the host maps URLs to files [default: plain]
    #[arg(long, value_name = "NAME", value_parser = profile_parser())]
    pub server: Option<Profile>,
    /// The host's netlify.toml or vercel.json, if it is not at the top of the tree
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub server_config: Option<PathBuf>,
    /// Pass over the links in these files; they remain targets
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<Glob>,
}

#[derive(Args)]
pub struct CheckArgs {
    /// The directory that holds the built site
    #[arg(value_hint = ValueHint::DirPath)]
    pub dir: PathBuf,
    #[command(flatten)]
    pub site: SiteArgs,

    /// Also report what breaks at this address; a path alone keeps the origin; repeatable
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url, help_heading = "Moves")]
    pub move_to: Vec<String>,
    /// The host after the move [default: --server]
    #[arg(long, value_name = "NAME", value_parser = profile_parser(), hide_possible_values = true, help_heading = "Moves")]
    pub move_to_server: Option<Profile>,
    /// Let canonical links, feeds and sitemaps name the old address, as on a preview
    #[arg(long, help_heading = "Moves")]
    pub keep_metadata: bool,

    #[command(flatten)]
    pub gate: GateArgs,

    /// The form of the report [default: text]
    #[arg(long, help_heading = "Report")]
    pub format: Option<ReportFormat>,
    /// Also append the Markdown report to this file, as for a job summary
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Report")]
    pub summary: Option<PathBuf>,
    /// Show every finding, not samples
    #[arg(long, help_heading = "Report")]
    pub all: bool,
    /// Also point at the Markdown or reStructuredText line under this directory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Report")]
    pub sources: Option<PathBuf>,
    /// Apply the suggestions that are certain, then report the rest
    #[arg(long, help_heading = "Report")]
    pub fix: bool,
    /// With --fix, print the changes in place of making them
    #[arg(long, help_heading = "Report")]
    pub diff: bool,

    #[cfg(feature = "external")]
    #[command(flatten)]
    pub external: super::external::ExternalArgs,
}

#[derive(Args)]
#[command(next_help_heading = "What counts")]
pub struct GateArgs {
    /// Skip links by target: a path in the tree or a URL, with or without a #fragment
    #[arg(long, value_name = "GLOB")]
    pub ignore: Vec<Glob>,
    /// Drop a rule's findings
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule_parser(), hide_possible_values = true)]
    pub allow: Vec<Rule>,
    /// Make a rule's findings warnings
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule_parser(), hide_possible_values = true)]
    pub warn: Vec<Rule>,
    /// Make a rule's findings errors
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule_parser(), hide_possible_values = true)]
    pub deny: Vec<Rule>,
    /// Make warnings errors, but for rules named by --warn
    #[arg(long)]
    pub deny_warnings: bool,
    /// Warn of files that nothing reachable from the top page links to
    #[arg(long)]
    pub orphans: bool,
    /// Fail only on findings that this file does not hold
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub baseline: Option<PathBuf>,
    /// Record today's findings in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub write_baseline: Option<PathBuf>,
}

#[derive(Args)]
pub struct ListArgs {
    /// A directory, a file, or - for standard input
    #[arg(value_name = "DIR|FILE|-", value_hint = ValueHint::AnyPath)]
    pub input: PathBuf,
    /// The form of the list
    #[arg(long, default_value = "text")]
    pub format: ListFormat,
    #[command(flatten)]
    pub site: SiteArgs,
}

#[derive(Args)]
pub struct RewriteArgs {
    /// A directory; or a file or - for standard input, which is written to standard output
    #[arg(value_name = "DIR|FILE|-", value_hint = ValueHint::AnyPath)]
    pub input: PathBuf,
    #[command(flatten)]
    pub site: SiteArgs,

    /// How to write links into the tree
    #[arg(long, help_heading = "What changes")]
    pub style: Option<Style>,
    /// Make links work at this address; a path alone keeps the origin
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url, help_heading = "What changes")]
    pub move_to: Option<String>,
    /// Spell links so that this host finds the same files
    #[arg(long, value_name = "NAME", value_parser = profile_parser(), hide_possible_values = true, help_heading = "What changes")]
    pub move_to_server: Option<Profile>,
    /// Give #x links the style too, for feeds and mail
    #[arg(long, help_heading = "What changes")]
    pub fragments: bool,
    /// Leave links to these targets as they are written
    #[arg(long, value_name = "GLOB", help_heading = "What changes")]
    pub keep: Vec<Glob>,
    /// Let canonical links, feeds and sitemaps name the old address, as on a preview
    #[arg(long, help_heading = "What changes")]
    pub keep_metadata: bool,
    /// Replace the old address in scripts and JSON, as text and with no proof
    #[arg(long, help_heading = "What changes")]
    pub replace_in_scripts: bool,

    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
#[group(multiple = false)]
#[command(next_help_heading = "Where a directory's result goes")]
pub struct OutputArgs {
    /// Write a full copy to this new or empty directory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,
    /// Replace the files that change
    #[arg(long)]
    pub in_place: bool,
    /// Print a unified diff; the exit status is 1 if anything would change
    #[arg(long)]
    pub diff: bool,
}

#[derive(Args)]
pub struct ResolveArgs {
    /// The URL of the page that holds the references
    #[arg(value_hint = ValueHint::Url)]
    pub base: String,
    /// The references, as they would stand in an href
    #[arg(required = true, value_name = "REFERENCE")]
    pub references: Vec<String>,
    /// The form of the result
    #[arg(long, default_value = "text")]
    pub format: ResolveFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ResolveFormat {
    /// One URL a line
    Text,
    /// An array, with every piece of each URL
    Json,
}

fn rule_parser() -> impl TypedValueParser<Value = Rule> {
    PossibleValuesParser::new(Rule::ALL.iter().map(|rule| rule.name()))
        .try_map(|name| Rule::from_str(&name))
}

fn profile_parser() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::names()).try_map(|name| Profile::from_str(&name))
}
