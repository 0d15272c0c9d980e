//! How much of other libraries' memory a stream's launches have kept since the last collection.

use std::ops::Range;

use crate::driver;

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
    fn count(&mut self, context: &'static driver::Context, used: Range<u64>) {
        if !self.ranges.iter().any(|range| range.start <= used.start && used.end <= range.end) {
            let first = context.enter().and_then(|current| current.allocation_around(used.start));
            // Virtual memory has many mappings.
            let range = first.map(|first| first.start..first.end.max(used.end));
            self.bytes += range.as_ref().map_or(MOST_BYTES, |range| (range.end - range.start).min(MOST_BYTES));
            self.ranges.extend(range);
        }
    }

    /// Returns whether it is time to collect, and if so starts again.
    #[inline]
    pub(super) fn count_launch(
        &mut self,
        context: &'static driver::Context,
        used: impl Iterator<Item = Range<u64>>,
    ) -> bool {
        used.for_each(|range| self.count(context, range));
        self.launches += 1;
        let is_due = self.launches >= MOST_LAUNCHES || self.bytes >= MOST_BYTES;
        if is_due {
            self.ranges.clear();
            (self.bytes, self.launches) = (0, 0);
        }
        is_due
    }
}
