//! The attributes that the user declares to hold links.

use std::fmt;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

/// The readers take these for something else, or pass over them unread.
const RESERVED: &str = "as charset class clip-path color crossorigin cursor data-linkshift-ignore \
    data-proofer-ignore encoding face fill filter formmethod hreflang http-equiv id integrity \
    marker-end marker-mid marker-start mask method name property rel shadowrootmode size srcdoc \
    stroke style type";

/// The name of an attribute that holds a link on any element, such as `data-guide`.
///
/// ```
/// let options = linkshift::SiteOptions {
///     link_attributes: vec!["data-guide".parse()?],
///     ..Default::default()
/// };
/// # Ok::<(), linkshift::LinkAttributeError>(())
/// ```
#[derive(Clone, Debug, Eq, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct LinkAttribute(String);

/// Why a text cannot be a [`LinkAttribute`].
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkAttributeError {
    /// It is empty, or has a character that ends a name.
    #[error("it is not the name of an attribute; give one name, such as data-guide")]
    NotAName,
    /// HTML or SVG gives the attribute a meaning that is no URL.
    #[error("HTML or SVG gives this attribute another meaning, so it cannot hold a link")]
    Reserved,
}

impl FromStr for LinkAttribute {
    type Err = LinkAttributeError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_in_name = |it: char| it.is_ascii_graphic() && !"\"'<>/=,".contains(it);
        if name.is_empty() || !name.chars().all(is_in_name) {
            return Err(LinkAttributeError::NotAName);
        }
        if RESERVED.split(' ').any(|reserved| reserved.eq_ignore_ascii_case(name)) {
            return Err(LinkAttributeError::Reserved);
        }
        Ok(Self(name.to_ascii_lowercase()))
    }
}

impl TryFrom<String> for LinkAttribute {
    type Error = LinkAttributeError;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl fmt::Display for LinkAttribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl LinkAttribute {
    /// A copy of the list that lasts, so that no reader has to borrow it. Equal lists share one.
    pub(crate) fn intern(list: &[Self]) -> &'static [Self] {
        static LISTS: Mutex<Vec<&[LinkAttribute]>> = Mutex::new(Vec::new());
        let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lists.iter().find(|known| **known == list) {
            return known;
        }
        let copy = list.to_vec().leak();
        lists.push(copy);
        copy
    }

    pub(super) fn is(&self, name: &[u8]) -> bool {
        self.0.as_bytes().eq_ignore_ascii_case(name)
    }
}
