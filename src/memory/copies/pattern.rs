//! Reduces a copy between two layouts to the longest runs and the fewest axes.

use crate::driver::{Axis, Pattern};
use crate::memory::views::layout::Layout;
use crate::types::{Result, ensure};

/// The layouts have the same type and shape, and at least one element.
pub(in crate::memory) fn between(to: &Layout, from: &Layout) -> Result<Pattern> {
    let mut pattern = Pattern { to: to.offset, from: from.offset, run: to.dtype.size(), axes: Vec::new() };
    let mut axes = Vec::new();
    for (index, &length) in to.shape.iter().enumerate().filter(|(_, length)| **length > 1) {
        let mut axis = Axis { length, to: to.strides[index], from: from.strides[index] };
        // The order of the elements does not matter, so the destination is always walked forwards.
        if axis.to < 0 {
            pattern.to = pattern.to.wrapping_add_signed(axis.to * (length - 1) as i64);
            pattern.from = pattern.from.wrapping_add_signed(axis.from * (length - 1) as i64);
            (axis.to, axis.from) = (-axis.to, -axis.from);
        }
        axes.push(axis);
    }
    axes.sort_by_key(|axis| axis.to);

    let mut covered = pattern.run;
    for axis in axes {
        ensure!(
            axis.to as u64 >= covered,
            INVALID_VALUE,
            "with the shape {:?} and the strides {:?}, the destination's elements overlap or interleave",
            to.shape,
            to.strides
        );
        covered += axis.to as u64 * (axis.length - 1);
        let continues = |step: i64, inner: i64, length: u64| inner.checked_mul(length as i64) == Some(step);
        match pattern.axes.last_mut() {
            None if axis.to == pattern.run as i64 && axis.from == axis.to => pattern.run *= axis.length,
            Some(inner)
                if continues(axis.to, inner.to, inner.length) && continues(axis.from, inner.from, inner.length) =>
            {
                inner.length *= axis.length;
            }
            _ => pattern.axes.push(axis),
        }
    }
    Ok(pattern)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;
    use crate::types::DataType;

    /// Each byte's place in the destination and in the source.
    fn moves(Pattern { to, from, run, axes }: &Pattern) -> Vec<(i64, i64)> {
        let first: Vec<_> = (0..*run).map(|byte| ((to + byte) as i64, (from + byte) as i64)).collect();
        let mut all = axes.iter().fold(first, |inner, axis| {
            let step = |index| inner.iter().map(move |(to, from)| (to + index * axis.to, from + index * axis.from));
            (0..axis.length as i64).flat_map(step).collect()
        });
        all.sort();
        all
    }

    fn layout(shape: &[u64], strides: &[i64]) -> Layout {
        Layout::within(1000, DataType::INT16, shape, Some(strides), 500).unwrap()
    }

    fn strides() -> impl Strategy<Value = i64> {
        prop::sample::select(vec![0, 2, -2, 3, 4, 6, -6, 8, 12, -12, 18, 24, 36])
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn moves_every_byte_once_to_its_own_place(axes in vec((1..4u64, strides(), strides()), 0..4)) {
            let (shape, (to, from)): (Vec<_>, (Vec<_>, Vec<_>)) = axes.iter().map(|&(n, to, from)| (n, (to, from))).unzip();
            let axes = axes.iter().map(|&(length, to, from)| Axis { length, to, from }).collect();
            let expected = moves(&Pattern { to: 500, from: 500, run: 2, axes });
            if let Ok(pattern) = between(&layout(&shape, &to), &layout(&shape, &from)) {
                prop_assert!(expected.windows(2).all(|pair| pair[0].0 != pair[1].0));
                prop_assert_eq!(moves(&pattern), expected);
            }
        }
    }

    #[test]
    fn equal_layouts_are_one_run_in_any_order_and_direction() {
        let view = layout(&[3, 1, 4], &[-2, 77, 6]);
        assert_eq!(between(&view, &view).unwrap(), Pattern { to: 496, from: 496, run: 24, axes: vec![] });
    }

    #[test]
    fn the_rows_of_a_pitched_volume_are_one_axis() {
        let pattern = between(&layout(&[2, 3, 4], &[48, 16, 2]), &layout(&[2, 3, 4], &[24, 8, 2])).unwrap();
        assert_eq!((pattern.run, pattern.axes), (8, vec![Axis { length: 6, to: 16, from: 8 }]));
    }
}
