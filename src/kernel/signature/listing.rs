//! The kernels of some compiled code, and finding one by name.

use std::collections::HashMap;

use super::names::{parameter_types, same_name, source_name};
use super::parameter::{HANDLE, Kind, Parameter, Pointee};
use super::probe::Described;
use super::type_table::TypeTable;
use crate::types::{Error, Result, ensure, error};

#[derive(Clone)]
pub(in crate::kernel) struct Listed {
    pub(in crate::kernel) symbol: String,
    /// As the source has it. An overloaded kernel's includes its parameter types.
    pub(in crate::kernel) name: String,
    /// The expressions that it was instantiated by, such as `scale<size_t>`.
    aliases: Vec<String>,
    pub(in crate::kernel) parameters: Option<Vec<Parameter>>,
}

/// A kernel's symbol, its aliases, what the probe said of its parameters, and their indices in the table of types.
pub(in crate::kernel) type Record = (String, Vec<String>, Option<Vec<Described>>, Option<Vec<u32>>);

/// Whether a kernel's symbol says all that there is to know of its parameters, textures and surfaces aside.
pub(in crate::kernel) fn is_self_describing(symbol: &str) -> bool {
    let is_plain = |text: &String| match Parameter::demangled(text).kind {
        Kind::Pointer(pointee) => pointee.dtypes.is_some() || text.starts_with("void"),
        Kind::View(view) => view.element_size > 0,
        kind => kind != Kind::Named,
    };
    parameter_types(symbol).is_some_and(|types| types.iter().all(is_plain))
}

/// A symbol and the probe have the full name, and the debug information the fields and the typedef.
fn merge(named: Parameter, debugged: &Parameter) -> Parameter {
    match (named.kind, debugged.kind) {
        (_, Kind::Texture | Kind::Surface) if named.may_be_image() => debugged.clone(),
        (Kind::Named | Kind::Struct | Kind::View(_), _) => Parameter { name: named.name, ..debugged.clone() },
        (Kind::Pointer(own @ Pointee { dtypes: None, .. }), Kind::Pointer(Pointee { dtypes, .. })) => {
            let composite = debugged.composite.clone();
            Parameter {
                kind: Kind::Pointer(Pointee { dtypes: composite.as_ref().and(dtypes), ..own }),
                composite,
                ..named
            }
        }
        _ => named,
    }
}

fn parameters((symbol, _, described, indices): &Record, types: &[Parameter]) -> Option<Vec<Parameter>> {
    let probed = |(declared, size, alignment, plain): &Described| {
        Parameter::described(declared, *size as usize, *alignment, plain)
    };
    let named: Option<Vec<_>> = match described {
        Some(described) => Some(described.iter().map(probed).collect()),
        None => parameter_types(symbol).map(|types| types.iter().map(|text| Parameter::demangled(text)).collect()),
    };
    let debugged = || indices.as_ref()?.iter().map(|index| types.get(*index as usize)).collect::<Option<Vec<_>>>();
    match (named, debugged()) {
        (Some(named), Some(debugged)) if named.len() == debugged.len() => {
            Some(named.into_iter().zip(debugged).map(|(named, debugged)| merge(named, debugged)).collect())
        }
        (None, Some(debugged)) => Some(debugged.into_iter().cloned().collect()),
        (named, _) => named,
    }
}

pub(in crate::kernel) fn list(records: Vec<Record>, types: &TypeTable) -> Vec<Listed> {
    let types = types.parameters();
    let listed = |record: Record| {
        let (parameters, (symbol, aliases, ..)) = (parameters(&record, &types), record);
        Listed { name: String::new(), symbol, aliases, parameters }
    };
    name_all(records.into_iter().map(listed).collect())
}

/// For code of which nothing else is known, but for the kernels that are among `known`.
pub(in crate::kernel) fn list_symbols<'a>(
    symbols: Vec<String>,
    known: impl Iterator<Item = &'a Listed>,
) -> Vec<Listed> {
    let known: HashMap<_, _> = known.map(|kernel| (&kernel.symbol, kernel)).collect();
    let listed = |symbol: String| match known.get(&symbol) {
        Some(kernel) => Listed::clone(kernel),
        None => {
            let parameters = parameters(&(symbol.clone(), Vec::new(), None, None), &[]);
            Listed { name: String::new(), symbol, aliases: Vec::new(), parameters }
        }
    };
    name_all(symbols.into_iter().map(listed).collect())
}

fn name_all(mut kernels: Vec<Listed>) -> Vec<Listed> {
    let mut counts = HashMap::<_, usize>::new();
    for kernel in &mut kernels {
        kernel.name = source_name(&kernel.symbol);
        *counts.entry(kernel.name.clone()).or_default() += 1;
    }
    for kernel in &mut kernels {
        if let Some(parameters) = kernel.parameters.as_ref().filter(|_| counts[&kernel.name] > 1) {
            let with = |types: Vec<String>| format!("{}({})", kernel.name, types.join(", "));
            let plain = |it: &Parameter| if it.may_be_image() { HANDLE.into() } else { it.name.clone() };
            kernel.aliases.push(with(parameters.iter().map(plain).collect()));
            kernel.name = with(type_names(parameters));
        }
    }
    kernels.sort_by(|a, b| a.name.cmp(&b.name));
    kernels
}

pub(in crate::kernel) fn type_names(parameters: &[Parameter]) -> Vec<String> {
    parameters.iter().map(|parameter| parameter.name.clone()).collect()
}

impl Listed {
    fn is_called(&self, name: &str) -> bool {
        [&self.name].into_iter().chain(&self.aliases).any(|known| same_name(known, name))
    }
}

fn names(kernels: &[&Listed]) -> String {
    const MOST: usize = 50;
    let shown: Vec<_> = kernels.iter().take(MOST).map(|kernel| kernel.name.as_str()).collect();
    match kernels.len() {
        0 => "none".into(),
        count if count > MOST => format!("{}, and {} more", shown.join(", "), count - MOST),
        _ => shown.join(", "),
    }
}

/// The index of the kernel with this name or symbol. A name that several have is an error.
pub(in crate::kernel) fn find(kernels: &[Listed], name: &str) -> Result<Option<usize>> {
    let overloads: Vec<_> = kernels
        .iter()
        .filter(|kernel| kernel.name.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')))
        .collect();
    let index = kernels.iter().position(|kernel| kernel.symbol == name || kernel.is_called(name));
    ensure!(
        index.is_some() || overloads.is_empty(),
        NOT_FOUND,
        "{name:?} is overloaded; ask for one of: {}",
        names(&overloads)
    );
    Ok(index)
}

pub(in crate::kernel) fn unknown(kernels: &[Listed], name: &str) -> Error {
    error!(
        NOT_FOUND,
        "there is no kernel {name:?} (a template needs its arguments, as in \"scale<float>\"); the kernels are: {}",
        names(&kernels.iter().collect::<Vec<_>>())
    )
}
