//! The user's kernel, checked against the format, with the values of its extra parameters.

use glib::prelude::*;
use glib::{StrV, Value};
use gst_video::VideoInfo;

use super::settings::Settings;
use crate::ffi::cudagst::{Buffer, Context, Kernel, Module, Stream};
use crate::layout::{Plane, planes_of};
use crate::types::{Result, ensure, error};

/// An extra parameter of this name that is given no value gets the frame's time.
const TIME: &str = "time";
const WARP: u32 = 32;
const MOST_ROWS: u32 = 8;

pub(super) struct Filter {
    kernel: Kernel,
    name: String,
    block: [u32; 2],
    n_planes: usize,
    /// The name of each extra parameter.
    extras: Vec<String>,
    /// `None` stands for the time.
    values: Vec<Option<glib::SendValue>>,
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

impl Filter {
    pub(super) fn new(context: &Context, settings: &Settings, specimen: &VideoInfo) -> Result<Self> {
        let (format, planes, module) = (specimen.name(), planes_of(specimen)?, load(context, settings)?);
        let name = match (&settings.kernel, &module.list_kernels()[..]) {
            (Some(name), _) | (None, [name]) => name.clone(),
            (None, all) => {
                return Err(error!(NOT_FOUND, "the code has the kernels {all:?}; name one with the property kernel"));
            }
        };
        let (kernel, wanted) = (module.kernel(&name)?, leading_parameters(&planes));
        let found = kernel.signature();
        ensure!(
            found.len() >= wanted.len() && found.iter().zip(&wanted).all(|(found, (types, _))| types.contains(found)),
            INVALID_VALUE,
            "for {format} the kernel's parameters must begin ({}), and {name} has ({})",
            wanted.iter().map(|(types, name)| format!("{} {name}", types[0])).collect::<Vec<_>>().join(", "),
            found.join(", ")
        );

        let named = |(index, name): (usize, String)| if name.is_empty() { format!("extra{index}") } else { name };
        let extras = kernel.parameter_names().into_iter().skip(wanted.len()).enumerate().map(named).collect();
        let threads = kernel.max_block_size();
        let block = [WARP.min(threads), (threads / WARP).clamp(1, MOST_ROWS)];
        let mut filter = Self { kernel, name, block, n_planes: planes.len(), extras, values: Vec::new() };
        filter.set_parameters(settings.parameters.as_deref()).map(|()| filter)
    }

    /// If any is refused, all the old ones stay.
    pub(super) fn set_parameters(&mut self, given: Option<&gst::StructureRef>) -> Result<()> {
        let Self { name, extras, .. } = &*self;
        if let Some(unknown) =
            given.and_then(|given| given.fields().find(|field| !extras.iter().any(|it| it == field.as_str())))
        {
            return Err(error!(INVALID_VALUE, "{name} has no extra parameter {unknown}; it has {extras:?}"));
        }
        let value = |extra: &String| match given.and_then(|given| given.value(extra).ok()) {
            None if extra != TIME => Err(error!(
                INVALID_VALUE,
                "{name}'s {extra} has no value; give it one, as in parameters=\"p,{extra}=1\""
            )),
            value => Ok(value.cloned()),
        };
        let values = extras.iter().map(value).collect::<Result<Vec<_>>>()?;

        let mut arguments = Vec::new();
        arguments.extend((0..2 * self.n_planes).flat_map(|_| [None::<Buffer>.to_value(), 0.to_value()]));
        arguments.extend([0, 0].map(Value::from));
        // Not a whole number, so that an integer is refused now, and not at the second frame.
        arguments.extend(extra_arguments(&values, 0.5));
        self.kernel
            .check(self.block, &arguments)
            .map_err(|failure| failure.with_prefix(format_args!("setting {extras:?}")))?;
        self.values = values;
        Ok(())
    }

    /// `planes` has each plane's input and then its output, with their pitches.
    pub(super) fn launch(&self, stream: &Stream, planes: &[(Buffer, i64)], size: [u32; 2], seconds: f64) -> Result<()> {
        let planes = planes.iter().flat_map(|(bytes, pitch)| [bytes.to_value(), pitch.to_value()]);
        let arguments: Vec<_> =
            planes.chain(size.map(Value::from)).chain(extra_arguments(&self.values, seconds)).collect();
        self.kernel.launch(stream, [0, 1].map(|axis| size[axis].div_ceil(self.block[axis])), self.block, &arguments)
    }
}

fn extra_arguments(values: &[Option<glib::SendValue>], seconds: f64) -> impl Iterator<Item = Value> {
    values.iter().map(move |value| value.as_deref().map_or_else(|| seconds.to_value(), Value::clone))
}
