//! For each range of an allocation, the last call of one stream that read it and the last that wrote it.

use std::collections::BTreeMap;
use std::ops::Range;

/// Disjoint ranges by their start, each with its end and its count.
#[derive(Default)]
struct Counts {
    /// For all of the allocation. It is kept apart, so that the usual access allocates nothing.
    whole: u64,
    parts: BTreeMap<u64, (u64, u64)>,
}

impl Counts {
    /// Makes sure that no part spans `at`.
    fn split(&mut self, at: u64) {
        if let Some((_, part)) = self.parts.range_mut(..at).next_back().filter(|(_, (end, _))| *end > at) {
            let rest = (std::mem::replace(&mut part.0, at), part.1);
            self.parts.insert(at, rest);
        }
    }

    fn raise(&mut self, range: Option<Range<u64>>, count: u64) {
        let Some(range) = range else { return self.whole = self.whole.max(count) };
        match self.parts.get_mut(&range.start) {
            _ if range.is_empty() => return,
            Some((end, known)) if *end == range.end => return *known = count.max(*known),
            _ => {}
        }
        self.split(range.start);
        self.split(range.end);
        self.parts.extract_if(range.clone(), |_, (_, known)| *known <= count).for_each(drop);
        // What is left there is newer, so only the gaps are filled.
        let mut start = range.start;
        while start < range.end {
            let newer = self.parts.range(start..range.end).next().map(|(start, (end, _))| (*start, *end));
            let (gap_end, next) = newer.unwrap_or((range.end, range.end));
            if start < gap_end {
                self.parts.insert(start, (gap_end, count));
            }
            start = next;
        }
    }

    fn latest(&self, range: &Range<u64>) -> u64 {
        let overlapping = self.parts.range(..range.end).rev().take_while(|(_, (end, _))| *end > range.start);
        overlapping.map(|(_, (_, count))| *count).fold(self.whole, u64::max)
    }
}

/// A range of `None` is the whole allocation. A count of 0 is no call.
#[derive(Default)]
pub(crate) struct Footprint {
    /// Of reads, and of writes.
    counts: [Counts; 2],
    latest: [u64; 2],
}

impl Footprint {
    pub(crate) fn note(&mut self, range: Option<Range<u64>>, writes: bool, count: u64) {
        let kind = usize::from(writes);
        self.counts[kind].raise(range, count);
        self.latest[kind] = self.latest[kind].max(count);
    }

    /// The last call that an access must come after: a write, or for a write a read too.
    pub(crate) fn conflict(&self, range: &Option<Range<u64>>, writes: bool) -> u64 {
        let latest = |kind: usize| match range {
            None => self.latest[kind],
            Some(range) if range.is_empty() => 0,
            Some(range) => self.counts[kind].latest(range),
        };
        latest(1).max(if writes { latest(0) } else { 0 })
    }

    /// Each range that was noted, and whether it is written.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = (Option<Range<u64>>, bool)> {
        self.counts.iter().zip([false, true]).flat_map(|(counts, writes)| {
            let parts = counts.parts.iter().map(|(start, (end, _))| Some(*start..*end));
            (counts.whole > 0).then_some(None).into_iter().chain(parts).map(move |range| (range, writes))
        })
    }

    /// The number of parts, which `forget_through` takes time in proportion to.
    pub(super) fn len(&self) -> usize {
        self.counts.iter().map(|counts| counts.parts.len()).sum()
    }

    pub(super) fn forget_through(&mut self, done: u64) {
        self.counts.iter_mut().for_each(|counts| counts.parts.retain(|_, (_, count)| *count > done));
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    const SIZE: u64 = 12;

    fn range() -> impl Strategy<Value = Option<Range<u64>>> {
        prop::option::weighted(0.85, (0..SIZE, 1..SIZE).prop_map(|(start, size)| start..SIZE.min(start + size)))
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn agrees_with_a_count_for_each_byte(steps in vec((range(), any::<bool>(), 1..30u64, range()), 1..20)) {
            let (mut footprint, mut bytes) = (Footprint::default(), [[0; 2]; SIZE as usize]);
            for (range, writes, count, asked) in steps {
                footprint.note(range.clone(), writes, count);
                for byte in range.unwrap_or(0..SIZE) {
                    let known = &mut bytes[byte as usize][usize::from(writes)];
                    *known = count.max(*known);
                }
                let latest = |kind: usize| asked.clone().unwrap_or(0..SIZE).map(|byte| bytes[byte as usize][kind]).max();
                prop_assert_eq!(Some(footprint.conflict(&asked, false)), latest(1));
                prop_assert_eq!(Some(footprint.conflict(&asked, true)), latest(0).max(latest(1)));
            }
        }
    }

    #[test]
    fn a_range_replaces_the_older_ones_within_it() {
        let mut footprint = Footprint::default();
        (0..100).for_each(|index| footprint.note(Some(index..index + 1), true, index + 1));
        footprint.note(Some(1..100), true, 101);
        assert_eq!(Vec::from_iter(footprint.ranges()), [(Some(0..1), true), (Some(1..100), true)]);
        footprint.forget_through(100);
        assert_eq!((footprint.len(), footprint.conflict(&Some(5..5), true)), (1, 0));
    }
}
