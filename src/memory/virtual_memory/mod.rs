//! Addresses and physical memory, managed apart.

pub(super) mod growable;
pub(super) mod growth;
pub(super) mod mapped;
pub(super) mod mapping;
pub(super) mod physical;
pub(super) mod reservation;
