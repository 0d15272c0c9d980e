//! libFuzzer's entry, for the parser that `CUDAGST_FUZZ_PARSER` names.
#![no_main]

use std::sync::LazyLock;

use cudagst::fuzzing::{Check, PARSERS};

static CHECK: LazyLock<Check> = LazyLock::new(|| {
    let wanted = std::env::var("CUDAGST_FUZZ_PARSER").unwrap_or_default();
    PARSERS.iter().find(|(name, _)| *name == wanted).expect("CUDAGST_FUZZ_PARSER names no parser").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHECK(bytes));
