//! The grammar of `<meta http-equiv=refresh>`.

use crate::extract::syntax::Layer;

pub(in crate::extract) struct Refresh<'a> {
    pub is_delayed: bool,
    /// A slice of the content; empty for a reload.
    pub url: &'a str,
    pub layer: Layer,
}

pub(in crate::extract) fn parse(content: &str) -> Option<Refresh<'_>> {
    let content = content.trim_ascii_start();
    let rest = content.trim_start_matches(|next: char| next.is_ascii_digit() || next == '.');
    let is_separator = |next: char| next.is_ascii_whitespace() || matches!(next, ';' | ',');
    if rest.len() == content.len() || !(rest.is_empty() || rest.starts_with(is_separator)) {
        return None;
    }
    let is_delayed = content.bytes().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');

    let rest = rest.trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let (url, layer) = match strip_label(rest) {
        Some(url) => (url, Layer::Refresh),
        None => (rest, Layer::RefreshUnlabelled),
    };
    let quoted = [('"', Layer::RefreshDoubleQuoted), ('\'', Layer::RefreshSingleQuoted)]
        .into_iter()
        .find_map(|(quote, layer)| Some((url.strip_prefix(quote)?.split(quote).next()?, layer)));
    let (url, layer) = quoted.unwrap_or((url, layer));
    Some(Refresh { is_delayed, url, layer })
}

/// What follows `url=`.
pub(in crate::extract) fn strip_label(text: &str) -> Option<&str> {
    let (label, rest) = text.split_at_checked(3)?;
    let url = rest.trim_ascii_start().strip_prefix('=')?.trim_ascii_start();
    label.eq_ignore_ascii_case("url").then_some(url)
}
