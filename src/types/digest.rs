//! The one hash, for what is stored or sent.

use glib::{Checksum, ChecksumType};

/// Each part is hashed with its length, so that no two lists of parts run together.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let Some(mut checksum) = Checksum::new(ChecksumType::Sha256) else { unreachable!("GLib has SHA-256") };
    for part in parts {
        checksum.update(&(part.len() as u64).to_le_bytes());
        checksum.update(part);
    }
    checksum.digest()
}
