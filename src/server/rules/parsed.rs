//! What is read from one file of rules.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use super::dialect::Dialect;
use super::rule::{Placeholder, Rule, placeholders};
use super::settings::Settings;
use crate::extract::{Document, Holder, Link, Malformed, Purpose, Span, Syntax};

/// No host takes a longer source or target. The limit bounds the work that one rule can cause.
pub(super) const LONGEST_FIELD: usize = 4096;
/// Each placeholder is looked for in the source, so their number multiplies that work.
const MOST_PLACEHOLDERS: usize = 64;

pub(super) struct ParsedRules<'a> {
    pub dialect: Dialect,
    pub rules: Vec<Rule>,
    /// Where each rule's target is written.
    pub offsets: Vec<u32>,
    pub document: Document<'a>,
    pub settings: Settings,
    /// The names of the directives and keys that were passed over.
    pub unread: BTreeSet<String>,
    /// The first fault for which the host refuses to deploy the site.
    pub refusal: Option<Malformed>,
}

/// A target as it stands in a file.
pub(super) struct RawTarget<'a> {
    pub text: Cow<'a, str>,
    pub span: Span,
    /// How the target is escaped, or `None` if it is implied and not written.
    pub syntax: Option<Syntax>,
    pub holder: &'static Holder,
}

impl RawTarget<'_> {
    /// Stands in for the target of a rule at `offset` that needs none.
    pub fn none(offset: usize, holder: &'static Holder) -> Self {
        Self { text: "".into(), span: Span::new(offset..offset), syntax: None, holder }
    }
}

impl<'a> ParsedRules<'a> {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            rules: Vec::new(),
            offsets: Vec::new(),
            document: Document::default(),
            settings: Settings::default(),
            unread: BTreeSet::new(),
            refusal: None,
        }
    }

    /// Adds a rule, which is given its target here.
    pub fn add(&mut self, mut rule: Rule, target: RawTarget<'a>) {
        let RawTarget { text, span, syntax, holder } = target;
        let dialect = self.dialect;
        if text.len() > LONGEST_FIELD {
            return self.drop_rule(span.start as usize, "its target is longer than 4,096 bytes");
        } else if text.len() > MOST_PLACEHOLDERS
            && placeholders(&text, dialect).nth(MOST_PLACEHOLDERS).is_some()
        {
            return self.drop_rule(span.start as usize, "its target has more than 64 placeholders");
        }
        let is_filled = |(range, placeholder): (Range<usize>, _)| match placeholder {
            Placeholder::Numbered(_) => true,
            Placeholder::Named(name) => match dialect {
                Dialect::Gitlab => true,
                Dialect::Vercel if text[..range.start].ends_with('/') => true,
                _ => rule.binds(name, dialect),
            },
        };
        let has_fixed_target = !placeholders(&text, dialect).any(is_filled);
        rule.has_fixed_target = has_fixed_target;
        rule.target = text.as_ref().into();
        if rule.is_conditional {
            let cause = "this rule depends on the visitor, so it cannot be judged offline";
            self.warn(span.start as usize, cause);
        }
        if let Some(syntax) = syntax
            && has_fixed_target
            && !dialect.runs_programs_at(&text)
        {
            let purpose = Purpose::RuleTarget;
            self.document.links.push(Link {
                needs_cors: false,
                text,
                span,
                purpose,
                base: None,
                holder,
                syntax,
            });
        }
        self.rules.push(rule);
        self.offsets.push(span.start);
    }

    pub fn warn(&mut self, offset: usize, cause: impl Into<String>) {
        self.document.malformed.push(Malformed { offset: offset as u32, cause: cause.into() });
    }

    /// Notes a rule that the host does not take.
    pub fn drop_rule(&mut self, offset: usize, cause: &str) {
        self.warn(offset, format!("this rule has no effect: {cause}"));
    }
}

/// Where `part`, a slice of `text`, starts.
pub(super) fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}
