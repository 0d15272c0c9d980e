//! Reads the name of a C++ type into a `Parameter`.

use std::sync::Arc;

use super::names::last_list;
use super::parameter::{Composite, HANDLE, Kind, Parameter, Parts, Pointee, SURFACE, TEXTURE, View};
use crate::types::{DataType, Result, bail, ensure};

const CHAR: DataType = if std::ffi::c_char::MIN == 0 { DataType::UINT8 } else { DataType::INT8 };

/// Each scalar type as the demangler spells it, and the stem of its vector types.
const SCALARS: [(&str, &str, DataType); 26] = [
    ("bool", "", DataType::BOOL),
    ("char", "", CHAR),
    ("signed char", "char", DataType::INT8),
    ("unsigned char", "uchar", DataType::UINT8),
    ("short", "short", DataType::INT16),
    ("unsigned short", "ushort", DataType::UINT16),
    ("int", "int", DataType::INT32),
    ("unsigned int", "uint", DataType::UINT32),
    ("long", "long", DataType::INT64),
    ("unsigned long", "ulong", DataType::UINT64),
    ("long long", "longlong", DataType::INT64),
    ("unsigned long long", "ulonglong", DataType::UINT64),
    ("wchar_t", "", DataType::INT32),
    ("char8_t", "", DataType::UINT8),
    ("char16_t", "", DataType::UINT16),
    ("char32_t", "", DataType::UINT32),
    ("__half", "__half", DataType::FLOAT16),
    ("_Float16", "", DataType::FLOAT16),
    ("__nv_bfloat16", "__nv_bfloat16", DataType::BFLOAT16),
    ("__nv_fp8_e4m3", "", DataType::FLOAT8_E4M3FN),
    ("__nv_fp8_e5m2", "", DataType::FLOAT8_E5M2),
    ("__nv_fp8_e8m0", "", DataType::FLOAT8_E8M0FNU),
    ("__half_raw", "", DataType::FLOAT16),
    ("__nv_bfloat16_raw", "", DataType::BFLOAT16),
    ("float", "float", DataType::FLOAT32),
    ("double", "double", DataType::FLOAT64),
];

/// The names that people write, which a compiler would have resolved.
const TYPEDEFS: [(&[&str], &str); 14] = [
    (&["int8_t"], "signed char"),
    (&["uint8_t"], "unsigned char"),
    (&["int16_t"], "short"),
    (&["uint16_t"], "unsigned short"),
    (&["int32_t"], "int"),
    (&["uint32_t", "uint"], "unsigned int"),
    (&["int64_t", "ptrdiff_t", "ssize_t", "intptr_t"], "long"),
    (&["uint64_t", "size_t", "uintptr_t"], "unsigned long"),
    (&["CUdeviceptr"], HANDLE),
    (&["half"], "__half"),
    (&["half2"], "__half2"),
    (&["nv_bfloat16"], "__nv_bfloat16"),
    (&["cuComplex", "cuFloatComplex"], "float2"),
    (&["cuDoubleComplex"], "double2"),
];

/// A type, taken apart.
struct Spelling {
    base: String,
    /// For each `*` or `&`, innermost first: the mark, and whether what it points to is `const`.
    indirections: Vec<(char, bool)>,
}

impl Parameter {
    /// From a demangled type.
    pub(in crate::kernel) fn demangled(text: &str) -> Self {
        // `float (*) [3]` points to floats, and anything else with `(*)` to a function.
        if let Some((before, after)) = text.split_once("(*").filter(|(before, _)| nesting(before) == 0) {
            let element = if after.ends_with(']') { format!("{before}*") } else { "const void*".into() };
            return Self { name: text.into(), ..Self::demangled(&element) };
        }
        Spelling::read(text).map_or_else(|_| Self::named(text), Self::from)
    }

    /// From the compiler's description. `plain` is `declared` with each enum replaced by its integer type.
    pub(in crate::kernel) fn described(declared: &str, size: usize, alignment: u64, plain: &str) -> Self {
        let plain = Self::demangled(plain);
        let kind = match plain.kind {
            kind if kind == Kind::Named || plain.size != size => Kind::Struct,
            Kind::Pointer(pointee) => Kind::Pointer(Pointee { alignment: alignment.max(1), ..pointee }),
            kind => kind,
        };
        Self { name: Self::demangled(declared).name, size, kind, composite: plain.composite }
    }

    /// From what a user wrote.
    pub(in crate::kernel) fn written(text: &str) -> Result<Self> {
        if text.contains("(*") {
            return Ok(Self::demangled(text));
        }
        let mut spelling = Spelling::read(text)?;
        if let Some((_, meaning)) =
            TYPEDEFS.iter().find(|(names, _)| names.contains(&spelling.base.trim_start_matches("std::")))
        {
            spelling.base = meaning.to_string();
        }
        if [TEXTURE, SURFACE].contains(&&*spelling.base) && !spelling.indirections.is_empty() {
            spelling.base = HANDLE.into();
        }
        ensure!(spelling.base != "void" || !spelling.indirections.is_empty(), INVALID_VALUE, "no parameter is void");
        Ok(spelling.into())
    }
}

fn nesting(text: &str) -> isize {
    text.matches('<').count() as isize - text.matches('>').count() as isize
}

/// Words, `*` and `&`. Template arguments stay inside their word.
fn tokens(text: &str) -> Vec<String> {
    let (mut tokens, mut depth) = (vec![String::new()], 0);
    for character in text.chars() {
        depth += i32::from(character == '<') - i32::from(character == '>');
        match (character, tokens.last_mut()) {
            ('*' | '&', _) if depth == 0 => tokens.extend([character.into(), String::new()]),
            _ if depth == 0 && character.is_whitespace() => tokens.push(String::new()),
            (_, Some(word)) => word.push(character),
            (_, None) => {}
        }
    }
    tokens.retain(|token| !token.is_empty());
    tokens
}

/// The demangler's spelling of an integer type whose words may come in any order.
fn integer_type(words: &[String]) -> Option<String> {
    let count = |word: &str| words.iter().filter(|other| *other == word).count();
    let [signed, unsigned, char, short, int, long, wide] =
        ["signed", "unsigned", "char", "short", "int", "long", "__int128"].map(count);
    (signed + unsigned + char + short + int + long + wide == words.len() && signed + unsigned <= 1).then_some(())?;
    let width = match (char, short, int, long, wide) {
        (1, 0, 0, 0, 0) if signed == 1 => "signed char",
        (1, 0, 0, 0, 0) => "char",
        (0, 1, 0..=1, 0, 0) => "short",
        (0, 0, 0..=1, 0, 0) if !words.is_empty() => "int",
        (0, 0, 0..=1, 1, 0) => "long",
        (0, 0, 0..=1, 2, 0) => "long long",
        (0, 0, 0, 0, 1) => "__int128",
        _ => return None,
    };
    Some(format!("{}{width}", if unsigned == 1 { "unsigned " } else { "" }))
}

impl Spelling {
    fn read(text: &str) -> Result<Self> {
        let (mut words, mut indirections, mut constant) = (Vec::new(), Vec::new(), false);
        let mut well_formed = nesting(text) == 0;
        for token in tokens(text) {
            match token.as_str() {
                "const" => constant = true,
                "volatile" | "restrict" | "__restrict" | "__restrict__" | "struct" | "class" => {}
                "*" | "&" => indirections.extend(token.chars().map(|mark| (mark, std::mem::take(&mut constant)))),
                word => {
                    let outside = word.split('<').next().unwrap_or_default();
                    well_formed &= indirections.is_empty()
                        && outside.starts_with(|first: char| !first.is_numeric())
                        && outside.chars().all(|character| character.is_alphanumeric() || "_:".contains(character));
                    words.push(token);
                }
            }
        }
        match (integer_type(&words), &words[..]) {
            (Some(base), _) if well_formed => Ok(Self { base, indirections }),
            (None, [base]) if well_formed => Ok(Self { base: base.clone(), indirections }),
            _ => {
                bail!(INVALID_VALUE, "{text:?} is not a type; write it as in \"const float*\", with no parameter name")
            }
        }
    }

    fn name(&self) -> String {
        let mut name = self.base.clone();
        for (level, (mark, constant)) in self.indirections.iter().enumerate() {
            match (constant, level) {
                (true, 0) => name.insert_str(0, "const "),
                (true, _) => name.push_str(" const"),
                (false, _) => {}
            }
            name.push(*mark);
        }
        name
    }
}

fn scalar(base: &str) -> Option<DataType> {
    SCALARS.iter().find(|(name, ..)| *name == base).map(|(.., dtype)| *dtype)
}

/// The element type and the count of `float4` and its like.
fn vector(base: &str) -> Option<(DataType, u64)> {
    if let Some(rest) = base.strip_prefix("__nv_fp") {
        // Such as `8x4_e4m3`. The narrower types have no `DataType`, and count as their bytes.
        let (width, format) = rest.split_once('_')?;
        let (bits, count) = width.split_once('x').unwrap_or((width, "1"));
        let count: u64 = count.parse().ok().filter(|count| (1..=4).contains(count))?;
        return match bits {
            "8" => Some((scalar(&format!("__nv_fp8_{format}"))?, count)),
            "6" => Some((DataType::UINT8, count)),
            "4" => Some((DataType::UINT8, count.div_ceil(2))),
            _ => None,
        };
    }
    let base = if base == "dim3" { "uint3" } else { base };
    let base = ["_16a", "_32a", "_raw"].iter().fold(base, |base, suffix| base.trim_end_matches(suffix));
    let (stem, count) = base.split_at_checked(base.len().checked_sub(1)?)?;
    let count = count.parse().ok().filter(|count| (1..=4).contains(count))?;
    SCALARS.iter().find(|(_, name, _)| !stem.is_empty() && *name == stem).map(|(.., dtype)| (*dtype, count))
}

/// The type of the parts of libcu++'s or Thrust's `complex`.
fn complex(base: &str) -> Option<DataType> {
    let (scope, part) = base.split_once("complex<")?;
    let is_scope = scope.is_empty() || scope.ends_with("::") && nesting(scope) == 0;
    scalar(part.strip_suffix('>')?.trim()).filter(|_| is_scope)
}

fn complex_of(part: DataType) -> Option<DataType> {
    [DataType::COMPLEX64, DataType::COMPLEX128].into_iter().find(|complex| complex.part() == Some(part))
}

/// The tensors that a pointer to `base` takes, and the alignment that it needs.
fn elements(base: &str) -> (Option<[DataType; 2]>, u64) {
    if let Some(dtype) = scalar(base) {
        (Some([dtype; 2]), dtype.size())
    } else if let Some((dtype, count)) = vector(base) {
        let alignment =
            if base.ends_with("_32a") { 32 } else { (dtype.size() * if count == 3 { 1 } else { count }).min(16) };
        (Some([dtype, complex_of(dtype).filter(|_| count == 2).unwrap_or(dtype)]), alignment)
    } else if let Some(part) = complex(base) {
        (Some([complex_of(part).unwrap_or(part); 2]), 2 * part.size())
    } else if base.ends_with("__int128") && !base.contains('<') {
        (Some([DataType::INT64, DataType::UINT64]), 16)
    } else {
        (None, 1)
    }
}

/// The parts of a vector or of a complex number.
fn built_in_parts(base: &str) -> Option<Arc<Composite>> {
    let (dtype, count) = vector(base).filter(|_| scalar(base).is_none()).or_else(|| Some((complex(base)?, 2)))?;
    let (name, ..) = SCALARS.iter().find(|(name, _, known)| *known == dtype && *name != "char")?;
    let part = Parameter::demangled(name);
    let parts = if complex(base).is_some() { Parts::Complex(part) } else { Parts::Elements(part) };
    Some(Arc::new(Composite { size: (dtype.size() * count) as usize, parts }))
}

fn view(base: &str) -> Option<Parameter> {
    let [element, rank] = last_list(base.strip_prefix("cudagst::view").filter(|it| it.starts_with('<'))?, '>')?[..]
    else {
        return None;
    };
    let rank = rank.trim_start_matches("(int)").parse().ok().filter(|rank| (1..=View::MOST_AXES).contains(rank))?;
    // A view of views would have this recur as deeply as the text nests.
    (!element.contains("cudagst::view")).then_some(())?;
    let (pointer, element_size) =
        (Parameter::written(&format!("{element}*")).ok()?, Parameter::written(element).ok()?.size);
    let Kind::Pointer(element) = pointer.kind else { return None };
    let view = View { element, element_size, rank };
    let name = format!("cudagst::view<{}, {rank}>", pointer.name.strip_suffix('*')?);
    Some(Parameter { name, size: view.size(), kind: Kind::View(view), ..pointer })
}

fn by_value(base: &str) -> (usize, Kind) {
    let Some(dtype) = scalar(base) else {
        return match (base, built_in_parts(base)) {
            (TEXTURE, _) => (8, Kind::Texture),
            (SURFACE, _) => (8, Kind::Surface),
            ("__int128", _) => (16, Kind::Integer { min: i128::MIN, max: i128::MAX }),
            ("unsigned __int128", _) => (16, Kind::Integer { min: 0, max: i128::MAX }),
            (_, Some(composite)) => (composite.size, Kind::Struct),
            _ => (0, Kind::Named),
        };
    };
    let kind = dtype.limits().map_or(Kind::Float(dtype), |(min, max)| Kind::Integer { min, max });
    (dtype.size() as usize, kind)
}

impl From<Spelling> for Parameter {
    fn from(spelling: Spelling) -> Self {
        if let Some(view) = view(&spelling.base) {
            return if spelling.indirections.is_empty() { view } else { Self::pointer_to_view(spelling.name()) };
        }
        let pointer = |(dtypes, alignment), constant: bool| {
            (8, Kind::Pointer(Pointee { dtypes, alignment, writable: !constant }))
        };
        let (size, kind) = match spelling.indirections[..] {
            [] => by_value(&spelling.base),
            [(_, constant)] => pointer(elements(&spelling.base), constant),
            [.., (_, constant)] => pointer((Some([DataType::UINT64, DataType::INT64]), 8), constant),
        };
        let composite = built_in_parts(&spelling.base).filter(|_| spelling.indirections.len() < 2);
        Self { name: spelling.name(), size, kind, composite }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::seeded;

    fn pointee(text: &str) -> (Option<[DataType; 2]>, u64, bool) {
        let Kind::Pointer(pointee) = Parameter::demangled(text).kind else { panic!("{text} is no pointer") };
        (pointee.dtypes, pointee.alignment, pointee.writable)
    }

    #[test]
    fn knows_what_pointers_point_to() {
        use DataType as D;
        assert_eq!(pointee("float const*"), (Some([D::FLOAT32; 2]), 4, false));
        assert_eq!(pointee("float* const"), (Some([D::FLOAT32; 2]), 4, true));
        assert_eq!(pointee("float4*"), (Some([D::FLOAT32; 2]), 16, true));
        assert_eq!(pointee("uchar3*"), (Some([D::UINT8; 2]), 1, true));
        assert_eq!(pointee("float2*"), (Some([D::FLOAT32, D::COMPLEX64]), 8, true));
        assert_eq!(pointee("__nv_bfloat162*"), (Some([D::BFLOAT16; 2]), 4, true));
        assert_eq!(pointee("cuda::std::__4::complex<double>*"), (Some([D::COMPLEX128; 2]), 16, true));
        assert_eq!(pointee("short const (*) [3]"), (Some([D::INT16; 2]), 2, false));
        assert_eq!(pointee("float const**"), (Some([D::UINT64, D::INT64]), 8, true));
        assert_eq!(pointee("Pair<float const*, int>*"), (None, 1, true));
        assert_eq!(Parameter::demangled("Box<void (*)(int)>").kind, Kind::Named);
    }

    #[test]
    fn refuses_what_is_no_type() {
        for text in ["", "void", "float x", "float* x", "unsigned float", "long long long", "4", "A<int", "int[3]", "*"]
        {
            assert!(Parameter::written(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn word_order_and_spacing_do_not_matter(
            (base, words) in select(&SCALARS[..]).prop_flat_map(|(base, ..)| {
                (Just(base), Just(base.split(' ').chain(["const"]).collect::<Vec<_>>()).prop_shuffle())
            }),
            space in " {1,3}",
            tail in select(&["", " const", "__restrict__"][..]),
        ) {
            let written = Parameter::written(&format!("{}{space}*{tail}", words.join(&space))).unwrap();
            prop_assert_eq!(&written.name, &format!("const {base}*"));
            prop_assert_eq!(written, Parameter::demangled(&format!("{base} const*")));
        }

        #[test]
        fn a_name_reads_back_as_itself(text in "((const|unsigned|long|int|float4|é|A|size_t|[*&<>(),:])[ ]?){0,6}") {
            if let Ok(parameter) = Parameter::written(&text) {
                prop_assert_eq!(Parameter::written(&parameter.name).unwrap(), parameter);
            }
        }
    }
}
