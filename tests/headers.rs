//! The committed headers are what the generator writes today.

use std::fs;
use std::path::Path;

#[test]
fn committed_headers_match_the_source() {
    for name in ["cudagst.h", "cudagst-cuda.h"] {
        let generated = fs::read_to_string(Path::new(env!("OUT_DIR")).join(name)).unwrap();
        let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("include/cudagst").join(name);
        if std::env::var_os("CUDAGST_REGENERATE").is_some() {
            fs::write(&committed, &generated).unwrap();
        }
        assert!(fs::read_to_string(committed).unwrap() == generated, "{name} is out of date: run scripts/regenerate");
    }
}
