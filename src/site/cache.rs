//! Maps of bounded size from a [`CacheKey`] to what was worked out for it.

use hashbrown::HashTable;

use super::cache_key::CacheKey;

/// A map from [`CacheKey`]s that forgets everything when it is full, which bounds its memory.
pub(crate) struct BoundedCache<V> {
    entries: HashTable<(u64, V)>,
    capacity: usize,
}

impl<V> BoundedCache<V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: HashTable::new(), capacity }
    }

    #[inline]
    pub fn get(&self, CacheKey(hash): CacheKey) -> Option<&V> {
        self.entries.find(hash, |&(other, _)| other == hash).map(|(_, value)| value)
    }

    pub fn insert(&mut self, CacheKey(hash): CacheKey, value: V) {
        if self.entries.len() == self.capacity {
            self.entries.clear();
        }
        let entry = self.entries.entry(hash, |&(other, _)| other == hash, |&(other, _)| other);
        entry.insert((hash, value));
    }
}

/// A map in which each key has one slot, and takes it from whichever was there, so that a look-up
/// is one read.
pub(crate) struct DirectMappedCache<V>(Box<[(CacheKey, V)]>);

impl<V: Copy + Default> DirectMappedCache<V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(vec![Default::default(); capacity.next_power_of_two()].into())
    }

    /// What stands in the key's slot, which may be another key.
    #[inline(always)]
    pub fn slot(&mut self, key: CacheKey) -> &mut (CacheKey, V) {
        &mut self.0[key.0 as usize & (self.0.len() - 1)]
    }
}
