//! `gir/Gir.toml`, the gtk-rs configuration, is in order and names the committed GIR's types.

const LIST: &str = "\ngenerate = [\n";
const CONFIG: &str = include_str!("../gir/Gir.toml");
const GIR: &str = include_str!("../gir/CudaGst-1.0.gir");

#[test]
fn is_in_order() {
    let errors = gir_format_check::check_gir_content(CONFIG);
    assert_eq!(errors.nb_errors, 0, "{errors}");
}

#[test]
fn names_every_registered_type() {
    let gir = roxmltree::Document::parse(GIR).unwrap();
    let registered =
        gir.descendants().filter(|node| node.has_attribute(("http://www.gtk.org/introspection/glib/1.0", "get-type")));
    let mut names: Vec<_> = registered.map(|node| node.attribute("name").unwrap()).collect();
    names.sort_by_key(|name| name.to_lowercase());
    let list: String = names.iter().map(|name| format!("    \"CudaGst.{name}\",\n")).collect();
    let (head, rest) = CONFIG.split_once(LIST).unwrap();
    let wanted = format!("{head}{LIST}{list}{}", &rest[rest.find(']').unwrap()..]);
    if std::env::var_os("CUDAGST_REGENERATE").is_some() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/gir/Gir.toml"), wanted).unwrap();
    } else {
        assert!(CONFIG == wanted, "Gir.toml is out of date: run scripts/regenerate");
    }
}
