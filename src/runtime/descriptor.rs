//! The bytes that stand for a buffer or an event in another process. `docs/sharing.md` has the format.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use glib::Bytes;

use crate::driver::{Device, IpcHandle};
use crate::types::{Result, bail, digest, ensure, error};

const MAGIC: &[u8; 8] = b"CudaGstD";
const VERSION: u32 = 1;
const SIZE: usize = 144;
const CHECKSUM_SIZE: usize = 8;

/// A process's ID would not do: each container counts its own.
static THIS_PROCESS: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(std::process::id()));

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Buffer = 1,
    PoolBuffer = 2,
    Event = 3,
}

impl Subject {
    fn describe(number: u32) -> &'static str {
        match number {
            1 => "a shareable buffer, for Buffer.new_from_ipc()",
            2 => "a pool's buffer, for MemoryPool.import_buffer()",
            3 => "an event, for Event.new_from_ipc()",
            _ => "something that this release does not know",
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Descriptor {
    subject: Subject,
    gpu: [u8; 16],
    process: u64,
    ticket: u64,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) flags: u64,
    pub(crate) handle: IpcHandle,
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn next<const N: usize>(&mut self) -> Result<[u8; N]> {
        let cut_short = || error!(INVALID_VALUE, "the descriptor is damaged: it is cut short");
        let (field, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*field)
    }

    fn number(&mut self) -> Result<u64> {
        self.next().map(u64::from_le_bytes)
    }
}

impl Descriptor {
    /// `keep` runs last, when nothing can fail any more, and gives the export's ticket.
    pub(crate) fn new(subject: Subject, device: Device, handle: IpcHandle, keep: impl FnOnce() -> u64) -> Result<Self> {
        let gpu = device.uuid()?;
        Ok(Self { subject, gpu, process: *THIS_PROCESS, ticket: keep(), offset: 0, size: 0, flags: 0, handle })
    }

    pub(crate) fn to_bytes(&self) -> Bytes {
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &(self.subject as u32).to_le_bytes(), &self.gpu].concat();
        bytes.extend([self.process, self.ticket, self.offset, self.size, self.flags].map(u64::to_le_bytes).concat());
        bytes.extend(self.handle.0);
        bytes.extend_from_slice(&digest([&bytes[..]])[..CHECKSUM_SIZE]);
        Bytes::from_owned(bytes)
    }

    pub(crate) fn parse(bytes: &[u8], subject: Subject) -> Result<Self> {
        let length = bytes.len();
        let Some(mut fields) = bytes.strip_prefix(MAGIC).map(Fields) else {
            bail!(INVALID_VALUE, "these {length} bytes are not a CudaGst descriptor; pass what the export returned")
        };
        let (body, checksum) = bytes.split_at(length - CHECKSUM_SIZE);
        ensure!(
            digest([body]).starts_with(checksum),
            INVALID_VALUE,
            "the descriptor is damaged: its {length} bytes do not match their checksum"
        );
        let version = u32::from_le_bytes(fields.next()?);
        ensure!(
            version == VERSION,
            NOT_SUPPORTED,
            "the descriptor has version {version}, and this release reads version {VERSION}; update CudaGst"
        );
        ensure!(length == SIZE, INVALID_VALUE, "the descriptor is damaged: it has {length} bytes, not {SIZE}");
        let found = u32::from_le_bytes(fields.next()?);
        ensure!(found == subject as u32, INVALID_VALUE, "the descriptor is of {}", Subject::describe(found));
        Ok(Self {
            subject,
            gpu: fields.next()?,
            process: fields.number()?,
            ticket: fields.number()?,
            offset: fields.number()?,
            size: fields.number()?,
            flags: fields.number()?,
            handle: IpcHandle(fields.next()?),
        })
    }

    /// The device that it was exported from.
    pub(crate) fn device(&self) -> Result<Device> {
        for ordinal in 0..Device::count()? {
            let device = Device::new(ordinal)?;
            if device.uuid()? == self.gpu {
                return Ok(device);
            }
        }
        bail!(
            INVALID_DEVICE,
            "the descriptor is foreign: its GPU, {:032x}, is in another machine, or CUDA_VISIBLE_DEVICES hides it",
            u128::from_be_bytes(self.gpu)
        )
    }

    /// The export's ticket, if this process made it.
    pub(crate) fn own_ticket(&self) -> Option<u64> {
        (self.process == *THIS_PROCESS).then_some(self.ticket)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn example() -> Descriptor {
        let handle = IpcHandle([0xAB; 64]);
        Descriptor {
            subject: Subject::Buffer,
            gpu: [7; 16],
            process: 1,
            ticket: 2,
            offset: 3,
            size: 4,
            flags: 1,
            handle,
        }
    }

    #[test]
    fn version_1_stays_as_it_is() {
        let numbers = [1u64, 2, 3, 4, 1].map(u64::to_le_bytes).concat();
        let checksum = 0xD6D3_DDF1_E1A8_173Au64.to_be_bytes();
        let stored = [b"CudaGstD\x01\0\0\0\x01\0\0\0", &[7; 16][..], &numbers, &[0xAB; 64], &checksum].concat();
        assert_eq!(Descriptor::parse(&stored, Subject::Buffer).unwrap(), example());
        assert_eq!(example().to_bytes(), stored[..]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_change_is_refused(index in 0..SIZE, change in 1..=255u8, extra in vec(any::<u8>(), 1..20)) {
            let whole = example().to_bytes().to_vec();
            let mut changed = whole.clone();
            changed[index] ^= change;
            for damaged in [&changed, &whole[..index], &[&whole[..], &extra].concat()] {
                prop_assert!(Descriptor::parse(damaged, Subject::Buffer).is_err());
            }
        }

        #[test]
        fn only_the_right_length_is_read_whatever_the_checksum(length in 8..200usize) {
            let mut body = example().to_bytes().to_vec();
            body.resize(length, 0);
            body.extend_from_slice(&digest([&body[..]])[..CHECKSUM_SIZE]);
            prop_assert_eq!(Descriptor::parse(&body, Subject::Buffer).is_ok(), body.len() == SIZE);
        }
    }
}
