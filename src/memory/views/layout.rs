//! Where a tensor's elements lie in its buffer.

use crate::driver::Region;
use crate::types::{DataType, Result, ensure, error};

/// As in NumPy.
const MOST_DIMENSIONS: usize = 64;

#[derive(Clone)]
pub(crate) struct Layout {
    pub(crate) dtype: DataType,
    pub(crate) shape: Vec<u64>,
    pub(crate) strides: Vec<i64>,
    /// Where the element with all indices 0 is.
    pub(crate) offset: u64,
    /// The size of all the elements together.
    pub(crate) size: u64,
    /// Whether they follow one another in row-major order, with no gaps.
    pub(crate) packed: bool,
}

impl Layout {
    pub(crate) fn packed(dtype: DataType, shape: &[u64]) -> Result<Self> {
        let dimensions = shape.len();
        ensure!(
            dimensions <= MOST_DIMENSIONS,
            INVALID_VALUE,
            "{dimensions} dimensions are more than {MOST_DIMENSIONS}"
        );
        let (mut strides, mut stride) = (vec![0; dimensions], dtype.size() as i64);
        for (slot, length) in strides.iter_mut().zip(shape).rev() {
            *slot = stride;
            stride = i64::try_from(*length.max(&1))
                .ok()
                .and_then(|length| stride.checked_mul(length))
                .ok_or_else(|| error!(INVALID_VALUE, "a {dtype} tensor of shape {shape:?} would be over 2^63 bytes"))?;
        }
        let size = if shape.contains(&0) { 0 } else { stride as u64 };
        Ok(Self { dtype, shape: shape.into(), strides, offset: 0, size, packed: true })
    }

    /// A layout whose every element lies within `capacity` bytes.
    pub(crate) fn within(
        capacity: u64,
        dtype: DataType,
        shape: &[u64],
        strides: Option<&[i64]>,
        offset: u64,
    ) -> Result<Self> {
        let mut layout = Self { offset, ..Self::packed(dtype, shape)? };
        if let Some(strides) = strides {
            ensure!(
                strides.len() == shape.len(),
                INVALID_VALUE,
                "the strides {strides:?} do not go with the shape {shape:?}"
            );
            let agrees = |axis: usize| shape[axis] == 1 || strides[axis] == layout.strides[axis];
            layout.packed = layout.size == 0 || (0..shape.len()).all(agrees);
            layout.strides = strides.into();
        }
        let (start, end) = layout.extent();
        ensure!(
            start >= 0 && end <= capacity.into(),
            INVALID_VALUE,
            "a {dtype} tensor of shape {shape:?} and strides {:?} at offset {offset} needs the bytes from {start} to {end}, \
             and the buffer has {capacity}",
            layout.strides
        );
        Ok(layout)
    }

    /// For elements of which only the first one's address is known. The offset is how far below that they begin.
    pub(crate) fn around_first(dtype: DataType, shape: &[u64], strides: Option<&[i64]>) -> Result<Self> {
        const FAR: u64 = 1 << 62;
        let layout = Self::within(2 * FAR, dtype, shape, strides, FAR)
            .map_err(|_| error!(INVALID_VALUE, "no memory holds the shape {shape:?} with the strides {strides:?}"))?;
        Ok(Self { offset: FAR - layout.extent().0 as u64, ..layout })
    }

    /// From the first byte that is used to the last.
    #[inline]
    pub(crate) fn addresses_in(&self, region: Region) -> std::ops::Range<u64> {
        let (start, end) =
            if self.packed { (self.offset.into(), (self.offset + self.size).into()) } else { self.extent() };
        region.address() + start as u64..region.address() + end as u64
    }

    /// The offset after the last byte that is used.
    pub(crate) fn end(&self) -> u64 {
        self.extent().1 as u64
    }

    /// Like `packed`, but each step along `axis` starts at a multiple of `alignment`. With it comes the size needed.
    pub(in crate::memory) fn pitched(
        dtype: DataType,
        shape: &[u64],
        axis: usize,
        alignment: u64,
    ) -> Result<(Self, u64)> {
        ensure!(axis < shape.len(), INVALID_VALUE, "the shape {shape:?} has no axis {axis}");
        Self::packed(dtype, shape)?;
        let row = Self::packed(dtype, &shape[axis + 1..])?;
        let rows = Self::packed(DataType::UINT8, &[&shape[..=axis], &[row.size.next_multiple_of(alignment)]].concat())?;
        let strides = [&rows.strides[..=axis], &row.strides].concat();
        Ok((Self::within(rows.size, dtype, shape, Some(&strides), 0)?, rows.size))
    }

    /// Rows of bytes within `capacity`. `shape` ends with their width, and there is a pitch for each other axis.
    pub(crate) fn of_rows(capacity: u64, shape: &[u64], pitches: &[u64]) -> Result<Self> {
        if shape.contains(&0) {
            return Self::packed(DataType::UINT8, &[0]);
        }
        let mut needed = u128::from(shape[pitches.len()]);
        let names = [("pitch", "row"), ("slice pitch", "slice")];
        for ((length, pitch), (name, part)) in shape.iter().zip(pitches).rev().zip(names) {
            ensure!(
                needed <= (*pitch).into(),
                INVALID_VALUE,
                "the {name} is {pitch}, and a {part} takes {needed} bytes"
            );
            needed += u128::from(length - 1) * u128::from(*pitch);
        }
        ensure!(
            needed <= capacity.into(),
            INVALID_VALUE,
            "the rows take {needed} bytes, and the buffer has {capacity}"
        );
        let strides: Vec<_> = pitches.iter().map(|pitch| *pitch as i64).chain([1]).collect();
        Self::within(capacity, DataType::UINT8, shape, Some(&strides), 0)
    }

    /// The step from row to row in bytes, and from slice to slice in rows, if the elements lie as slices of rows.
    ///
    /// `rows` is the bytes of a row, the rows of a slice and the slices. Each ends where an axis does.
    pub(crate) fn pitches(&self, [width, height, _]: [u64; 3]) -> Option<(u64, u64)> {
        let mut axes = self.shape.iter().zip(&self.strides).rev().filter(|(length, _)| **length > 1);
        let mut run = self.dtype.size();
        while run < width {
            run *= axes.next().filter(|(_, stride)| **stride == run as i64)?.0;
        }
        let mut next_stride = || axes.next().map(|(_, stride)| (*stride).max(0) as u64);
        // Slices of a single row step as rows do.
        let pitch = next_stride().unwrap_or(width);
        let slice = next_stride().unwrap_or(pitch.saturating_mul(height));
        let fits = (width..=i32::MAX as u64).contains(&pitch) && slice % pitch == 0;
        fits.then(|| (pitch, slice / pitch)).filter(|(_, rows)| (height..=i32::MAX as u64).contains(rows))
    }

    /// The first byte that is used, and the one after the last. The limit on `size` keeps these from overflowing.
    fn extent(&self) -> (i128, i128) {
        let offset = i128::from(self.offset);
        if self.size == 0 {
            return (offset, offset);
        }
        let reaches =
            self.shape.iter().zip(&self.strides).map(|(length, stride)| i128::from(length - 1) * i128::from(*stride));
        let first = (offset, offset + i128::from(self.dtype.size()));
        reaches.fold(first, |(start, end), scope| (start + scope.min(0), end + scope.max(0)))
    }

    /// The part of `region` from the first byte that is used to the last.
    pub(crate) fn extent_in(&self, region: Region) -> Result<Region> {
        let (start, end) = self.extent();
        region.part(start as u64, (end - start) as u64)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn positions(axes: &[(u64, i64)], offset: u64) -> Vec<i64> {
        axes.iter().fold(vec![offset as i64], |starts, (length, stride)| {
            starts.iter().flat_map(|start| (0..*length as i64).map(move |index| start + index * stride)).collect()
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn accepts_exactly_the_views_that_fit(axes in vec((0..4u64, -9..13i64), 0..4), offset in 0..50u64) {
            let (shape, strides): (Vec<_>, Vec<_>) = axes.iter().copied().unzip();
            let positions = positions(&axes, offset);
            let fits = offset <= 48 && positions.iter().all(|position| (0..=46).contains(position));
            let layout = Layout::within(48, DataType::INT16, &shape, Some(&strides), offset);
            prop_assert_eq!(layout.is_ok(), fits);
            if let Ok(layout) = layout {
                prop_assert_eq!(layout.packed, positions.windows(2).all(|pair| pair[1] == pair[0] + 2));
            }
        }

        #[test]
        fn extreme_numbers_never_pass_for_small_ones(
            axes in vec((prop_oneof![2..4u64, any::<u64>()], prop_oneof![Just(i64::MIN), Just(i64::MAX), Just(1 << 62)]), 1..5),
            offset in prop_oneof![Just(0), any::<u64>()],
        ) {
            let (shape, strides): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
            prop_assert!(Layout::within(1 << 40, DataType::FLOAT32, &shape, Some(&strides), offset).is_err());
        }
    }
}
