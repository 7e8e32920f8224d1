//! The entities that an XML file declares in its doctype.

use std::cell::Cell;

use foldhash::HashMap;

use crate::limits::{ENTITY_BYTES, ENTITY_DEPTH};

/// What a declaration or a reference costs beyond its text, so that empty entities are not free.
const OVERHEAD: usize = 32;

#[derive(Default)]
pub(super) struct Entities {
    values: HashMap<String, String>,
    depth: Cell<usize>,
    spent: Cell<usize>,
}

impl Entities {
    /// Reads the internal general entities. Browsers fetch no external ones.
    pub fn declared_in(doctype: &str) -> Self {
        let mut entities = Self::default();
        let mut rest = doctype;
        while let Some((_, markup)) = rest.split_once("<!")
            && !entities.is_over_limit()
        {
            rest = markup;
            if let Some(comment) = markup.strip_prefix("--") {
                rest = comment.split_once("-->").map_or("", |(_, after)| after);
            } else if let Some((name, value, after)) = declaration(markup) {
                entities.values.entry(name.to_owned()).or_insert_with(|| value.to_owned());
                *entities.spent.get_mut() += value.len() + OVERHEAD;
                rest = after;
            }
        }
        entities
    }

    /// The text of a declared entity, which is empty once the limit is passed. `unescape` reads the
    /// references in its value, and may come back here for them.
    pub fn expand(&self, name: &str, unescape: impl FnOnce(&str) -> String) -> Option<String> {
        let value = self.values.get(name)?;
        let cost = if self.depth.get() < ENTITY_DEPTH { value.len() } else { ENTITY_BYTES };
        self.spent.set(self.spent.get().saturating_add(cost + OVERHEAD));
        if self.is_over_limit() {
            return Some(String::new());
        }
        self.depth.update(|depth| depth + 1);
        let text = unescape(value);
        self.depth.update(|depth| depth - 1);
        Some(text)
    }

    pub fn holds_markup(&self, name: &str) -> bool {
        self.values.get(name).is_some_and(|value| value.contains('<'))
    }

    pub fn is_over_limit(&self) -> bool {
        self.spent.get() > ENTITY_BYTES
    }
}

/// The name, the value and what follows, if the text begins with `ENTITY name "value"`.
fn declaration(text: &str) -> Option<(&str, &str, &str)> {
    let text = text.strip_prefix("ENTITY")?.trim_ascii_start();
    let (name, rest) = text.split_at(text.find([' ', '\t', '\n', '\r', '<'])?);
    let rest = rest.trim_ascii_start();
    let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let (value, after) = rest[1..].split_once(quote)?;
    Some((name, value, after))
}
