//! Asks the compiler for kernels' parameter types.
//!
//! An `extern "C"` symbol has none, and a mangled one does not tell an enum from a struct. So the source is
//! compiled again with a template behind it, whose instances have all that in their mangled names.

use super::names::{last_list, parameter_types, source_name};
use super::parameter::{Kind, Parameter, SURFACE, TEXTURE};
use crate::types::Result;

/// A parameter's declared type, its size, the alignment of what it points to, and its type with each enum
/// replaced by its integer.
pub(in crate::kernel) type Described = (String, u64, u64, String);

/// The index and the type of each parameter that is a texture or a surface.
pub(in crate::kernel) type Images = Vec<(u32, String)>;

/// Those two types are mere names for an integer. So a further pass has each stand for an integer type of its own.
const DISGUISES: [(&str, &str); 2] = [(TEXTURE, "char32_t"), (SURFACE, "wchar_t")];

/// Every name has a prefix, to stay clear of the user's macros.
pub(in crate::kernel) const TEMPLATES: &str = "

template<class cudagst_T, unsigned long cudagst_N, unsigned long cudagst_A, class cudagst_U>
struct cudagst_parameter {};
template<class... cudagst_T> struct cudagst_list {};
template<class cudagst_T, bool = __is_enum(cudagst_T)> struct cudagst_plain { typedef cudagst_T cudagst_type; };
template<class cudagst_T> struct cudagst_plain<cudagst_T, true> { typedef __underlying_type(cudagst_T) cudagst_type; };
template<class cudagst_T> struct cudagst_plain<const cudagst_T, true> {
    typedef const __underlying_type(cudagst_T) cudagst_type;
};
template<class cudagst_T> struct cudagst_plain<cudagst_T *, false> {
    typedef typename cudagst_plain<cudagst_T>::cudagst_type *cudagst_type;
};
template<class cudagst_T> struct cudagst_size { static const unsigned long cudagst_value = sizeof(cudagst_T); };
template<class cudagst_T> struct cudagst_size<cudagst_T &> { static const unsigned long cudagst_value = 8; };
template<class cudagst_T, class = void> struct cudagst_align { static const unsigned long cudagst_value = 1; };
template<> struct cudagst_align<void *> : cudagst_align<char> {};
template<class cudagst_T> struct cudagst_align<cudagst_T *, decltype((void) sizeof(cudagst_T))> {
    static const unsigned long cudagst_value = alignof(cudagst_T);
};
template<class... cudagst_T>
__device__ cudagst_list<cudagst_parameter<
    cudagst_T, cudagst_size<cudagst_T>::cudagst_value, cudagst_align<cudagst_T>::cudagst_value,
    typename cudagst_plain<cudagst_T>::cudagst_type>...>
cudagst_describe(void (*)(cudagst_T...));
template<class cudagst_T> __global__ void cudagst_probe() {}
";

/// What to ask about one kernel.
pub(in crate::kernel) struct ProbeRequest {
    pub(in crate::kernel) symbol: String,
    /// A C++ expression that has the kernel's type.
    pointer: String,
    /// Whether that is the kernel's own address, so that the compiler can confirm whose it is.
    is_address: bool,
}

impl ProbeRequest {
    /// `None` if the symbol says it all. `name` is how the source refers to the kernel, if that is known.
    pub(in crate::kernel) fn about(symbol: &str, name: impl FnOnce() -> Option<String>) -> Option<Self> {
        let types = parameter_types(symbol);
        let is_plain = |text: &String| match Parameter::demangled(text).kind {
            Kind::Pointer(pointee) => pointee.dtypes.is_some() || text.starts_with("void"),
            kind => kind != Kind::Named,
        };
        if types.as_ref().is_some_and(|types| types.iter().all(is_plain)) {
            return None;
        }
        let (pointer, is_address) = match (name(), types) {
            // The type alone, since the name may be overloaded.
            (None, Some(types)) => (format!("(void (*)({})) 0", types.join(", ")), false),
            (name, _) => (format!("&{}", name.as_deref().unwrap_or(symbol).trim_start_matches('&')), true),
        };
        Some(Self { symbol: symbol.into(), pointer, is_address })
    }

    /// For the pass with disguises, which change the kernel's symbol.
    pub(in crate::kernel) fn by_name(symbol: &str, name: &str) -> Self {
        Self { symbol: symbol.into(), pointer: format!("&{}", name.trim_start_matches('&')), is_address: false }
    }

    fn expressions(&self) -> [String; 2] {
        let probe = format!("cudagst_probe<decltype(cudagst_describe({}))>", self.pointer);
        [if self.is_address { self.pointer.clone() } else { probe.clone() }, probe]
    }
}

/// One answer to each question. `lower` compiles the source and `TEMPLATES`, and mangles the expressions.
pub(in crate::kernel) fn answer(
    questions: &[ProbeRequest],
    lower: &impl Fn(&[String]) -> Result<Vec<String>>,
) -> Vec<Option<Vec<Described>>> {
    if questions.is_empty() {
        return Vec::new();
    }
    match lower(&questions.iter().flat_map(ProbeRequest::expressions).collect::<Vec<_>>()) {
        Ok(symbols) => {
            let read = |(question, [found, probe]): (&ProbeRequest, &[String; 2])| {
                (!question.is_address || *found == question.symbol).then(|| read_probe(probe)).flatten()
            };
            questions.iter().zip(symbols.as_chunks().0).map(read).collect()
        }
        // A kernel that cannot be named from outside is left without types, and spoils no other.
        Err(_) if questions.len() == 1 => vec![None],
        Err(_) => {
            let (first, second) = questions.split_at(questions.len() / 2);
            [answer(first, lower), answer(second, lower)].concat()
        }
    }
}

/// What goes before the source in the pass with disguises, if `texts` call for one.
pub(in crate::kernel) fn disguises<'a>(mut texts: impl Iterator<Item = &'a String>) -> Option<String> {
    let mentioned = texts.any(|text| DISGUISES.iter().any(|(typedef, _)| text.contains(typedef)));
    mentioned.then(|| DISGUISES.map(|(typedef, disguise)| format!("#define {typedef} {disguise}\n")).concat())
}

/// Reads an answer from that pass.
pub(in crate::kernel) fn images(answer: &[Described]) -> Images {
    let unmask =
        |declared: &str| DISGUISES.iter().find(|(_, disguise)| *disguise == declared).map(|(name, _)| name.to_string());
    (0..).zip(answer).filter_map(|(index, (declared, ..))| Some((index, unmask(declared)?))).collect()
}

pub(in crate::kernel) fn read_probe(symbol: &str) -> Option<Vec<Described>> {
    let name = source_name(symbol);
    let describe = |parameter| {
        let [declared, size, alignment, plain] = last_list(parameter, '>')?[..] else { return None };
        let number = |text: &str| text.trim_matches(|character: char| !character.is_ascii_digit()).parse().ok();
        Some((declared.into(), number(size)?, number(alignment)?, plain.into()))
    };
    last_list(last_list(&name, '>')?.first()?, '>')?.into_iter().map(describe).collect()
}
