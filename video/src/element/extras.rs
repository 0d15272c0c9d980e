//! The values of a kernel's extra parameters, from the fields of a structure.

use glib::prelude::*;
use glib::{SendValue, Value};

use crate::ffi::cudagst::{DataType, Stream, Tensor, list_of};
use crate::types::{Result, ensure, error};

const LARGEST_FILE: u64 = 64 << 20;
/// The types that a table can have, each with the least and the greatest whole number that it holds.
const ELEMENTS: [(&str, DataType, Option<[f64; 2]>); 8] = [
    ("float", DataType::FLOAT32, None),
    ("double", DataType::FLOAT64, None),
    ("unsigned char", DataType::UINT8, Some([0.0, u8::MAX as f64])),
    ("signed char", DataType::INT8, Some([i8::MIN as f64, i8::MAX as f64])),
    ("unsigned short", DataType::UINT16, Some([0.0, u16::MAX as f64])),
    ("short", DataType::INT16, Some([i16::MIN as f64, i16::MAX as f64])),
    ("unsigned int", DataType::UINT32, Some([0.0, u32::MAX as f64])),
    ("int", DataType::INT32, Some([i32::MIN as f64, i32::MAX as f64])),
];

#[derive(Clone)]
pub(super) enum Extra {
    Given(SendValue),
    /// The frame's stream time, in seconds.
    Time,
    /// The frame's number.
    Frame,
}

/// Numbers in row-major order, with their shape.
#[derive(Default)]
struct Table(Vec<f64>, Vec<u64>);

fn parts_of(value: &Value) -> Option<Vec<SendValue>> {
    value.get::<gst::Array>().map(|it| it.to_vec()).or_else(|_| value.get::<gst::List>().map(|it| it.to_vec())).ok()
}

impl Table {
    fn stacked(rows: impl Iterator<Item = Result<Self>>) -> Result<Self> {
        let (mut numbers, mut inner, mut count) = (Vec::new(), None, 0);
        for row in rows {
            let Self(more, shape) = row?;
            ensure!(
                *inner.get_or_insert_with(|| shape.clone()) == shape,
                INVALID_VALUE,
                "row {} differs in length from the first",
                count + 1
            );
            numbers.extend(more);
            count += 1;
        }
        Ok(Self(numbers, [vec![count], inner.unwrap_or_default()].concat()))
    }

    fn of(value: &Value) -> Result<Self> {
        if let Some(parts) = parts_of(value) {
            return Self::stacked(parts.iter().map(|part| Self::of(part)));
        }
        let number = value.transform::<f64>().ok().and_then(|number| number.get().ok());
        Ok(Self(vec![number.ok_or_else(|| error!(INVALID_VALUE, "{value:?} is no number"))?], Vec::new()))
    }

    /// A row on each line, with spaces or commas between its numbers.
    fn read(path: &str) -> Result<Self> {
        let unreadable = |cause| error!(FILE_NOT_FOUND, "it cannot be read: {cause}");
        let details = std::fs::metadata(path).map_err(unreadable)?;
        ensure!(
            details.is_file() && details.len() <= LARGEST_FILE,
            INVALID_VALUE,
            "it is no file of up to {} MiB",
            LARGEST_FILE >> 20
        );
        let bytes = std::fs::read(path).map_err(unreadable)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let row = |line: &str| {
            let number = |word: &str| {
                word.parse()
                    .map_err(|_| error!(INVALID_VALUE, "{:?} is no number", word.chars().take(20).collect::<String>()))
            };
            let words =
                line.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
            words
                .map(number)
                .collect::<Result<Vec<f64>>>()
                .map(|numbers| (numbers.len() as u64, numbers))
                .map(|(count, numbers)| Self(numbers, vec![count]))
        };
        let lines =
            text.split(['\n', '\r']).filter_map(|line| line.split('#').next()).filter(|line| !line.trim().is_empty());
        let Self(numbers, mut shape) = Self::stacked(lines.map(row))?;
        ensure!(!numbers.is_empty(), INVALID_VALUE, "it has no numbers");
        if shape.contains(&1) {
            shape = vec![numbers.len() as u64];
        }
        Ok(Self(numbers, shape))
    }

    /// For a vector, an array or a struct.
    fn as_list(numbers: &[f64], shape: &[u64]) -> Result<SendValue> {
        let [_, inner @ ..] = shape else { return Ok(numbers[0].to_send_value()) };
        let parts =
            numbers.chunks(inner.iter().product::<u64>().max(1) as usize).map(|part| Self::as_list(part, inner));
        list_of(&parts.collect::<Result<Vec<_>>>()?)
    }

    /// For a parameter of the type `spelled`.
    fn argument(mut self, stream: &Stream, spelled: &str) -> Result<SendValue> {
        let view = spelled.strip_prefix("cudagst::view<").and_then(|rest| rest.strip_suffix('>')?.rsplit_once(", "));
        let Some(element) = view.map(|(element, _)| element).or(spelled.strip_suffix('*')) else {
            return Self::as_list(&self.0, &self.1);
        };
        let unknown =
            || error!(INVALID_VALUE, "a table goes to const floats or integers of up to 32 bits, not to {spelled}");
        let (_, dtype, limits) =
            ELEMENTS.iter().find(|(name, ..)| element.strip_prefix("const ") == Some(name)).ok_or_else(unknown)?;
        let is_unfit = |number: &&f64| {
            limits.is_some_and(|[least, most]| number.fract() != 0.0 || !(least..=most).contains(*number))
        };
        self.0
            .iter()
            .find(is_unfit)
            .map_or(Ok(()), |number| Err(error!(INVALID_VALUE, "{number} does not fit in {element}")))?;
        if view.is_some_and(|(_, rank)| rank == "2") && self.1.len() == 1 {
            self.1.insert(0, 1);
        }
        let bytes: Vec<_> = self.0.into_iter().flat_map(f64::to_le_bytes).collect();
        Ok(Tensor::upload(stream, DataType::FLOAT64, &self.1, &bytes)?.astype(stream, *dtype)?.to_send_value())
    }
}

impl Extra {
    /// A list is a vector or a table, and a string names a file that has one.
    pub(super) fn new(stream: &Stream, value: &SendValue, spelled: &str) -> Result<Self> {
        let is_number = ELEMENTS.iter().any(|(name, ..)| *name == spelled);
        let table = match value.get::<&str>() {
            Ok(path) if !is_number => {
                Table::read(path).map_err(|failure| failure.with_prefix(format_args!("the file {path:?}")))?
            }
            _ if parts_of(value).is_some() => Table::of(value)?,
            _ => return Ok(Self::Given(value.clone())),
        };
        table.argument(stream, spelled).map(Self::Given)
    }

    pub(super) fn value(&self, seconds: f64, frame: u64) -> Value {
        match self {
            Self::Given(value) => (**value).clone(),
            Self::Time => seconds.to_value(),
            Self::Frame => frame.to_value(),
        }
    }
}
