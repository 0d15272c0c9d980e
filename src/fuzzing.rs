//! The parsers that `scripts/fuzz` drives. Each has seeds in the folder of its name in `tests/fuzz`.

use crate::kernel::fuzzing as kernel;
use crate::runtime::{Descriptor, Subject};
use crate::types::digest;

/// Panics if the parser does, or if its result cannot be right.
pub type Check = fn(&[u8]);

pub const PARSERS: [(&str, Check); 7] = [
    ("cache", kernel::cache),
    ("descriptor", descriptor),
    ("formula", crate::compute::fuzz),
    ("image", kernel::image),
    ("signature", kernel::signature),
    ("source", kernel::source),
    ("symbol", kernel::symbol),
];

/// The input gets its checksum, which would otherwise stop nearly every one.
fn descriptor(body: &[u8]) {
    let sealed = [body, &digest([body])[..8]].concat();
    for subject in [Subject::Buffer, Subject::PoolBuffer, Subject::Event] {
        for bytes in [body, &sealed] {
            assert!(Descriptor::parse(bytes, subject).ok().is_none_or(|parsed| parsed.to_bytes() == *bytes));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::TestRunner;

    use super::*;
    use crate::seeded;

    /// Overwrites a byte, cuts a piece out, or puts in a piece from elsewhere.
    fn mutate(bytes: &mut Vec<u8>, (how, at, from, byte): (u8, Index, Index, u8)) {
        let (at, from) = (at.index(bytes.len() + 1), from.index(bytes.len() + 1));
        let piece = |start: usize| start..bytes.len().min(start + usize::from(byte % 16));
        let (removed, added) = match how {
            0 => (at..bytes.len().min(at + 1), vec![byte]),
            1 => (piece(at), Vec::new()),
            _ => (at..at, bytes[piece(from)].to_vec()),
        };
        bytes.splice(removed, added);
    }

    #[test]
    fn every_parser_bears_mutations_of_its_seeds() {
        for (name, check) in PARSERS {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz").join(name);
            let mut seeds: Vec<_> =
                fs::read_dir(folder).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
            seeds.sort();
            seeds.iter().for_each(|seed| check(seed));
            let inputs = (select(seeds), vec((0..3u8, any::<Index>(), any::<Index>(), any::<u8>()), 1..5));
            let outcome = TestRunner::new(seeded()).run(&inputs, |(mut bytes, mutations)| {
                mutations.into_iter().for_each(|mutation| mutate(&mut bytes, mutation));
                check(&bytes);
                Ok(())
            });
            assert!(outcome.is_ok(), "{name}: {outcome:?}");
        }
    }
}
