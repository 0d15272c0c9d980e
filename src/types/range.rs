//! The one bounds check.

use super::{Result, ensure};

/// Succeeds when `size` bytes at `offset` lie within `total` bytes.
pub(crate) fn check_range(offset: u64, size: u64, total: u64) -> Result<()> {
    ensure!(
        offset <= total && size <= total - offset,
        INVALID_VALUE,
        "{size} bytes at offset {offset} do not fit in a buffer of {total} bytes"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn near_the_ends() -> impl Strategy<Value = u64> {
        prop_oneof![0..16u64, (u64::MAX - 16)..=u64::MAX, any::<u64>()]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn agrees_with_wide_arithmetic(offset in near_the_ends(), size in near_the_ends(), total in near_the_ends()) {
            let fits = u128::from(offset) + u128::from(size) <= u128::from(total);
            prop_assert_eq!(check_range(offset, size, total).is_ok(), fits);
        }
    }
}
