//! Tensors whose elements are structs.

use std::fmt;

use super::layout::Layout;
use crate::ffi::boxed;
use crate::types::{DataType, Result, ensure};

const MOST_FIELDS: usize = 1 << 16;

boxed! {
    /// The fields of a struct as the host has laid it out, which a launch compares with the kernel's.
    #[derive(Clone, PartialEq)]
    pub struct RecordType {
        pub(crate) size: u64,
        // By offset.
        pub(crate) fields: Vec<RecordField>,
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct RecordField {
    pub(crate) name: String,
    pub(crate) dtype: DataType,
    pub(crate) bytes: std::ops::Range<u64>,
}

impl fmt::Display for RecordField {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, dtype, bytes } = self;
        match (bytes.end - bytes.start) / dtype.size() {
            1 => write!(formatter, "{dtype} {name} at byte {}", bytes.start),
            count => write!(formatter, "{dtype} {name}[{count}] at byte {}", bytes.start),
        }
    }
}

impl RecordType {
    /// The field that has this byte.
    pub(crate) fn field_at(&self, offset: u64) -> Option<&RecordField> {
        let before = &self.fields[..self.fields.partition_point(|field| field.bytes.start <= offset)];
        before.last().filter(|field| field.bytes.contains(&offset))
    }

    /// Whether the last axis of `layout` is the bytes of one record.
    pub(super) fn fills_rows_of(&self, layout: &Layout) -> bool {
        layout.dtype == DataType::UINT8
            && layout.shape.last() == Some(&self.size)
            && (layout.packed || self.size == 1 || layout.strides.last() == Some(&1))
    }

    /// A struct with no fields yet.
    ///
    /// @size: its bytes, padding included
    pub fn new(size: u64) -> Self {
        Self { size, fields: Vec::new() }
    }

    /// Adds a number or an array of them, behind the fields that there are. A nested struct's fields are added singly.
    ///
    /// @name: such as `"mass"`, or `"position.x"` for a field of a nested struct
    /// @dtype: the type of the numbers, which is `UINT64` for a pointer
    /// @offset: how far into the struct the field is, in bytes
    /// @count: how many numbers it has
    pub fn add_field(&mut self, name: &str, dtype: DataType, offset: u64, count: u64) -> Result<()> {
        let free = self.fields.last().map_or(0, |field| field.bytes.end)..self.size;
        let end = offset.saturating_add(count.saturating_mul(dtype.size()));
        ensure!(
            offset >= free.start && end <= free.end,
            INVALID_VALUE,
            "the field {name} takes the bytes from {offset} to {end}, and those from {} to {} are free",
            free.start,
            free.end
        );
        ensure!(self.fields.len() < MOST_FIELDS, INVALID_VALUE, "a record has at most {MOST_FIELDS} fields");
        self.fields.extend((count > 0).then(|| RecordField { name: name.into(), dtype, bytes: offset..end }));
        Ok(())
    }

    /// Returns: the bytes of one record
    pub fn get_size(&self) -> u64 {
        self.size
    }

    /// Returns: each field's type, name and offset, as one text
    pub fn describe(&self) -> String {
        self.fields.iter().map(RecordField::to_string).collect::<Vec<_>>().join(", ")
    }
}
