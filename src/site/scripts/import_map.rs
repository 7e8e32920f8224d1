//! A page's import map.
//!
//! <https://html.spec.whatwg.org/#resolve-a-module-specifier>

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;

use crate::extract::is_url_like;

/// `None` stands for an entry that browsers refuse.
type Specifiers = BTreeMap<String, Option<Url>>;

/// The keys that are URLs are resolved. The top-level imports are the scope with the empty name.
#[derive(Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct ImportMap {
    scopes: BTreeMap<String, Specifiers>,
}

/// What an import map makes of a specifier.
#[derive(Debug, PartialEq)]
pub(crate) enum Mapped {
    /// An entry names it. The entry's URL is a link of the page, and is checked there.
    Exactly,
    /// It starts with an entry's prefix, and so has this URL.
    ByPrefix(Url),
}

impl ImportMap {
    /// Merges the maps of a page whose base URL is `base`. Of two entries, the first counts.
    pub fn parse(maps: &[String], base: &Url) -> Self {
        let mut merged = Self::default();
        for map in maps.iter().filter_map(|json| serde_json::from_str::<Value>(json).ok()) {
            merged.add(String::new(), &map["imports"], base);
            for (scope, imports) in map["scopes"].as_object().into_iter().flatten() {
                if let Ok(scope) = base.join(scope) {
                    merged.add(scope.into(), imports, base);
                }
            }
        }
        merged
    }

    fn add(&mut self, scope: String, imports: &Value, base: &Url) {
        let specifiers = self.scopes.entry(scope).or_default();
        for (key, target) in imports.as_object().into_iter().flatten() {
            let key = as_url(key, base).map_or_else(|| key.clone(), String::from);
            specifiers.entry(key).or_insert_with(|| as_url(target.as_str()?, base));
        }
    }

    /// What becomes of `specifier` in a script whose base URL is `importer`, if an entry applies.
    pub fn resolve(&self, specifier: &str, importer: &Url) -> Option<Mapped> {
        let url = as_url(specifier, importer);
        let specifier = url.as_ref().map_or(specifier, Url::as_str);
        let scopes = prefixes(importer.as_str()).chain([""]);
        scopes.filter_map(|scope| self.scopes.get(scope)).find_map(|specifiers| {
            let (key, target) = prefixes(specifier).find_map(|it| specifiers.get_key_value(it))?;
            let rest = &specifier[key.len()..];
            let url = target.as_ref().and_then(|target| target.join(rest).ok());
            Some(match url {
                Some(url) if !rest.is_empty() => Mapped::ByPrefix(url),
                _ => Mapped::Exactly,
            })
        })
    }
}

fn as_url(specifier: &str, base: &Url) -> Option<Url> {
    is_url_like(specifier).then(|| base.join(specifier).ok())?
}

/// The text, and each start of it that ends in a slash, the longest first.
fn prefixes(text: &str) -> impl Iterator<Item = &str> {
    [text].into_iter().chain(text.rmatch_indices('/').map(|(at, _)| &text[..=at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_scope_and_the_longest_prefix_win() {
        let url = |path: &str| Url::parse("https://a.example/d/").unwrap().join(path).unwrap();
        let json = r#"{
            "imports": {"vue": "./vue.js", "lib/": "./lib/", "lib/x/": "/x/", "./a.js": "./a-1.js"},
            "scopes": {"old/": {"lib/": "./lib-1/"}}
        }"#;
        let map = ImportMap::parse(&[json.to_owned()], &url("index.html"));
        for (importer, specifier, expected) in [
            ("m.js", "vue", Some(Mapped::Exactly)),
            ("m.js", "vue/x.js", None),
            ("m.js", "lib/b.js", Some(Mapped::ByPrefix(url("lib/b.js")))),
            ("m.js", "lib/x/b.js", Some(Mapped::ByPrefix(url("/x/b.js")))),
            ("old/m.js", "lib/b.js", Some(Mapped::ByPrefix(url("lib-1/b.js")))),
            ("old/m.js", "../a.js", Some(Mapped::Exactly)),
            ("old/m.js", "./a.js", None),
        ] {
            assert_eq!(map.resolve(specifier, &url(importer)), expected, "{importer} {specifier}");
        }
    }
}
