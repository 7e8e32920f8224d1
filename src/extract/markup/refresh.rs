//! The grammar of `<meta http-equiv=refresh>`.

use crate::extract::syntax::Layer;

pub(in crate::extract) struct Refresh<'a> {
    pub delay_seconds: u32,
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
    // Browsers drop a fraction of a second.
    let digits = content.bytes().take_while(u8::is_ascii_digit);
    let delay_seconds = digits.fold(0_u32, |seconds, digit| {
        seconds.saturating_mul(10).saturating_add((digit - b'0').into())
    });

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
    Some(Refresh { delay_seconds, url, layer })
}

/// What follows `url=`.
pub(in crate::extract) fn strip_label(text: &str) -> Option<&str> {
    let (label, rest) = text.split_at_checked(3)?;
    let url = rest.trim_ascii_start().strip_prefix('=')?.trim_ascii_start();
    label.eq_ignore_ascii_case("url").then_some(url)
}
