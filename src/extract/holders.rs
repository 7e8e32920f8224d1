//! The holders whose attribute is known only from a page.

use std::sync::{LazyLock, PoisonError, RwLock};

use hashbrown::HashMap;

use super::link::Holder;

/// Holders are never freed, so pages may add only so many, with names of at most this length.
const MOST_HOLDERS: usize = 1 << 14;
const LONGEST_NAME: usize = 128;

type ByName = HashMap<(Option<&'static str>, String), &'static Holder>;

/// The one holder with these names. Past the bounds above, it names no attribute.
pub(super) fn intern(element: Option<&'static str>, attribute: &[u8]) -> &'static Holder {
    static HOLDERS: LazyLock<RwLock<ByName>> = LazyLock::new(RwLock::default);
    const UNNAMED: &Holder = &Holder { element: None, attribute: None };
    if attribute.len() > LONGEST_NAME {
        return UNNAMED;
    }
    let key = (element, String::from_utf8_lossy(attribute).to_ascii_lowercase());
    if let Some(known) = HOLDERS.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return known;
    }
    let mut holders = HOLDERS.write().unwrap_or_else(PoisonError::into_inner);
    if holders.len() == MOST_HOLDERS {
        return UNNAMED;
    }
    holders.entry(key).or_insert_with_key(|(_, name)| {
        Box::leak(Box::new(Holder { element, attribute: Some(name.clone().leak()) }))
    })
}
