//! Compares a record that the host has laid out with the struct that a kernel declares.

use crate::kernel::signature::parameter::{Composite, Kind, Parameter, Parts};
use crate::memory::RecordType;
use crate::types::DataType;

/// Whether a number of this type has the bits of the parameter's.
fn holds(dtype: DataType, parameter: &Parameter) -> bool {
    use DataType as D;
    let (is_signed, is_unsigned) = (
        [D::INT8, D::INT16, D::INT32, D::INT64].contains(&dtype),
        [D::UINT8, D::UINT16, D::UINT32, D::UINT64].contains(&dtype),
    );
    dtype.size() == parameter.size as u64
        && match parameter.kind {
            Kind::Float(wanted) => dtype == wanted,
            Kind::Integer { max: 1, .. } => dtype == D::BOOL,
            _ if parameter.name == "char" => is_signed || is_unsigned,
            Kind::Integer { min, max } if min < 0 && max >= -min => is_signed || is_unsigned,
            Kind::Integer { min, .. } => {
                if min < 0 {
                    is_signed
                } else {
                    is_unsigned
                }
            }
            _ => is_signed || is_unsigned,
        }
}

/// A record may have `position` for a struct's `position.x`, or the reverse for a vector. NumPy names a field `f0` itself.
fn is_same_field(theirs: &str, path: &[&str]) -> bool {
    let is_unnamed = |name: &str| name.strip_prefix('f').is_some_and(|number| number.parse::<u32>().is_ok());
    theirs.split('.').zip(path).all(|(theirs, ours)| theirs == *ours || is_unnamed(theirs))
}

/// `count` numbers from `offset` on.
fn check_run(
    record: &RecordType,
    parameter: &Parameter,
    offset: usize,
    count: usize,
    path: &[&str],
) -> Result<(), String> {
    let (mut at, end) = (offset as u64, (offset + count * parameter.size) as u64);
    while at < end {
        let field = record.field_at(at);
        let fits = field.filter(|field| {
            let dtype = field.dtype.part().unwrap_or(field.dtype);
            holds(dtype, parameter)
                && (at - field.bytes.start).is_multiple_of(dtype.size())
                && is_same_field(&field.name, path)
        });
        let Some(field) = fits else {
            let theirs = field.map_or("nothing".into(), ToString::to_string);
            return Err(format!("{theirs}, where the kernel has {} {} at byte {at}", parameter.name, path.join(".")));
        };
        at = field.bytes.end;
    }
    Ok(())
}

fn check_parts<'a>(
    record: &RecordType,
    whole: &'a Composite,
    offset: usize,
    path: &mut Vec<&'a str>,
) -> Result<(), String> {
    let check_each = |part: &'a Parameter, offset: usize, count: usize, path: &mut Vec<&'a str>| match (
        part.kind,
        &part.composite,
    ) {
        (Kind::Struct, Some(inner)) => {
            (0..count).try_for_each(|index| check_parts(record, inner, offset + index * part.size, path))
        }
        (Kind::Struct | Kind::Named | Kind::Untyped, _) => Ok(()),
        (Kind::View(_), _) => {
            Err(format!("bytes where the kernel has the view {}, which only a tensor can fill", path.join(".")))
        }
        _ if part.size > 8 => Ok(()),
        _ => check_run(record, part, offset, count, path),
    };
    match &whole.parts {
        Parts::Elements(part) | Parts::Complex(part) => check_each(part, offset, whole.size / part.size.max(1), path),
        // A record has no way to say what these are.
        Parts::Fields(fields) => {
            fields.iter().filter(|it| !it.is_alternative && !it.is_bit_field()).try_for_each(|field| {
                path.push(&field.name);
                check_each(&field.parameter, offset + field.bits.start / 8, 1, path).map(|()| _ = path.pop())
            })
        }
    }
}

/// The error goes on from "a record with".
pub(super) fn check(record: &RecordType, whole: &Composite) -> Result<(), String> {
    if record.size != whole.size as u64 {
        let advice = if record.size < whole.size as u64 { "; for NumPy, make its dtype with align=True" } else { "" };
        return Err(format!("{} bytes, where the kernel's struct has {}{advice}", record.size, whole.size));
    }
    check_parts(record, whole, 0, &mut Vec::new())
}
