//! `gir/Gir.toml`, the gtk-rs configuration, is in order and names the committed GIR's types.

use std::collections::BTreeSet;

const CONFIG: &str = include_str!("../gir/Gir.toml");
const GIR: &str = include_str!("../gir/CudaGst-1.0.gir");

#[test]
fn is_in_order() {
    let errors = gir_format_check::check_gir_content(CONFIG);
    assert_eq!(errors.nb_errors, 0, "{errors}");
}

#[test]
fn names_every_registered_type() {
    let config: toml::Table = CONFIG.parse().unwrap();
    let named = config["options"]["generate"].as_array().unwrap().iter().map(|name| name.as_str().unwrap().to_owned());
    let gir = roxmltree::Document::parse(GIR).unwrap();
    let registered =
        gir.descendants().filter(|node| node.has_attribute(("http://www.gtk.org/introspection/glib/1.0", "get-type")));
    let registered = registered.map(|node| format!("CudaGst.{}", node.attribute("name").unwrap()));
    assert_eq!(named.collect::<BTreeSet<_>>(), registered.collect());
}
