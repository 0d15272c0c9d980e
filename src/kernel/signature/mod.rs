//! What a kernel's parameters are, and how that is found out.

pub(super) mod debug_info;
pub(super) mod declarations;
pub(super) mod listing;
pub(super) mod names;
pub(super) mod parameter;
pub(super) mod probe;
mod spelling;
pub(super) mod type_table;
