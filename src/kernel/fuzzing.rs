//! This layer's parsers, each with what must hold for any input.

use super::compiling::{build, image, includes, source};
use super::signature::names::{parameter_types, source_name};
use super::signature::parameter::{Kind, Parameter};
use super::signature::type_table::TypeTable;
use super::signature::{declarations, listing, probe};

pub(crate) fn signature(bytes: &[u8]) {
    let text = &String::from_utf8_lossy(bytes);
    Parameter::described(text, bytes.len(), 0, text);
    if let Ok(written) = Parameter::written(text) {
        assert!(written.size > 0 || written.kind == Kind::Named);
        assert_eq!(Parameter::written(&written.name).ok(), Some(written));
    }
}

pub(crate) fn symbol(bytes: &[u8]) {
    let symbol = &String::from_utf8_lossy(bytes);
    assert!(symbol.starts_with('_') || source_name(symbol) == *symbol && parameter_types(symbol).is_none());
    probe::ProbeRequest::about(symbol, None);
    listing::is_self_describing(symbol);
    probe::read_probe(symbol);
}

pub(crate) fn source(bytes: &[u8]) {
    let Ok(text) = &source::decode(bytes) else { return };
    assert!(!text.contains(['\0', '\r']));
    let qualified = declarations::qualified_kernels([text.as_str()].into_iter(), &["k"].into());
    assert!(qualified.values().all(|name| name.ends_with('k')));
    assert_eq!(declarations::without_plain_kernels(text).matches('\n').count(), text.matches('\n').count());
    declarations::variable(&[text], "k");
    let names = declarations::parameter_names([text.as_str()].into_iter(), "k");
    assert!(names.into_iter().flatten().all(|name| !name.contains(char::is_whitespace)));
    // Not `gather`, which would open whatever file the input names.
    for line in text.lines() {
        includes::may_hide_include(line);
        let name = includes::after_include(line).and_then(|start| includes::header_name(line, start));
        assert!(name.is_none_or(|name| line[name].ends_with(['"', '>'])));
    }
}

pub(crate) fn image(bytes: &[u8]) {
    image::size_limit(bytes);
    let symbols = image::symbols(bytes);
    if let Ok(checked) = image::checked(bytes) {
        assert_eq!(image::checked(&checked).ok().as_ref(), Some(&checked));
        assert!(symbols.is_ok() || !bytes.starts_with(&object::elf::ELFMAG));
    }
}

/// What is behind an entry's checksum.
pub(crate) fn cache(bytes: &[u8]) {
    let Some((_, _, records, types, _)) = build::read_payload(bytes.into()) else { return };
    let kernels = listing::list(records, &TypeTable(types));
    for kernel in &kernels {
        assert!(listing::find(&kernels, &kernel.symbol).is_ok_and(|index| index.is_some()));
    }
}
