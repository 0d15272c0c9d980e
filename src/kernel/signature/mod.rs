//! What a kernel's parameters are, and how that is found out.

pub(super) mod declarations;
pub(super) mod listing;
pub(super) mod names;
pub(super) mod parameter;
pub(super) mod probe;
