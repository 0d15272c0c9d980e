//! The descriptors that the tensor memory accelerator of sm_90 and later copies tiles by.

use cudarc::driver::sys::{CUtensorMap, CUtensorMapDataType, CUtensorMapInterleave, CUtensorMapL2promotion};

use super::Current;
use crate::types::{DataType, Result, Swizzle, bail};

pub(crate) const TENSOR_MAP_SIZE: usize = 128;

/// The innermost axis is first, and has no stride. `steps` and `tile` are as long as `shape`.
pub(crate) struct Tiling {
    pub(crate) dtype: DataType,
    pub(crate) address: u64,
    pub(crate) shape: Vec<u64>,
    pub(crate) strides: Vec<u64>,
    pub(crate) tile: Vec<u32>,
    pub(crate) steps: Vec<u32>,
    pub(crate) swizzle: Swizzle,
    pub(crate) fills_with_nan: bool,
}

impl Tiling {
    /// The type matters only to a reduction and to NaN, so one that the driver lacks goes as unsigned integers.
    fn element(&self) -> Result<CUtensorMapDataType> {
        use CUtensorMapDataType as T;
        Ok(match (self.dtype, self.dtype.size()) {
            (DataType::FLOAT16, _) => T::CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
            (DataType::BFLOAT16, _) => T::CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
            (DataType::FLOAT32, _) => T::CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
            (DataType::FLOAT64, _) => T::CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
            (dtype, _) if self.fills_with_nan => bail!(INVALID_VALUE, "a tile of {dtype} cannot be filled with NaN"),
            (DataType::INT32, _) => T::CU_TENSOR_MAP_DATA_TYPE_INT32,
            (DataType::INT64, _) => T::CU_TENSOR_MAP_DATA_TYPE_INT64,
            (_, 1) => T::CU_TENSOR_MAP_DATA_TYPE_UINT8,
            (_, 2) => T::CU_TENSOR_MAP_DATA_TYPE_UINT16,
            (_, 4) => T::CU_TENSOR_MAP_DATA_TYPE_UINT32,
            (_, 8) => T::CU_TENSOR_MAP_DATA_TYPE_UINT64,
            (dtype, _) => bail!(NOT_SUPPORTED, "a tensor map cannot have elements of {dtype}"),
        })
    }

    pub(crate) fn encode(&self, current: &Current) -> Result<[u8; TENSOR_MAP_SIZE]> {
        #[repr(C, align(128))]
        struct Aligned([u8; TENSOR_MAP_SIZE]);
        const _: () = assert!(size_of::<CUtensorMap>() == TENSOR_MAP_SIZE);

        let mut map = Aligned([0; _]);
        // SAFETY: the call reads as many lengths as there are axes, and one stride less, and writes one map.
        current.check(unsafe {
            current.cuda.cuTensorMapEncodeTiled(
                (&raw mut map).cast(),
                self.element()?,
                self.shape.len() as u32,
                self.address as _,
                self.shape.as_ptr(),
                self.strides.as_ptr(),
                self.tile.as_ptr(),
                self.steps.as_ptr(),
                CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
                self.swizzle.0,
                CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                self.fills_with_nan.into(),
            )
        })?;
        Ok(map.0)
    }
}
