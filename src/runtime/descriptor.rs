//! The bytes that stand for a buffer or an event in another process. `docs/sharing.md` has the format.

use glib::Bytes;

use super::export::{ExportId, Import};
use crate::driver::{Device, IpcHandle};
use crate::types::{Result, bail, digest, ensure, error};

const MAGIC: &[u8; 8] = b"CudaGstD";
const VERSION: u32 = 2;
const SIZE: usize = 144;
const CHECKSUM_SIZE: usize = 8;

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
    version: u32,
    subject: Subject,
    gpu: [u8; 16],
    export_id: ExportId,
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
    pub(crate) fn new(subject: Subject, device: Device, handle: IpcHandle, export_id: ExportId) -> Result<Self> {
        Ok(Self { version: VERSION, subject, gpu: device.uuid()?, export_id, offset: 0, size: 0, flags: 0, handle })
    }

    pub(crate) fn to_bytes(&self) -> Bytes {
        let (version, subject, ExportId { process, number }) = (self.version, self.subject as u32, self.export_id);
        let mut bytes = [&MAGIC[..], &version.to_le_bytes(), &subject.to_le_bytes(), &self.gpu].concat();
        bytes.extend([process, number, self.offset, self.size, self.flags].map(u64::to_le_bytes).concat());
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
            (1..=VERSION).contains(&version),
            NOT_SUPPORTED,
            "the descriptor has version {version}, and this release reads up to version {VERSION}; update CudaGst"
        );
        ensure!(length == SIZE, INVALID_VALUE, "the descriptor is damaged: it has {length} bytes, not {SIZE}");
        let found = u32::from_le_bytes(fields.next()?);
        ensure!(found == subject as u32, INVALID_VALUE, "the descriptor is of {}", Subject::describe(found));
        Ok(Self {
            version,
            subject,
            gpu: fields.next()?,
            export_id: ExportId { process: fields.number()?, number: fields.number()? },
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
    pub(crate) fn own_export_id(&self) -> Option<ExportId> {
        self.export_id.is_own().then_some(self.export_id)
    }

    /// Keeps another process's export for as long as the result lasts. One of version 1 counts no references.
    pub(crate) fn import(&self) -> Result<Option<Import>> {
        (self.version > 1 && !self.export_id.is_own()).then(|| self.export_id.import()).transpose()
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
            version: VERSION,
            subject: Subject::Buffer,
            gpu: [7; 16],
            export_id: ExportId { process: 1, number: 2 },
            offset: 3,
            size: 4,
            flags: 1,
            handle,
        }
    }

    #[test]
    fn stored_descriptors_are_read() {
        let numbers = [1u64, 2, 3, 4, 1].map(u64::to_le_bytes).concat();
        for (version, checksum) in [(1u32, 0xD6D3_DDF1_E1A8_173Au64), (2, 0x90D7_1634_4431_94E6)] {
            let head = [&b"CudaGstD"[..], &version.to_le_bytes(), b"\x01\0\0\0", &[7; 16]].concat();
            let stored = [&head[..], &numbers, &[0xAB; 64], &checksum.to_be_bytes()].concat();
            let expected = Descriptor { version, ..example() };
            assert_eq!(Descriptor::parse(&stored, Subject::Buffer).unwrap(), expected);
            assert_eq!(expected.to_bytes(), stored[..]);
            assert_eq!(expected.import().is_ok(), version == 1);
        }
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
