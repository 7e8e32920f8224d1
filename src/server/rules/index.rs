//! Finding the few rules that can match a URL.
//!
//! This is a trie of path segments whose nodes are named by hashes, so it holds no text. A
//! collision only adds a candidate, which the rule itself then turns down.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashMap;

use super::dialect::Dialect;
use super::pattern::{Tail, segments, split_segment};
use super::rule::{Rule, Subject};

type Key = u64;

const ROOT: Key = 0;
const NO_RULE: u32 = u32::MAX;
/// A splat's prefix is indexed by at most this many bytes, so that the lengths fit in a mask.
const PREFIX_BYTES: usize = 31;

#[derive(Hash)]
enum Edge<'a> {
    Literal(&'a [u8]),
    Placeholder,
    Prefix(&'a [u8]),
    Parameter(&'a str, Option<&'a str>),
}

#[derive(Clone, Copy)]
struct Node {
    /// The first of the rules that end here.
    first: u32,
    /// Bit `n` is set if an [`Edge::Prefix`] of `n` bytes leaves here.
    prefix_lengths: u32,
    has_placeholder: bool,
    has_parameters: bool,
}

const LEAF: Node =
    Node { first: NO_RULE, prefix_lengths: 0, has_placeholder: false, has_parameters: false };

#[derive(Default)]
pub(super) struct Index {
    hasher: RandomState,
    nodes: HashMap<Key, Node>,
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
        let mut key = ROOT;
        for segment in segments(&rule.source.head) {
            let is_placeholder = dialect.placeholder(segment).is_some();
            self.node(key).has_placeholder |= is_placeholder;
            key = match is_placeholder {
                true => self.child(key, Edge::Placeholder),
                false => self.literal(key, segment, dialect),
            };
        }
        let prefix = match &rule.source.tail {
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
        if let Some(parameter) = rule.parameters().iter().max_by_key(|one| one.literal().is_some())
        {
            self.node(key).has_parameters = true;
            key = self.child(key, Edge::Parameter(&parameter.name, parameter.literal()));
        }
        self.next[number] = std::mem::replace(&mut self.node(key).first, number as u32);
    }

    fn node(&mut self, key: Key) -> &mut Node {
        self.nodes.entry(key).or_insert(LEAF)
    }

    fn child(&self, parent: Key, edge: Edge<'_>) -> Key {
        self.hasher.hash_one((parent, edge))
    }

    fn literal(&self, parent: Key, segment: &str, dialect: Dialect) -> Key {
        match dialect.ignores_case() {
            true => self.child(parent, Edge::Literal(segment.to_ascii_lowercase().as_bytes())),
            false => self.child(parent, Edge::Literal(segment.as_bytes())),
        }
    }

    /// Whether some source spells out `directory` and goes on below it, or may do so.
    pub fn reaches_below(&self, directory: &str, dialect: Dialect) -> bool {
        let mut key = ROOT;
        for segment in segments(directory) {
            match self.nodes.get(&key) {
                Some(node) if node.has_placeholder => return true,
                Some(_) => key = self.literal(key, segment, dialect),
                None => return false,
            }
        }
        self.nodes.contains_key(&key)
    }

    /// The lowest rule number that `accepts` takes, of the rules that can match `subject`.
    pub fn first(
        &self,
        subject: &Subject<'_>,
        dialect: Dialect,
        mut accepts: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let mut best = NO_RULE;
        let mut try_chain = |mut number: u32| {
            while number < best && !accepts(number as usize) {
                number = self.next[number as usize];
            }
            best = best.min(number);
        };
        let mut try_node = |key: Key, node: &Node| {
            try_chain(node.first);
            for (name, value) in subject.parameters().filter(|_| node.has_parameters) {
                for value in [None, Some(&*value)] {
                    let child = self.nodes.get(&self.child(key, Edge::Parameter(&name, value)));
                    try_chain(child.map_or(NO_RULE, |child| child.first));
                }
            }
        };
        let mut forks = Vec::new();
        let mut place = Some((ROOT, subject.path));
        while let Some((key, rest)) = place.take().or_else(|| forks.pop()) {
            let Some(node) = self.nodes.get(&key) else { continue };
            if rest.is_empty() || rest == "/" {
                try_node(key, node);
            }
            let mut lengths = node.prefix_lengths;
            while lengths != 0 {
                let length = lengths.trailing_zeros() as usize;
                lengths &= lengths - 1;
                let after_slash = rest.as_bytes().get(1..).unwrap_or_default();
                let Some(prefix) = after_slash.get(..length) else { break };
                let key = self.child(key, Edge::Prefix(prefix));
                if let Some(node) = self.nodes.get(&key) {
                    try_node(key, node);
                }
            }
            if let Some((segment, after)) = split_segment(rest) {
                place = Some((self.literal(key, segment, dialect), after));
                if node.has_placeholder {
                    forks.push((self.child(key, Edge::Placeholder), after));
                }
            }
        }
        (best != NO_RULE).then_some(best as usize)
    }
}
