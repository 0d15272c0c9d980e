//! A few words of pinned memory that the GPU may be writing while the host reads them.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::{Current, HostBlock, Region};
use crate::sync::Mutex;
use crate::types::{Result, error};

const WORDS: usize = 16;
const SIZE: u64 = 8 * WORDS as u64;
const BLOCK: u64 = 64 << 10;

/// Their blocks are never freed, since that would wait for every stream.
static SPARE: Mutex<Vec<Region>> = Mutex::new(Vec::new());

/// One that is dropped is never used again, since work may yet write to it.
pub(crate) struct PinnedWords(Region);

impl PinnedWords {
    pub(crate) const WORDS: usize = WORDS;

    /// The current context is a primary one, which outlasts the block.
    pub(crate) fn new(current: &Current, contents: [u64; WORDS]) -> Result<Self> {
        let mut region = SPARE.lock().pop();
        if region.is_none() {
            let block = std::mem::ManuallyDrop::new(HostBlock::new(current, BLOCK)?).region();
            let mut parts = (0..BLOCK).step_by(SIZE as usize).filter_map(|offset| block.part(offset, SIZE).ok());
            region = parts.next();
            SPARE.lock().extend(parts);
        }
        let pinned_words = Self(region.ok_or_else(|| error!(INTERNAL, "a block has no room for the words"))?);
        pinned_words.words().iter().zip(contents).for_each(|(word, value)| word.store(value, SeqCst));
        Ok(pinned_words)
    }

    fn words(&self) -> &[AtomicU64; WORDS] {
        // SAFETY: the memory is aligned, is never freed, and the host uses it only through these atomics.
        unsafe { &*(self.0.host as *const _) }
    }

    pub(crate) fn read(&self) -> [u64; WORDS] {
        self.words().each_ref().map(|word| word.load(SeqCst))
    }

    pub(crate) fn region(&self) -> Region {
        self.0
    }

    /// For one that no work uses any more.
    pub(crate) fn recycle(self) {
        SPARE.lock().push(self.0);
    }
}
