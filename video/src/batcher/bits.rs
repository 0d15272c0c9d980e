//! Reads the fields of a NAL unit of H.264 or H.265.

use std::num::NonZeroUsize;

use h264_reader::rbsp::{BitRead, BitReader, ByteReader};

pub(super) struct Bits<'a>(BitReader<ByteReader<&'a [u8]>>);

impl<'a> Bits<'a> {
    pub(super) fn after_header(unit: &'a [u8], length: usize) -> Option<Self> {
        Some(Self(BitReader::new(ByteReader::skipping_bytes(unit, NonZeroUsize::new(length)?))))
    }

    pub(super) fn flag(&mut self) -> Option<bool> {
        self.0.read_bit("").ok()
    }

    pub(super) fn fixed(&mut self, width: u32) -> Option<u32> {
        self.0.read_var(width, "").ok()
    }

    pub(super) fn golomb(&mut self) -> Option<u32> {
        self.0.read_ue("").ok()
    }

    pub(super) fn signed_golomb(&mut self) -> Option<i32> {
        self.0.read_se("").ok()
    }

    pub(super) fn skip(&mut self, width: u32) -> Option<()> {
        self.0.skip(width, "").ok()
    }

    /// Signed and unsigned codes are of one length.
    pub(super) fn skip_golombs(&mut self, count: u32) -> Option<()> {
        (0..count).try_for_each(|_| self.golomb().map(drop))
    }
}
