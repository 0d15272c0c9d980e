//! The kernels of some compiled code, and finding one by name.

use super::names::{parameter_types, same_name, source_name};
use super::parameter::Parameter;
use super::probe::{Described, Images};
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

/// A kernel's symbol, its aliases, what the compiler said of its parameters, and which of those are images.
pub(in crate::kernel) type Record = (String, Vec<String>, Option<Vec<Described>>, Images);

pub(in crate::kernel) fn list(records: Vec<Record>) -> Vec<Listed> {
    let names: Vec<_> = records.iter().map(|(symbol, ..)| source_name(symbol)).collect();
    let listed = |((symbol, aliases, described, images), name): (Record, &String)| {
        let mut parameters: Option<Vec<_>> = match described {
            Some(described) => Some(
                described
                    .iter()
                    .map(|(declared, size, alignment, plain)| {
                        Parameter::described(declared, *size as usize, *alignment, plain)
                    })
                    .collect(),
            ),
            None => parameter_types(&symbol).map(|types| types.iter().map(|text| Parameter::demangled(text)).collect()),
        };
        for (index, typedef) in images {
            let parameter = parameters.as_mut().and_then(|all| all.get_mut(index as usize));
            parameter.into_iter().filter(|it| it.may_be_image()).for_each(|it| *it = Parameter::demangled(&typedef));
        }
        let name = match &parameters {
            Some(parameters) if names.iter().filter(|other| *other == name).count() > 1 => {
                format!("{name}({})", type_names(parameters).join(", "))
            }
            _ => name.clone(),
        };
        Listed { symbol, name, aliases, parameters }
    };
    let mut kernels: Vec<_> = records.into_iter().zip(&names).map(listed).collect();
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
