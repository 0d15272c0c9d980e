//! Fills a `cudagst::view` from a tensor's layout.

use super::bounds::Reporter;
use super::refusal::Refusal;
use crate::kernel::signature::parameter::View;
use crate::types::DataType;

/// A tensor, be it ours or another library's.
pub(super) struct Elements<'a> {
    pub(super) address: u64,
    pub(super) dtype: DataType,
    pub(super) shape: &'a [u64],
    pub(super) strides: &'a [i64],
    /// Whether its rows are records, which have been compared with the view's type.
    pub(super) are_records: bool,
}

impl View {
    /// A vector or a struct lies along one more axis.
    pub(super) fn takes_rows_of(&self, dtype: DataType) -> bool {
        self.element.dtypes.is_none() || self.element_size as u64 != dtype.size()
    }

    #[inline]
    pub(super) fn check(
        &self,
        &Elements { address, dtype, shape, strides, are_records }: &Elements,
    ) -> Result<(), Refusal> {
        let require = |condition: bool, otherwise| if condition { Ok(()) } else { Err(otherwise) };
        require(are_records || self.element.takes(dtype), Refusal::WrongElements)?;
        let has_rows = are_records || self.takes_rows_of(dtype);
        require(shape.len() == self.rank + usize::from(has_rows), Refusal::WrongShape)?;
        let is_empty = shape.contains(&0);
        if has_rows {
            let (length, stride) = (shape[self.rank], strides[self.rank]);
            let is_declared = self.element_size == 0 && are_records;
            require(
                is_declared || length.checked_mul(dtype.size()) == Some(self.element_size as u64),
                Refusal::WrongShape,
            )?;
            require(is_empty || length == 1 || stride == dtype.size() as i64, Refusal::Strided)?;
        }
        let steps = shape[..self.rank].iter().zip(strides).filter(|(length, _)| **length > 1);
        let bits = steps.fold(address, |bits, (_, stride)| bits | *stride as u64);
        require(is_empty || self.element.is_aligned(bits), Refusal::Misaligned)
    }

    /// As `view.h` has its fields. With no `elements`, the view is empty.
    #[inline]
    pub(super) fn write(&self, to: &mut [u8], elements: Option<&Elements>, reporter: Reporter, argument: u32) {
        let (words, rest) = to.split_at_mut(16 + 16 * self.rank);
        let (words, halves) = (words.as_chunks_mut::<8>().0, rest.as_chunks_mut::<4>().0);
        (words[1], halves[0], halves[1]) =
            (reporter.log.to_le_bytes(), reporter.kernel.to_le_bytes(), argument.to_le_bytes());
        let Some(Elements { address, shape, strides, .. }) = elements else { return };
        words[0] = address.to_le_bytes();
        for axis in 0..self.rank {
            words[2 + axis] = shape[axis].to_le_bytes();
            words[2 + self.rank + axis] = strides[axis].to_le_bytes();
            halves[2 + axis] = (shape[axis].min(1 << 31) as u32).to_le_bytes();
        }
    }
}
