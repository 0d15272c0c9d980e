//! Asks the compiler what its debug information leaves out: an enum's integer type, and the alignment of a struct.
//!
//! The source is compiled again with a template behind it, whose instances have those in their mangled names.

use std::collections::HashMap;

use super::names::{last_list, parameter_types, source_name};
use crate::types::Result;

/// A parameter's declared type, its size, the alignment of what it points to, and its type with each enum
/// replaced by its integer.
pub(in crate::kernel) type Described = (String, u64, u64, String);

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
    /// `name` is how the source refers to the kernel, if that is known.
    pub(in crate::kernel) fn about(symbol: &str, name: Option<String>) -> Self {
        let (pointer, is_address) = match (name, parameter_types(symbol)) {
            // The type alone, since the name may be overloaded.
            (None, Some(types)) => (format!("(void (*)({})) 0", types.join(", ")), false),
            (name, _) => (format!("&{}", name.as_deref().unwrap_or(symbol).trim_start_matches('&')), true),
        };
        Self { symbol: symbol.into(), pointer, is_address }
    }

    fn expressions(&self) -> [String; 2] {
        let probe = format!("cudagst_probe<decltype(cudagst_describe({}))>", self.pointer);
        [if self.is_address { self.pointer.clone() } else { probe.clone() }, probe]
    }
}

/// The answers by symbol. `lower` compiles the source and `TEMPLATES`, and mangles the expressions.
///
/// A kernel that cannot be named from outside goes without. The passes are few however many such there are.
pub(in crate::kernel) fn answer(
    mut questions: Vec<ProbeRequest>,
    lower: impl Fn(&[String]) -> Result<Vec<String>>,
) -> HashMap<String, Vec<Described>> {
    const MOST_PASSES: usize = 3;
    for _ in 0..MOST_PASSES {
        if questions.is_empty() {
            break;
        }
        match lower(&questions.iter().flat_map(ProbeRequest::expressions).collect::<Vec<_>>()) {
            Ok(symbols) => {
                let read = |(question, [found, probe]): (ProbeRequest, &[String; 2])| {
                    (!question.is_address || *found == question.symbol).then_some(())?;
                    Some((question.symbol, read_probe(probe)?))
                };
                return questions.into_iter().zip(symbols.as_chunks().0).filter_map(read).collect();
            }
            // The log quotes each expression that it objects to.
            Err(failure) => {
                let (log, before) = (failure.to_string(), questions.len());
                questions.retain(|question| !log.contains(&format!("cudagst_describe({})", question.pointer)));
                if questions.len() == before {
                    break;
                }
            }
        }
    }
    HashMap::new()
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
