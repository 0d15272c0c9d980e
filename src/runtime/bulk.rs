//! How much of other libraries' memory a stream's launches have kept since the last sweep.

use std::ops::Range;

use super::Home;

const MOST_BYTES: u64 = 64 << 20;
const MOST_LAUNCHES: u32 = 32;

#[derive(Default)]
pub(super) struct Bulk {
    /// The driver's allocations. A small view can keep all of a large one.
    ranges: Vec<Range<u64>>,
    bytes: u64,
    launches: u32,
}

impl Bulk {
    #[inline]
    pub(super) fn count(&mut self, home: &Home, used: Range<u64>) {
        if !self.ranges.iter().any(|range| range.start <= used.start && used.end <= range.end) {
            let first = home.driver.enter().and_then(|current| current.allocation_around(used.start));
            // Virtual memory has many mappings.
            let range = first.map(|first| first.start..first.end.max(used.end));
            self.bytes += range.as_ref().map_or(MOST_BYTES, |range| (range.end - range.start).min(MOST_BYTES));
            self.ranges.extend(range);
        }
    }

    /// Returns whether it is time to sweep, and if so starts again.
    #[inline]
    pub(super) fn end_launch(&mut self) -> bool {
        self.launches += 1;
        let is_due = self.launches >= MOST_LAUNCHES || self.bytes >= MOST_BYTES;
        if is_due {
            self.ranges.clear();
            (self.bytes, self.launches) = (0, 0);
        }
        is_due
    }
}
