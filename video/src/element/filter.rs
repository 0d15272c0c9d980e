//! The user's kernel, checked against the format, with the values of its extra parameters.

use glib::prelude::*;
use glib::{StrV, Value};

use super::extras::Extra;
use super::settings::Settings;
use crate::ffi::cudagst::{Buffer, Context, Kernel, Module, Stream, Tensor};
use crate::layout::{Plane, format_name, planes_of, specimen};
use crate::types::{Result, ensure, error};

const VIEW: &str = "cudagst::view<";
const WARP: u32 = 32;
const MOST_ROWS: u32 = 8;

pub(super) struct Filter {
    kernel: Kernel,
    name: String,
    block: [u32; 2],
    /// For each leading parameter that is a view, whether it is an input. There are none for pointers.
    views: Vec<bool>,
    /// Arguments for the leading parameters that say nothing.
    blanks: Vec<glib::SendValue>,
    /// The name and the type of each extra parameter.
    extras: Vec<(String, String)>,
    values: Vec<Extra>,
}

fn load(context: &Context, settings: &Settings) -> Result<Module> {
    let options = settings.options.as_deref().filter(|options| !options.trim().is_empty()).map(glib::shell_parse_argv);
    let options = options.transpose().map_err(|cause| error!(INVALID_VALUE, "the options cannot be split: {cause}"))?;
    let options = options.unwrap_or_default().into_iter().map(|option| glib::GString::from(&*option.to_string_lossy()));
    let options = StrV::from(options.collect::<Vec<_>>());
    match (&settings.location, &settings.source) {
        (Some(location), None) => Module::from_file(context, location, &options),
        (None, Some(source)) => Module::from_source(context, source, &options),
        _ => Err(error!(INVALID_VALUE, "set one of the properties location and source")),
    }
}

/// The types that a pointer to a plane may have, the best first.
fn pointees(plane: &Plane) -> Vec<String> {
    let vector = (plane.channels > 1).then(|| format!("{}{}", plane.sample.vector, plane.channels));
    vector.into_iter().chain([plane.sample.scalar.into(), "void".into()]).collect()
}

/// The types that each of the leading parameters may have, and what it is for.
fn leading_parameters(planes: &[Plane]) -> Vec<(Vec<String>, String)> {
    let integer = |name: String| (vec!["int".into()], name);
    let of_plane = |(index, plane): (usize, &Plane)| {
        let number = if planes.len() > 1 { index.to_string() } else { String::new() };
        [("const ", "in"), ("", "out")]
            .into_iter()
            .flat_map(|(constant, side)| {
                let pointers = pointees(plane).iter().map(|pointee| format!("{constant}{pointee}*")).collect();
                [(pointers, format!("{side}{number}")), integer(format!("{side}{number}_pitch"))]
            })
            .collect::<Vec<_>>()
    };
    planes.iter().enumerate().flat_map(of_plane).chain(["width", "height"].map(|name| integer(name.into()))).collect()
}

/// Checks a kernel of pointers, and returns how many leading parameters it has.
fn count_pointers(name: &str, found: &[String], settings: &Settings) -> Result<usize> {
    let ([format, output], history) = (settings.formats(), settings.history);
    ensure!(format == output && history == 0, INVALID_VALUE, "for output-format and history, {name} must take views");
    let wanted = leading_parameters(&planes_of(&specimen(format)?)?);
    ensure!(
        found.len() >= wanted.len() && found.iter().zip(&wanted).all(|(found, (types, _))| types.contains(found)),
        INVALID_VALUE,
        "for {} the kernel's parameters must begin ({}), or with a view for each plane, and {name} has ({})",
        format_name(format),
        wanted.iter().map(|(types, name)| format!("{} {name}", types[0])).collect::<Vec<_>>().join(", "),
        found.join(", ")
    );
    Ok(wanted.len())
}

/// Checks a kernel of views, and returns which of the leading ones are inputs.
fn sort_views(name: &str, found: &[String], settings: &Settings) -> Result<Vec<bool>> {
    let spellings = |format, constant: &str| {
        let of_plane = |plane: &Plane| {
            let (scalar, rank) = (plane.sample.scalar, plane.shape().len());
            vec![format!("{VIEW}{constant}{}, 2>", pointees(plane)[0]), format!("{VIEW}{constant}{scalar}, {rank}>")]
        };
        Ok(planes_of(&specimen(format)?)?.iter().map(of_plane).collect())
    };
    let [format, output] = settings.formats();
    let [of_frame, outputs]: [Vec<Vec<String>>; 2] =
        [(spellings(format, "const ") as Result<_>)?, spellings(output, "")?];
    let inputs = vec![of_frame; 1 + settings.history as usize].concat();
    let leading = &found[..found.len().min(inputs.len() + outputs.len())];
    let is_input = |spelled: &String| spelled.starts_with(&format!("{VIEW}const "));
    let fit = |wanted: &[Vec<String>], side: bool| {
        let given: Vec<_> = leading.iter().filter(|spelled| is_input(spelled) == side).collect();
        given.len() == wanted.len() && given.iter().zip(wanted).all(|(spelled, types)| types.contains(spelled))
    };
    ensure!(
        fit(&inputs, true) && fit(&outputs, false),
        INVALID_VALUE,
        "for {} to {} the kernel's parameters must begin ({}), and {name} has ({})",
        format_name(format),
        format_name(output),
        inputs.iter().chain(&outputs).map(|types| &*types[0]).collect::<Vec<_>>().join(", "),
        found.join(", ")
    );
    Ok(leading.iter().map(is_input).collect())
}

impl Filter {
    pub(super) fn new(context: &Context, stream: &Stream, settings: &Settings) -> Result<Self> {
        let module = load(context, settings)?;
        let name = match (&settings.kernel, &module.list_kernels()[..]) {
            (Some(name), _) | (None, [name]) => name.clone(),
            (None, all) => {
                return Err(error!(NOT_FOUND, "the code has the kernels {all:?}; name one with the property kernel"));
            }
        };
        let kernel = module.kernel(&name)?;
        let found = kernel.signature();
        let takes_views = found.first().is_some_and(|first| first.starts_with(VIEW));
        let views = if takes_views { sort_views(&name, &found, settings)? } else { Vec::new() };
        let leading = if takes_views { views.len() } else { count_pointers(&name, &found, settings)? };
        let blank =
            |spelled: &String| if spelled == "int" { 0.to_send_value() } else { None::<Buffer>.to_send_value() };
        let blanks = found[..leading].iter().map(blank).collect();

        let named = |(index, name): (usize, String)| if name.is_empty() { format!("extra{index}") } else { name };
        let names = kernel.parameter_names().into_iter().skip(leading).enumerate().map(named);
        let (extras, threads) = (names.zip(found.into_iter().skip(leading)).collect(), kernel.max_block_size());
        let block = [WARP.min(threads), (threads / WARP).clamp(1, MOST_ROWS)];
        let mut filter = Self { kernel, name, block, views, blanks, extras, values: Vec::new() };
        filter.set_parameters(stream, settings.parameters.as_deref()).map(|()| filter)
    }

    /// Only views know their own sizes, so only then may the output have another.
    pub(super) fn takes_views(&self) -> bool {
        !self.views.is_empty()
    }

    /// If any is refused, all the old ones stay.
    pub(super) fn set_parameters(&mut self, stream: &Stream, given: Option<&gst::StructureRef>) -> Result<()> {
        let (name, extras) = (&self.name, self.extras.iter().map(|(name, _)| &**name).collect::<Vec<_>>());
        if let Some(unknown) = given.and_then(|given| given.fields().find(|field| !extras.contains(&field.as_str()))) {
            return Err(error!(INVALID_VALUE, "{name} has no extra parameter {unknown}; it has {extras:?}"));
        }
        let value =
            |(extra, spelled): &(String, String)| match (given.and_then(|given| given.value(extra).ok()), &**extra) {
                (Some(value), _) => Extra::new(stream, value, spelled)
                    .map_err(|failure| failure.with_prefix(format_args!("setting {extra}"))),
                (None, "time") => Ok(Extra::Time),
                (None, "frame") => Ok(Extra::Frame),
                (None, _) => Err(error!(
                    INVALID_VALUE,
                    "{name}'s {extra} has no value; give it one, as in parameters=\"p,{extra}=1\""
                )),
            };
        let values = self.extras.iter().map(value).collect::<Result<Vec<_>>>()?;
        // Values that come later, so that too narrow a type is refused now.
        let (blanks, later) =
            (self.blanks.iter().map(|blank| (**blank).clone()), values.iter().map(|it| it.value(0.5, i32::MAX as u64)));
        let checked = self.kernel.check(self.block, &blanks.chain(later).collect::<Vec<_>>());
        checked.map_err(|failure| failure.with_prefix(format_args!("setting {extras:?}")))?;
        self.values = values;
        Ok(())
    }

    /// The leading arguments, from the planes of the input, of the earlier frames, and of the output.
    pub(super) fn arrange(&self, inputs: &[Tensor], outputs: &[Tensor], size: [u32; 2]) -> Result<Vec<Value>> {
        if self.takes_views() {
            let (mut inputs, mut outputs) = (inputs.iter(), outputs.iter());
            return Ok(self
                .views
                .iter()
                .map(|is_input| if *is_input { inputs.next() } else { outputs.next() }.to_value())
                .collect());
        }
        let mut arguments = Vec::new();
        for plane in inputs.iter().zip(outputs).flat_map(|(input, output)| [input, output]) {
            let (bytes, view) = plane.parts()?;
            ensure!(
                view.strides[0] > 0,
                NOT_SUPPORTED,
                "the frame's rows run backwards, which takes a kernel of views"
            );
            arguments.extend([bytes.to_value(), view.strides[0].to_value()]);
        }
        arguments.extend(size.map(Value::from));
        Ok(arguments)
    }

    /// There is a thread for each pixel of `size`.
    pub(super) fn launch(
        &self,
        stream: &Stream,
        mut arguments: Vec<Value>,
        size: [u32; 2],
        (seconds, frame): (f64, u64),
    ) -> Result<()> {
        arguments.extend(self.values.iter().map(|extra| extra.value(seconds, frame)));
        self.kernel.launch(
            stream,
            [size[0].div_ceil(self.block[0]), size[1].div_ceil(self.block[1]), 1],
            self.block,
            &arguments,
        )
    }
}
