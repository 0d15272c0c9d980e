//! The committed headers are what the generator writes today.

mod committed;

#[test]
fn committed_headers_match_the_source() {
    for name in ["cudagst.h", "cudagst-cuda.h"] {
        committed::check_header("include/cudagst", name);
    }
}
