use std::collections::BTreeMap;

use glib::{Bytes, Value};

use crate::ffi::boxed;
use crate::ffi::boxed::held_by;
use crate::memory::RecordType;
use crate::types::{Result, bail, ensure};

const DEEPEST: u32 = 64;
/// A kernel's parameters have no more bytes than this.
const MOST_VALUES: usize = 32 << 10;

boxed! {
    /// The value of a struct, an array or a vector, as a kernel's argument.
    ///
    /// A launch converts each part to the type that the kernel declares for it, with the checks of an argument.
    #[derive(Clone)]
    pub struct Aggregate {
        pub(super) contents: Contents,
        depth: u32,
    }
}

#[derive(Clone)]
pub(super) enum Contents {
    Named(BTreeMap<String, Value>),
    Listed(Vec<Value>),
    Record(RecordType, Bytes),
}

fn depth_around(value: &Value) -> Result<u32> {
    let depth = held_by::<Aggregate>(value).map_or(0, |inner| inner.depth) + 1;
    ensure!(depth <= DEEPEST, INVALID_VALUE, "the values are nested more than {DEEPEST} deep");
    Ok(depth)
}

/// A copy. GLib would complain of one that was never set.
fn copy_of(value: &Value) -> Value {
    if value.type_().is_valid() { value.clone() } else { Value::from_type(glib::Type::POINTER) }
}

impl Aggregate {
    pub(crate) fn as_list(&self) -> Option<&[Value]> {
        if let Contents::Listed(values) = &self.contents { Some(values) } else { None }
    }

    /// The same, with what `change` makes of each value that is no aggregate.
    pub(super) fn map(&self, change: &mut dyn FnMut(&Value) -> Result<Value>) -> Result<Value> {
        let mut changed = self.clone();
        let values: Vec<&mut Value> = match &mut changed.contents {
            Contents::Named(values) => values.values_mut().collect(),
            Contents::Listed(values) => values.iter_mut().collect(),
            Contents::Record(..) => Vec::new(),
        };
        for value in values {
            *value = match held_by::<Self>(value) {
                Some(inner) => inner.map(change)?,
                None => change(value)?,
            };
        }
        Ok(crate::ffi::boxed::into_value(changed))
    }

    /// A struct, whose fields `set()` gives.
    pub fn new() -> Self {
        Self { contents: Contents::Named(BTreeMap::new()), depth: 1 }
    }

    /// An array, a vector such as `float3`, a complex number, or a struct's fields in their order.
    ///
    /// @values: a value for each element
    pub fn new_list(values: &[Value]) -> Result<Self> {
        ensure!(values.len() <= MOST_VALUES, INVALID_VALUE, "{} values are more than a kernel can take", values.len());
        let depth = values.iter().try_fold(1, |most, value| depth_around(value).map(|depth| depth.max(most)))?;
        Ok(Self { contents: Contents::Listed(values.iter().map(copy_of).collect()), depth })
    }

    /// A struct that the host has laid out. It goes only to a parameter with the same fields.
    ///
    /// @record_type: its fields
    /// @bytes: its contents
    pub fn new_from_record(record_type: &RecordType, bytes: &[u8]) -> Result<Self> {
        let (wanted, given) = (record_type.size, bytes.len());
        ensure!(wanted == given as u64, INVALID_VALUE, "the record has {wanted} bytes, not {given}");
        Ok(Self { contents: Contents::Record(record_type.clone(), Bytes::from(bytes)), depth: 1 })
    }

    /// Gives a field its value, or another one.
    ///
    /// @name: the field's name, as the source has it
    /// @value: whatever a parameter of the field's type would take
    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        let Contents::Named(values) = &mut self.contents else {
            bail!(INVALID_VALUE, "a list or a record has no fields to set; make the aggregate with new()")
        };
        ensure!(values.len() < MOST_VALUES, INVALID_VALUE, "there are more fields than a kernel can take");
        self.depth = self.depth.max(depth_around(value)?);
        values.insert(name.into(), copy_of(value));
        Ok(())
    }
}
