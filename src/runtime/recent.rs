//! A bounded cache of what is costly to make.

use crate::sync::Mutex;
use crate::types::Result;

/// The most recently used entry is first, so a program that repeats itself finds its own at once.
pub(crate) struct Recent<K, V> {
    entries: Mutex<Vec<(K, V)>>,
    most: usize,
}

impl<K: PartialEq, V: Clone> Recent<K, V> {
    pub(crate) const fn new(most: usize) -> Self {
        Self { entries: Mutex::new(Vec::new()), most }
    }

    #[inline]
    pub(crate) fn get(&self, key: &K) -> Option<V> {
        let mut entries = self.entries.lock();
        let index = entries.iter().position(|(known, _)| known == key)?;
        if index > 0 {
            entries[..=index].rotate_right(1);
        }
        Some(entries[0].1.clone())
    }

    pub(crate) fn insert(&self, key: K, value: V) {
        let mut entries = self.entries.lock();
        let old =
            entries.iter().position(|(known, _)| *known == key).or((entries.len() == self.most).then(|| self.most - 1));
        let old = old.map(|index| entries.remove(index));
        entries.insert(0, (key, value));
        drop((entries, old));
    }

    /// `make` runs with no lock held, so two threads may both make one.
    #[inline]
    pub(crate) fn get_or_make(&self, key: K, make: impl FnOnce(&K) -> Result<V>) -> Result<V> {
        self.get(&key).map_or_else(|| make(&key).inspect(|value| self.insert(key, value.clone())), Ok)
    }
}
