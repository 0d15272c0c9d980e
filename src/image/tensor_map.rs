use crate::driver::{TENSOR_MAP_SIZE, Tiling};
use crate::ffi::{Class, class};
use crate::memory::{Layout, Span, Tensor};
use crate::runtime::{ContextRef, InContext, Resource, resource};
use crate::types::{Result, Swizzle, ensure};

/// Of the address, the strides and a tile's rows.
const ALIGNMENT: u64 = 16;
const MOST_AXES: usize = 5;
const LONGEST_TILE: u32 = 256;
const LONGEST_STEP: u32 = 8;

class! {
    /// Describes a tensor's tiles to the tensor memory accelerator (TMA), for a kernel's `CUtensorMap` parameter.
    ///
    /// It keeps the tensor's memory. A launch counts as writing that, unless the tensor is read-only.
    #[extends(Resource)]
    pub struct TensorMap(TensorMapState);
}

pub(crate) struct TensorMapState {
    pub(crate) descriptor: [u8; TENSOR_MAP_SIZE],
    pub(crate) span: Span,
    pub(crate) writes: bool,
    tile: Vec<u32>,
}

impl InContext for TensorMapState {
    fn context(&self) -> &ContextRef {
        self.span.context()
    }
}

/// Returns the strides of all axes but the last. That of an axis with one element may be anything, so it is replaced.
fn check_layout(Layout { dtype, shape, strides, .. }: &Layout, address: u64) -> Result<Vec<u64>> {
    let rank = shape.len();
    ensure!((1..=MOST_AXES).contains(&rank), INVALID_VALUE, "the tensor has {rank} axes, not 1 to {MOST_AXES}");
    ensure!(
        shape.iter().all(|length| (1..=1 << 32).contains(length)),
        INVALID_VALUE,
        "the tensor has the shape {shape:?}, and each axis needs 1 to 2^32 elements"
    );
    ensure!(
        shape[rank - 1] == 1 || strides[rank - 1] == dtype.size() as i64,
        INVALID_VALUE,
        "the tensor's last axis is not packed; pack() it"
    );
    let outer = shape.iter().zip(strides).take(rank - 1);
    let outer: Vec<_> = outer.map(|(length, stride)| if *length == 1 { ALIGNMENT } else { *stride as u64 }).collect();
    ensure!(
        address.is_multiple_of(ALIGNMENT),
        INVALID_VALUE,
        "the tensor's first element is not aligned to {ALIGNMENT} bytes; start the slice elsewhere, or pack() it"
    );
    ensure!(
        outer.iter().all(|stride| stride.is_multiple_of(ALIGNMENT) && *stride < 1 << 40),
        INVALID_VALUE,
        "the tensor's strides {strides:?}, but for the last, must be multiples of {ALIGNMENT} that are not negative; \
         see Tensor.new_pitched()"
    );
    Ok(outer)
}

fn check_tile(layout: &Layout, tile: &[u32], steps: &[u32], swizzle: Swizzle) -> Result<()> {
    let rank = layout.shape.len();
    for (what, lengths, most) in [("tile", tile, LONGEST_TILE), ("steps", steps, LONGEST_STEP)] {
        ensure!(
            lengths.len() == rank && lengths.iter().all(|length| (1..=most).contains(length)),
            INVALID_VALUE,
            "the {what} {lengths:?} must have a number from 1 to {most} for each of the tensor's {rank} axes"
        );
    }
    ensure!(steps[rank - 1] == 1, INVALID_VALUE, "the step along the last axis must be 1");
    let (row, span) = (u64::from(tile[rank - 1]) * layout.dtype.size(), ALIGNMENT << swizzle.0);
    ensure!(
        row % ALIGNMENT == 0,
        INVALID_VALUE,
        "a row of the tile has {row} bytes, which is no multiple of {ALIGNMENT}"
    );
    ensure!(
        swizzle == Swizzle::NONE || row <= span,
        INVALID_VALUE,
        "a row of the tile has {row} bytes, and this swizzle allows {span}"
    );
    Ok(())
}

impl TensorMap {
    /// A map of `tensor` in tiles of the shape `tile`. Elements beyond the tensor's edge load as 0. It needs sm_90.
    ///
    /// @tensor: 1 to 5 axes, of which the last is packed. Its address and its other strides are multiples of 16.
    /// @tile: 1 to 256 elements along each axis, in the tensor's order. A row is a multiple of 16 bytes.
    /// Calls: cuTensorMapEncodeTiled
    pub fn new(tensor: &Tensor, tile: &[u32]) -> Result<Self> {
        Self::new_full(tensor, tile, None, Swizzle::NONE, false)
    }

    /// Like `new()`, with the other settings.
    ///
    /// @tensor: 1 to 5 axes, of which the last is packed. Its address and its other strides are multiples of 16.
    /// @tile: 1 to 256 elements along each axis, in the tensor's order. A row is a multiple of 16 bytes.
    /// @steps: for each axis, 1 to take every element of the tile, 2 every other, and so on to 8; or none for all 1
    /// @swizzle: how the tile is shuffled in shared memory
    /// @fill_with_nan: whether floats beyond the tensor's edge load as NaN
    /// Calls: cuTensorMapEncodeTiled
    pub fn new_full(
        tensor: &Tensor,
        tile: &[u32],
        steps: Option<&[u32]>,
        swizzle: Swizzle,
        fill_with_nan: bool,
    ) -> Result<Self> {
        fn reversed<T: Copy>(list: &[T]) -> Vec<T> {
            list.iter().rev().copied().collect()
        }
        let tensor = tensor.state()?;
        let (context, layout, address) = (tensor.context(), &tensor.layout, tensor.address());
        let (current, capability) = (context.driver.enter()?, context.driver.device.capability()?);
        ensure!(capability >= 90, NOT_SUPPORTED, "tensor maps need sm_90, and this GPU is sm_{capability}");
        tensor.span.check_access(context, false)?;
        let (strides, ones) = (check_layout(layout, address)?, vec![1; layout.shape.len()]);
        let steps = steps.filter(|steps| !steps.is_empty()).unwrap_or(&ones);
        check_tile(layout, tile, steps, swizzle)?;
        let tiling = Tiling {
            dtype: layout.dtype,
            address,
            shape: reversed(&layout.shape),
            strides: reversed(&strides),
            tile: reversed(tile),
            steps: reversed(steps),
            swizzle,
            fills_with_nan: fill_with_nan,
        };
        let (span, writes) = (tensor.used_span()?, !tensor.span.is_read_only());
        Ok(resource(TensorMapState { descriptor: tiling.encode(&current)?, span, writes, tile: tile.into() }))
    }

    /// Returns: the elements of a tile along each axis, in the tensor's order
    pub fn get_tile(&self) -> Vec<u32> {
        self.peek(|state| state.tile.clone())
    }
}
