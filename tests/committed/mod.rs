use std::fs;
use std::path::Path;

/// `folder` starts from the crate's root.
pub fn check_header(folder: &str, name: &str) {
    let generated = fs::read_to_string(Path::new(env!("OUT_DIR")).join(name)).unwrap();
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(name);
    if std::env::var_os("CUDAGST_REGENERATE").is_some() {
        fs::write(&committed, &generated).unwrap();
    }
    assert!(fs::read_to_string(committed).unwrap() == generated, "{name} is out of date: run scripts/regenerate");
}
