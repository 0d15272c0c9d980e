//! DLPack's numbers for element types and kinds of memory.

use crate::ffi::dlpack::DlType;
use crate::types::{DataType, MemoryType};

pub(super) const CPU: i32 = 1;
pub(super) const CUDA: i32 = 2;
pub(super) const PINNED: i32 = 3;
pub(super) const MANAGED: i32 = 13;

/// Each type's code. Its size says the rest.
const CODES: [(DataType, u8); 18] = [
    (DataType::FLOAT32, 2),
    (DataType::FLOAT16, 2),
    (DataType::FLOAT64, 2),
    (DataType::BFLOAT16, 4),
    (DataType::INT8, 0),
    (DataType::INT16, 0),
    (DataType::INT32, 0),
    (DataType::INT64, 0),
    (DataType::UINT8, 1),
    (DataType::UINT16, 1),
    (DataType::UINT32, 1),
    (DataType::UINT64, 1),
    (DataType::COMPLEX64, 5),
    (DataType::COMPLEX128, 5),
    (DataType::BOOL, 6),
    (DataType::FLOAT8_E4M3FN, 10),
    (DataType::FLOAT8_E5M2, 12),
    (DataType::FLOAT8_E8M0FNU, 14),
];

fn each_type() -> impl Iterator<Item = (DataType, DlType)> {
    CODES.into_iter().map(|(dtype, code)| (dtype, DlType { code, bits: dtype.size() as u8 * 8, lanes: 1 }))
}

pub(super) fn their_type(dtype: DataType) -> Option<DlType> {
    each_type().find_map(|(ours, theirs)| (ours == dtype).then_some(theirs))
}

#[inline]
pub(super) fn our_type(dtype: DlType) -> Option<DataType> {
    each_type().find_map(|(ours, theirs)| (theirs == dtype).then_some(ours))
}

pub(super) fn device_kind(memory_type: MemoryType) -> i32 {
    match memory_type {
        MemoryType::HOST => PINNED,
        MemoryType::UNIFIED => MANAGED,
        _ => CUDA,
    }
}
