//! The rules for links that parse, but cannot mean what their author meant.

use url::{Position, Url};

use super::input::Input;
use super::suggest::is_typo;
use crate::check::model::{Problem, Rule};
use crate::extract::{Purpose, Role};
use crate::resolve::{Form, Resolved, find_placeholder, join, split_path_end};

/// Top-level domains that are common, and are not also common as the extension of a file.
const DOMAINS: [&str; 24] = [
    "com", "org", "net", "edu", "gov", "info", "io", "dev", "app", "co", "me", "eu", "uk", "de",
    "fr", "nl", "ch", "ca", "au", "jp", "cn", "ru", "br", "be",
];

/// The problem of a link that names a scheme or a host.
pub(super) fn malformed_link(input: &Input<'_>) -> Option<Problem> {
    let url = &input.urls[0];
    match (input.form, url.scheme()) {
        (Form::SchemeRelative, _) => surplus_slash(input),
        (Form::Absolute, "http" | "https") => repeated_scheme(input),
        (Form::Absolute, "mailto" | "tel") if find_placeholder(input.text).is_some() => None,
        (Form::Absolute, "mailto") => mailto(input),
        (Form::Absolute, "tel") if !url[Position::BeforeHost..].contains(char::is_numeric) => {
            Some(Problem::warning(Rule::MalformedLink, "the tel: link has no number to call"))
        }
        (Form::Absolute, _) => mistyped_scheme(input),
        _ => None,
    }
}

/// Any other unknown scheme may well open an app.
fn mistyped_scheme(input: &Input<'_>) -> Option<Problem> {
    let scheme = input.urls[0].scheme();
    let (_, rest) = input.text.split_once(':')?;
    let is_near = |known: &&str| is_typo(scheme.as_bytes(), known.as_bytes());
    let meant = if rest.starts_with("//") {
        ["https", "http"].into_iter().find(is_near)?
    } else if rest.contains('@') && (is_near(&"mailto") || matches!(scheme, "mail" | "email")) {
        "mailto"
    } else {
        return None;
    };
    let message = format!("browsers do not know the scheme {scheme}:, which is close to {meant}:");
    Some(Problem::error(Rule::MalformedLink, message).suggest(Some(format!("{meant}:{rest}"))))
}

/// `https://https://example.org/`, as when a URL is pasted after a prompt.
fn repeated_scheme(input: &Input<'_>) -> Option<Problem> {
    let url = &input.urls[0];
    let scheme = url.host_str().filter(|host| matches!(*host, "http" | "https"))?;
    let rest = input.text.splitn(3, "//").nth(2)?;
    let message = format!("the link has two schemes, so browsers look for a host named {scheme}");
    Some(Problem::error(Rule::MalformedLink, message).suggest(Some(format!("{scheme}://{rest}"))))
}

/// `//css/a.css`, where the site has the file that one slash or none would reach.
fn surplus_slash(input: &Input<'_>) -> Option<Problem> {
    let server = input.server(0);
    let path = input.text.trim_start_matches(['/', '\\']);
    let whole = split_path_end(path).0;
    let host = whole.split(['/', '\\']).next()?;
    // A mirror has folders that are named after the hosts that it copied.
    if host.is_empty() || is_domain(host) || host.contains('.') && host != whole {
        return None;
    }
    let (base, encoding) = (&input.base.urls[0], input.base.flags.page.encoding);
    let mut guesses =
        vec![(server.address().url(), format!("./{path}")), (base, format!("/{path}"))];
    // Links that start with `//` share one evaluation, whatever their directory.
    if input.text.starts_with('\\') {
        guesses.push((base, format!("./{path}")));
    }
    let is_file = |url: &Url| server.file_at(url).is_some();
    let meant =
        guesses.iter().filter_map(|(base, path)| join(base, path, encoding).ok()).find(is_file)?;
    let message = format!(
        "the link starts with two slashes, so browsers look for a host named {host}, not for the site's file"
    );
    let suggestion = meant[Position::BeforePath..].to_owned();
    Some(
        Problem::error(Rule::MalformedLink, message)
            .suggest((!server.profile().is_disk()).then_some(suggestion)),
    )
}

fn mailto(input: &Input<'_>) -> Option<Problem> {
    let url = &input.urls[0];
    let warning = |message: &str| Problem::warning(Rule::MalformedLink, message);
    if let Some((_, address)) = input.text.split_once("://").filter(|_| url.has_authority()) {
        let problem =
            warning("mail programs may take the // after mailto: for part of the address");
        return Some(problem.suggest(Some(format!("mailto:{address}"))));
    }
    let mailboxes = Resolved::with_fragment_of(input.text, Ok(url.clone().into())).mailboxes();
    // With only a subject or a body, the link lets a reader share the page.
    if mailboxes.is_empty() && url.query().is_none_or(str::is_empty) {
        return Some(warning("the mailto: link has no address"));
    }
    let are_valid = mailboxes.iter().all(|mailbox| match &mailbox.host {
        Some(host) => !mailbox.user.is_empty() && !host.is_empty() && !host.contains(' '),
        // This is the space after a last comma.
        None => mailbox.user.is_empty(),
    });
    (!are_valid).then(|| warning("the mailto: link does not hold a valid email address"))
}

/// The problem of a relative link that reaches no file, if it seems to lack only its scheme.
pub(super) fn forgotten_scheme(input: &Input<'_>) -> Option<Problem> {
    if input.form != Form::PathRelative {
        return None;
    }
    let text = input.text;
    let path = split_path_end(text).0;
    let first = path.split('/').next()?;
    let (lack, suggestion) = if matches!(first, "http" | "https") && path.contains("//") {
        ("the colon after its scheme", text.replacen("//", "://", 1))
    } else if let Some((user, host)) = path.split_once('@')
        && input.purpose == Purpose::Hyperlink
        && !user.is_empty()
        && first == path
        && is_domain(host)
    {
        ("mailto:", format!("mailto:{text}"))
    } else if is_domain(first)
        && (first != path || input.purpose.role() != Role::Resource)
        && !names_local_folder(input, first)
    {
        ("https://", format!("https://{text}"))
    } else {
        return None;
    };
    let message = format!(
        "{path} lacks {lack}, so browsers take it for a file of this site, which does not exist"
    );
    Some(Problem::error(Rule::MissingTarget, message).suggest(Some(suggestion)))
}

fn is_domain(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|it| it.is_alphanumeric() || it == '-')
    };
    let Some((_, top_level)) = name.rsplit_once('.') else { return false };
    let is_known = DOMAINS.iter().any(|known| top_level.eq_ignore_ascii_case(known));
    let is_web_host = name.starts_with("www.") && name.matches('.').count() > 1;
    name.split('.').all(is_label) && (is_known || is_web_host)
}

/// A mirror has folders that are named after the hosts that it copied.
fn names_local_folder(input: &Input<'_>, name: &str) -> bool {
    let Ok(url) = input.base.urls[0].join(name) else { return false };
    let Some(path) = input.server(0).address().path_in_tree(&url) else { return false };
    let path: Vec<u8> =
        percent_encoding::percent_decode_str(path.trim_start_matches('/')).collect();
    input.context.site.tree.get(&path).is_some()
}
