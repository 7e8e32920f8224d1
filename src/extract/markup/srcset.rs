//! The `srcset` grammar.

/// The URLs of the candidates that browsers keep, as slices of `srcset`.
pub(in crate::extract) fn urls(srcset: &str) -> impl Iterator<Item = &str> {
    candidates(srcset).filter_map(Result::ok)
}

/// For each candidate its URL or, if browsers drop it, all of its text.
pub(super) fn candidates(srcset: &str) -> impl Iterator<Item = Result<&str, &str>> {
    let mut rest = srcset;
    std::iter::from_fn(move || {
        let start = rest.trim_start_matches(|next: char| next.is_ascii_whitespace() || next == ',');
        let url = start.split_ascii_whitespace().next()?;
        rest = &start[url.len()..];
        if url.ends_with(',') {
            return Some(Ok(url.trim_end_matches(',')));
        }
        let descriptors;
        (descriptors, rest) = rest.split_at(descriptors_length(rest));
        let whole = start[..url.len() + descriptors.len()].trim_ascii_end();
        Some(if are_valid(descriptors) { Ok(url) } else { Err(whole) })
    })
}

/// Descriptors end at a comma outside parentheses.
fn descriptors_length(text: &str) -> usize {
    let mut in_parentheses = false;
    let comma = text.bytes().position(|byte| {
        in_parentheses = byte == b'(' || (in_parentheses && byte != b')');
        byte == b',' && !in_parentheses
    });
    comma.unwrap_or(text.len())
}

fn are_valid(descriptors: &str) -> bool {
    let is_size = |descriptor: &str, unit| {
        descriptor.strip_suffix(unit).is_some_and(|number: &str| {
            is_digits(number) && number.bytes().any(|digit| digit != b'0')
        })
    };
    let mut words = descriptors.split_ascii_whitespace();
    match [words.next(), words.next(), words.next()] {
        [None, ..] => true,
        [Some(only), None, _] => {
            is_size(only, 'w') || only.strip_suffix('x').is_some_and(is_density)
        }
        [Some(first), Some(second), None] => {
            is_size(first, 'w') && is_size(second, 'h')
                || is_size(first, 'h') && is_size(second, 'w')
        }
        _ => false,
    }
}

/// HTML's grammar for floats is narrower than Rust's.
fn is_density(number: &str) -> bool {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    !number.starts_with('+')
        && !mantissa.ends_with('.')
        && number.parse::<f64>().is_ok_and(|density| density.is_finite() && density >= 0.0)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
