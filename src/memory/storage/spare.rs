//! Blocks that were dropped a moment ago, kept for their stream's next allocation of the same size.
//!
//! The stream's order makes that safe, as it does in the driver's pool, and it saves both calls to the driver.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::driver::PoolBlock;
use crate::runtime::{StreamId, Timeline};
use crate::sync::Mutex;

const MOST_BLOCKS: usize = 32;
const MOST_BYTES: u64 = 64 << 20;

pub(in crate::memory) struct Spare {
    pub(in crate::memory) block: PoolBlock,
    pub(in crate::memory) timeline: Arc<Timeline>,
}

/// The oldest is first.
#[derive(Default)]
pub(in crate::memory) struct Spares(Mutex<VecDeque<Spare>>);

impl Spare {
    fn size(&self) -> u64 {
        self.block.region().size()
    }
}

impl Spares {
    pub(in crate::memory) fn is_worth_keeping(block: &PoolBlock) -> bool {
        // A model's batch of images is about this large, and a loop has two of them at a time.
        block.region().size() <= MOST_BYTES / 2
    }

    /// Returns those that had to make room.
    pub(in crate::memory) fn keep(&self, spare: Spare) -> Vec<Spare> {
        let (mut spares, mut ousted) = (self.0.lock(), Vec::new());
        spares.push_back(spare);
        while spares.len() > MOST_BLOCKS || spares.iter().map(Spare::size).sum::<u64>() > MOST_BYTES {
            ousted.extend(spares.pop_front());
        }
        ousted
    }

    pub(in crate::memory) fn take(&self, stream: StreamId, size: u64) -> Option<PoolBlock> {
        let mut spares = self.0.lock();
        let index = spares.iter().rposition(|spare| spare.timeline.id == stream && spare.size() == size)?;
        spares.remove(index).map(|spare| spare.block)
    }

    pub(in crate::memory) fn take_all(&self) -> VecDeque<Spare> {
        std::mem::take(&mut self.0.lock())
    }
}
