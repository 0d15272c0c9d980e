//! The types that the compiler has described, in the flat form that the cache holds, and the parameters that they make.

use std::sync::Arc;

use super::parameter::{Composite, Field, Kind, Parameter, Parts, Pointee, View};
use crate::types::DataType;

/// The field that tells a view from a struct of the same name, since the compiler leaves namespaces out.
const VIEW_DATA: &str = "cudagst_data";
/// How the compiler's name for a base class's part of a struct starts.
const BASE: &str = "__b_";
const LARGEST: u64 = 1 << 40;
/// A larger struct, like a union, could have too many nested fields to visit.
const MOST_SEARCHED: usize = 4096;

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Its name says all that is known.
    Opaque,
    Enum,
    /// Its size is its length, and its one member its element.
    Array,
    Struct,
    /// Its one member, if it has one, is what it points to.
    Pointer,
    /// The same, to an array or a function, which its name leaves out.
    RoughPointer,
}

/// The name, the first bit, the width of a bit-field or else 0, and the index of the type.
pub(super) type Member = (String, u64, u64, u32);

/// The form, the name, the size and the members, whose types are earlier in the table.
pub(in crate::kernel) type TypeRecord = (u8, String, u64, Vec<Member>);

#[derive(Default)]
pub(in crate::kernel) struct TypeTable(pub(in crate::kernel) Vec<TypeRecord>);

/// The debug information does not say whether an enum is signed.
fn either_sign(size: usize) -> Option<[DataType; 2]> {
    use DataType as D;
    let all = [[D::INT8, D::UINT8], [D::INT16, D::UINT16], [D::INT32, D::UINT32], [D::INT64, D::UINT64]];
    all.into_iter().find(|[signed, _]| signed.size() == size as u64)
}

fn fields(members: &[Member], types: &[Parameter], size: usize) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    for (name, first, width, index) in members {
        let (first, mut parameter) = (usize::try_from(*first).ok()?, types.get(*index as usize)?.clone());
        let width = if *width > 0 { *width as usize } else { 8 * parameter.size };
        let bits = first..first.checked_add(width).filter(|end| *end <= 8 * size)?;
        if let (Kind::Integer { min, max }, 1..=64) = (&mut parameter.kind, width) {
            // An enum's range reaches both ways.
            let is_signed = *min < 0 && *max < -*min;
            (*min, *max) = ((*min).max(-1 << (width - 1)), (*max).min((1 << (width - usize::from(is_signed))) - 1));
        }
        match parameter.composite.as_deref().filter(|_| parameter.kind == Kind::Struct) {
            Some(Composite { parts: Parts::Fields(inner), .. }) if name.is_empty() || name.starts_with(BASE) => {
                let moved = |it: &Field| Field { bits: first + it.bits.start..first + it.bits.end, ..it.clone() };
                fields.extend(inner.iter().map(moved));
            }
            Some(Composite { parts: Parts::Fields(inner), .. }) if inner.is_empty() => {}
            _ if name.is_empty() || width == 0 => {}
            _ => fields.push(Field { name: name.clone(), bits, is_alternative: false, parameter }),
        }
    }
    fields.sort_by_key(|field| field.bits.start);
    let mut reached = 0;
    for index in 0..fields.len() {
        let (bits, next) = (fields[index].bits.clone(), fields.get(index + 1).map(|next| next.bits.start));
        fields[index].is_alternative = bits.start < reached || next.is_some_and(|next| next < bits.end);
        reached = reached.max(bits.end);
    }
    Some(fields)
}

/// What a type's parts need, which is all but an `alignas` of the user's.
fn alignment_of(whole: &Parameter) -> u64 {
    let of_parts = match (Parameter::demangled(&format!("{}*", whole.name)).kind, whole.composite.as_deref()) {
        (Kind::Pointer(Pointee { dtypes: Some(_), alignment, .. }), _) => alignment,
        (_, Some(Composite { parts, .. })) if whole.kind == Kind::Struct && whole.size <= MOST_SEARCHED => {
            match parts {
                Parts::Elements(part) | Parts::Complex(part) => alignment_of(part),
                Parts::Fields(fields) => fields
                    .iter()
                    .filter(|field| !field.is_alternative)
                    .map(|field| alignment_of(&field.parameter))
                    .max()
                    .unwrap_or(1),
            }
        }
        _ if whole.kind == Kind::Struct => 1,
        _ => 8,
    };
    // A packed struct needs less.
    of_parts.min(1 << (whole.size | 16).trailing_zeros())
}

fn pointer(name: &str, pointee: Option<&Parameter>) -> Parameter {
    if let Some(Parameter { kind: Kind::View(_), .. }) = pointee {
        return Parameter::pointer_to_view(name.into());
    }
    let mut pointer = Parameter::written(name).unwrap_or_else(|_| Parameter::demangled("void*"));
    if let (Kind::Pointer(Pointee { dtypes: dtypes @ None, alignment, .. }), Some(pointee)) =
        (&mut pointer.kind, pointee)
    {
        if let Kind::Integer { .. } = pointee.kind {
            (*dtypes, *alignment) = (either_sign(pointee.size), pointee.size.next_power_of_two() as u64);
        } else if pointee.kind == Kind::Struct {
            *dtypes = pointee.composite.as_deref().map(|whole| [dtype_of(whole), DataType::UINT8]);
            (*alignment, pointer.composite) = (alignment_of(pointee), pointee.composite.clone());
        }
    }
    pointer
}

/// The type that all the fields have, or else that of bytes.
fn dtype_of(whole: &Composite) -> DataType {
    let of_part = |part: &Parameter| match (part.kind, Parameter::demangled(&format!("{}*", part.name)).kind) {
        (_, Kind::Pointer(Pointee { dtypes: Some([dtype, _]), .. })) => dtype,
        (Kind::Struct, _) => part.composite.as_deref().map_or(DataType::UINT8, dtype_of),
        _ => DataType::UINT8,
    };
    match &whole.parts {
        Parts::Elements(part) | Parts::Complex(part) => of_part(part),
        Parts::Fields(fields) if whole.size > MOST_SEARCHED || fields.iter().any(|field| field.is_alternative) => {
            DataType::UINT8
        }
        Parts::Fields(fields) => {
            let all = fields.iter().map(|field| of_part(&field.parameter));
            all.reduce(|a, b| if a == b { a } else { DataType::UINT8 }).unwrap_or(DataType::UINT8)
        }
    }
}

/// `data` is the type of the view's pointer.
fn view(name: &str, data: &Parameter) -> Option<Parameter> {
    let rank = name.strip_suffix('>')?.rsplit(',').next()?;
    let mut parameter = Parameter::demangled(&format!("cudagst::view<{}, {rank}>", data.name.strip_suffix('*')?));
    let (Kind::View(view), Kind::Pointer(element)) = (&mut parameter.kind, data.kind) else { return None };
    if view.element_size == 0 {
        let size = data.composite.as_ref().map(|it| it.size).or(element.dtypes.map(|[dtype, _]| dtype.size() as usize));
        // A struct's own alignment divides its size.
        let alignment = size.map_or(1, |size| 1 << (size | 16).trailing_zeros());
        *view = View { element: Pointee { alignment, ..element }, element_size: size.unwrap_or(0), ..*view };
        parameter.composite = data.composite.clone();
    }
    Some(parameter)
}

fn parameter((form, name, size, members): &TypeRecord, types: &[Parameter]) -> Option<Parameter> {
    let (size, target) = (*size.min(&LARGEST) as usize, members.first().and_then(|it| types.get(it.3 as usize)));
    let whole = |name, size, parts: Option<Parts>| Parameter {
        name,
        size,
        kind: Kind::Struct,
        composite: parts.map(|parts| Arc::new(Composite { size, parts })),
    };
    let built_in = || Parameter::written(name).ok().filter(|known| known.kind != Kind::Named);
    // The user's own `int2`, in a namespace, need not have CUDA's fields.
    let is_namesake = |known: &Parameter| match known.composite.as_deref().map(|whole| &whole.parts) {
        Some(Parts::Elements(part) | Parts::Complex(part))
            if name.ends_with(['1', '2', '3', '4']) && !name.starts_with('_') =>
        {
            members.iter().any(|member| types.get(member.3 as usize).is_some_and(|it| it.kind != part.kind))
        }
        _ => false,
    };
    let forms = [Form::Opaque, Form::Enum, Form::Array, Form::Struct, Form::Pointer, Form::RoughPointer];
    Some(match forms.get(usize::from(*form))? {
        Form::Opaque => built_in().unwrap_or_else(|| whole(name.clone(), size, None)),
        Form::Enum => {
            let values = 1i128 << (8 * either_sign(size)?[0].size());
            Parameter { size, kind: Kind::Integer { min: -values / 2, max: values - 1 }, ..Parameter::named(name) }
        }
        Form::Array => {
            let (element, total) = (target?, target?.size.checked_mul(size).filter(|it| *it as u64 <= LARGEST)?);
            let (stem, inner) = element.name.split_at(element.name.find('[').unwrap_or(element.name.len()));
            whole(format!("{stem}[{size}]{inner}"), total, Some(Parts::Elements(element.clone())))
        }
        Form::Struct if members.first().is_some_and(|(first, ..)| first == VIEW_DATA) => view(name, target?)?,
        Form::Struct => {
            built_in().filter(|known| size == 0 || known.size == size && !is_namesake(known)).unwrap_or_else(|| {
                whole(name.clone(), size, fields(members, types, size).filter(|_| size > 0).map(Parts::Fields))
            })
        }
        Form::Pointer | Form::RoughPointer => pointer(name, target),
    })
}

impl TypeTable {
    pub(super) fn add(&mut self, form: Form, name: String, size: u64, members: Vec<Member>) -> u32 {
        self.0.push((form as u8, name, size, members));
        self.0.len() as u32 - 1
    }

    /// Whether only the probe can tell all about this type: an enum's sign, or the alignment of a struct.
    pub(in crate::kernel) fn needs_probe(&self, index: u32) -> bool {
        let form_of = |index: u32| self.0.get(index as usize).map(|(form, name, _, members)| (*form, name, members));
        let Some((form, name, members)) = form_of(index) else { return false };
        let is_users = || matches!(Parameter::demangled(name).kind, Kind::Pointer(Pointee { dtypes: None, .. }));
        let is_compound = |member: &Member| form_of(member.3).is_some_and(|(form, ..)| form != Form::Opaque as u8);
        [Form::Enum as u8, Form::RoughPointer as u8].contains(&form)
            || form == Form::Pointer as u8 && members.iter().any(is_compound) && is_users()
    }

    /// One for each type.
    pub(in crate::kernel) fn parameters(&self) -> Vec<Parameter> {
        let mut types = Vec::new();
        for record in &self.0 {
            types.push(parameter(record, &types).unwrap_or_else(|| Parameter::named(&record.1)));
        }
        types
    }
}
