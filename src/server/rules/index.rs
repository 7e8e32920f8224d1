//! Finding the few rules that can match a URL.
//!
//! A literal source is found by its whole path, and the rest in a trie of segments. Nodes are named
//! by hashes, so the index holds no text. A collision only adds a candidate, which the rule itself
//! then turns down.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashMap;

use super::dialect::Dialect;
use super::pattern::{Pattern, Tail, Undecided, segments, split_segment};
use super::rule::{Rule, Subject};

type NodeId = u64;

const ROOT: NodeId = 0;
const WHOLE_PATHS: NodeId = 1;
const NO_RULE: u32 = u32::MAX;
/// A splat's prefix is indexed by at most this many bytes, so that the lengths fit in a mask.
const PREFIX_BYTES: usize = 63;

#[derive(Hash)]
enum Edge<'a> {
    Literal(&'a [u8]),
    Placeholder,
    Prefix(&'a [u8]),
    /// One parameter of a query that also has placeholders.
    Parameter(&'a str, Option<&'a str>),
    /// The sum of the hashes of a query's parameters, whose order is free.
    Query(u64),
}

#[derive(Clone, Copy)]
struct Node {
    /// The first of the rules that end here.
    first: u32,
    /// Bit `n` is set if an [`Edge::Prefix`] of `n` bytes leaves here.
    prefix_lengths: u64,
    has_placeholder: bool,
    has_parameters: bool,
}

const LEAF: Node =
    Node { first: NO_RULE, prefix_lengths: 0, has_placeholder: false, has_parameters: false };

#[derive(Default)]
pub(super) struct Index {
    hasher: RandomState,
    nodes: HashMap<NodeId, Node>,
    /// For each rule, the next that ends at the same node.
    next: Vec<u32>,
}

impl Index {
    pub fn new(rules: &[Rule], dialect: Dialect, wanted: impl Fn(&Rule) -> bool) -> Self {
        let mut index = Self::default();
        let count = rules.iter().filter(|rule| wanted(rule)).count();
        if count > 0 {
            index.next = vec![NO_RULE; rules.len()];
            index.nodes.reserve(count);
            for (number, rule) in rules.iter().enumerate().rev().filter(|(_, rule)| wanted(rule)) {
                index.prepend(number, rule, dialect);
            }
        }
        index
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    fn prepend(&mut self, number: usize, rule: &Rule, dialect: Dialect) {
        let mut key = self.source_key(&rule.source, dialect);
        let parameters = rule.parameters();
        if let Some(chosen) = parameters.iter().max_by_key(|one| one.literal().is_some()) {
            self.node(key).has_parameters = true;
            let edge = match parameters.iter().all(|one| one.literal().is_some()) {
                true => self.query(parameters.iter().map(|one| (&one.name, &one.value))),
                false => Edge::Parameter(&chosen.name, chosen.literal()),
            };
            key = self.child(key, edge);
        }
        self.next[number] = std::mem::replace(&mut self.node(key).first, number as u32);
    }

    /// Adds the way to the node for `source`.
    fn source_key(&mut self, source: &Pattern, dialect: Dialect) -> NodeId {
        if source.is_literal() {
            return self.whole(&source.head, dialect);
        }
        let mut key = ROOT;
        for segment in segments(&source.head) {
            let is_placeholder = dialect.placeholder(segment).is_some();
            self.node(key).has_placeholder |= is_placeholder;
            key = match is_placeholder {
                true => self.child(key, Edge::Placeholder),
                false => self.literal(key, segment, dialect),
            };
        }
        let prefix = match &source.tail {
            Tail::Nothing => None,
            Tail::Splat { prefix, .. } => {
                Some(&prefix.as_bytes()[..prefix.len().min(PREFIX_BYTES)])
            }
            Tail::Expression(_) => Some(&[][..]),
        };
        if let Some(prefix) = prefix {
            self.node(key).prefix_lengths |= 1 << prefix.len();
            key = self.child(key, Edge::Prefix(prefix));
        }
        key
    }

    fn node(&mut self, key: NodeId) -> &mut Node {
        self.nodes.entry(key).or_insert(LEAF)
    }

    fn child(&self, parent: NodeId, edge: Edge<'_>) -> NodeId {
        self.hasher.hash_one((parent, edge))
    }

    fn query(&self, pairs: impl Iterator<Item = (impl Hash, impl Hash)>) -> Edge<'static> {
        Edge::Query(pairs.map(|pair| self.hasher.hash_one(pair)).fold(0, u64::wrapping_add))
    }

    fn whole(&self, path: &str, dialect: Dialect) -> NodeId {
        self.literal(WHOLE_PATHS, path.strip_suffix('/').unwrap_or(path), dialect)
    }

    fn literal(&self, parent: NodeId, segment: &str, dialect: Dialect) -> NodeId {
        match dialect.ignores_case() {
            true => self.child(parent, Edge::Literal(segment.to_ascii_lowercase().as_bytes())),
            false => self.child(parent, Edge::Literal(segment.as_bytes())),
        }
    }

    /// The lowest rule number that `accepts` takes, of the rules that can match `subject`. Each
    /// node and rule that is looked at takes one from `budget`.
    pub fn first(
        &self,
        subject: &Subject<'_>,
        dialect: Dialect,
        budget: &mut usize,
        accepts: impl FnMut(usize) -> Result<bool, Undecided>,
    ) -> Result<Option<usize>, Undecided> {
        let mut search = Search { index: self, subject, budget, accepts, best: NO_RULE };
        search.try_rules_at(self.whole(subject.path, dialect))?;
        let mut forks = Vec::new();
        let mut place = Some((ROOT, subject.path));
        while let Some((key, rest)) = place.take().or_else(|| forks.pop()) {
            let Some(node) = self.nodes.get(&key) else { continue };
            search.spend()?;
            if rest.is_empty() || rest == "/" {
                search.try_rules_at(key)?;
            }
            let mut lengths = node.prefix_lengths;
            while lengths != 0 {
                let after_slash = rest.as_bytes().get(1..).unwrap_or_default();
                let Some(prefix) = after_slash.get(..lengths.trailing_zeros() as usize) else {
                    break;
                };
                search.try_rules_at(self.child(key, Edge::Prefix(prefix)))?;
                lengths &= lengths - 1;
            }
            if let Some((segment, after)) = split_segment(rest) {
                place = Some((self.literal(key, segment, dialect), after));
                if node.has_placeholder {
                    forks.push((self.child(key, Edge::Placeholder), after));
                }
            }
        }
        Ok((search.best != NO_RULE).then_some(search.best as usize))
    }
}

struct Search<'a, F> {
    index: &'a Index,
    subject: &'a Subject<'a>,
    budget: &'a mut usize,
    accepts: F,
    best: u32,
}

impl<F: FnMut(usize) -> Result<bool, Undecided>> Search<'_, F> {
    fn spend(&mut self) -> Result<(), Undecided> {
        *self.budget = self.budget.checked_sub(1).ok_or(Undecided)?;
        Ok(())
    }

    fn try_rules_at(&mut self, key: NodeId) -> Result<(), Undecided> {
        let index = self.index;
        let Some(node) = index.nodes.get(&key) else { return Ok(()) };
        let mut number = node.first;
        while number < self.best && !(self.accepts)(number as usize)? {
            self.spend()?;
            number = index.next[number as usize];
        }
        self.best = self.best.min(number);
        if node.has_parameters {
            self.try_rules_at(index.child(key, index.query(self.subject.parameters())))?;
            for (name, value) in self.subject.parameters() {
                self.spend()?;
                self.try_rules_at(index.child(key, Edge::Parameter(&name, None)))?;
                self.try_rules_at(index.child(key, Edge::Parameter(&name, Some(&value))))?;
            }
        }
        Ok(())
    }
}
