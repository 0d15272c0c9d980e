//! Where a tensor's elements lie in its buffer.

use std::mem::MaybeUninit;

use crate::types::{DataType, Result, ensure, error};

/// As in NumPy.
const MOST_DIMENSIONS: usize = 64;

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
    pub(super) fn packed(dtype: DataType, shape: &[u64]) -> Result<Self> {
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
    pub(super) fn within(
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

    /// The first byte that is used, and the one after the last. The limit on `size` keeps these from overflowing.
    pub(super) fn extent(&self) -> (i128, i128) {
        let offset = i128::from(self.offset);
        if self.size == 0 {
            return (offset, offset);
        }
        let reaches =
            self.shape.iter().zip(&self.strides).map(|(length, stride)| i128::from(length - 1) * i128::from(*stride));
        let first = (offset, offset + i128::from(self.dtype.size()));
        reaches.fold(first, |(start, end), reach| (start + reach.min(0), end + reach.max(0)))
    }

    /// Copies the elements, in row-major order, out of `extent`, which holds the bytes of `self.extent()`.
    pub(super) fn pack(&self, extent: &[u8], packed: &mut [MaybeUninit<u8>]) {
        // Trailing axes that are contiguous are copied as one run.
        let (mut run, mut outer) = (self.dtype.size() as usize, self.shape.len());
        while outer > 0 && self.strides[outer - 1] == run as i64 && self.size > 0 {
            outer -= 1;
            run *= self.shape[outer] as usize;
        }
        let mut index = vec![0; outer];
        let mut position = (i128::from(self.offset) - self.extent().0) as i64;
        for piece in packed.chunks_exact_mut(run) {
            for (to, from) in piece.iter_mut().zip(&extent[position as usize..][..run]) {
                to.write(*from);
            }
            for axis in (0..outer).rev() {
                if index[axis] + 1 < self.shape[axis] {
                    index[axis] += 1;
                    position += self.strides[axis];
                    break;
                }
                position -= self.strides[axis] * std::mem::take(&mut index[axis]) as i64;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::ffi::filled_bytes;
    use crate::seeded;

    fn positions(axes: &[(u64, i64)], offset: u64) -> Vec<i64> {
        axes.iter().fold(vec![offset as i64], |starts, (length, stride)| {
            starts.iter().flat_map(|start| (0..*length as i64).map(move |index| start + index * stride)).collect()
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn accepts_and_packs_exactly_the_views_that_fit(axes in vec((0..4u64, -9..13i64), 0..4), offset in 0..50u64) {
            let memory: Vec<u8> = (0..48).collect();
            let (shape, strides): (Vec<_>, Vec<_>) = axes.iter().copied().unzip();
            let positions = positions(&axes, offset);
            let fits = offset <= 48 && positions.iter().all(|position| (0..=46).contains(position));
            let layout = Layout::within(48, DataType::INT16, &shape, Some(&strides), offset);
            prop_assert_eq!(layout.is_ok(), fits);
            if let Ok(layout) = layout {
                let expected: Vec<u8> = positions.iter().flat_map(|&position| [position as u8, position as u8 + 1]).collect();
                let (start, end) = layout.extent();
                let packed = filled_bytes(layout.size, |space| {
                    layout.pack(&memory[start as usize..end as usize], space);
                    Ok(())
                });
                prop_assert_eq!(&packed.unwrap()[..], &expected[..]);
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
