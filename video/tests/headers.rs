//! The committed header is what the generator writes today.

#[path = "../../tests/committed/mod.rs"]
mod committed;

#[test]
fn the_committed_header_matches_the_source() {
    committed::check_header("../include/cudagst", "cudagst-video.h");
}
