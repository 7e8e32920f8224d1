//! The `assets` table of a Cloudflare Worker's `wrangler.toml`, `wrangler.json` or `wrangler.jsonc`.

use super::dialect::Dialect;
use super::jsonc;
use super::netlify_toml::parse_toml;
use super::parsed::ParsedRules;
use super::settings::HtmlHandling;
use crate::extract::Malformed;

pub(super) fn read_toml(text: &str) -> Result<ParsedRules<'_>, Malformed> {
    let top = parse_toml(text)?;
    read(|key| {
        let value = top.get("assets")?.get_ref().get(key)?;
        Some((value.get_ref().as_str()?, value.span().start))
    })
}

pub(super) fn read_json(text: &str) -> Result<ParsedRules<'_>, Malformed> {
    let top: serde_json::Value = jsonc::parse(&jsonc::to_json(text))?;
    read(|key| Some((top["assets"][key].as_str()?, text.find(key).unwrap_or_default())))
}

/// `get` gives the value of a key of `assets`, and where it stands.
fn read<'v>(
    get: impl Fn(&str) -> Option<(&'v str, usize)>,
) -> Result<ParsedRules<'static>, Malformed> {
    let unknown = |key: &str, (value, offset): (&str, usize)| Malformed {
        offset: offset as u32,
        cause: format!("Cloudflare knows no {key} {value:?}"),
    };
    let mut parsed = ParsedRules::new(Dialect::Cloudflare);
    parsed.settings.html_handling = match get("html_handling") {
        None | Some(("auto-trailing-slash", _)) => None,
        Some(("force-trailing-slash", _)) => Some(HtmlHandling::ForceTrailingSlash),
        Some(("drop-trailing-slash", _)) => Some(HtmlHandling::DropTrailingSlash),
        Some(("none", _)) => Some(HtmlHandling::None),
        Some(other) => return Err(unknown("html_handling", other)),
    };
    parsed.settings.always_falls_back = match get("not_found_handling") {
        None | Some(("404-page" | "none", _)) => false,
        Some(("single-page-application", _)) => true,
        Some(other) => return Err(unknown("not_found_handling", other)),
    };
    Ok(parsed)
}
