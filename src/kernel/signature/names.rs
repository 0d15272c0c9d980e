//! Mangled C++ names, and the text that they demangle to.

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

/// The default is too low for the signatures of template libraries.
const DEPTH: u32 = 256;

/// In relocatable code, a static symbol has a prefix for its file, which starts with its own length.
fn without_file(symbol: &str) -> &str {
    let parts = symbol.strip_prefix("__nv_static_").and_then(|rest| rest.split_once('_'));
    parts.and_then(|(length, rest)| rest.get(length.parse().ok()?..)?.strip_prefix('_')).unwrap_or(symbol)
}

fn demangle(symbol: &str, options: DemangleOptions) -> Option<String> {
    let symbol = without_file(symbol);
    // Anything else could demangle as a type: a kernel called `f` would be `float`.
    symbol.starts_with("_Z").then_some(())?;
    let parsed = Symbol::new_with_options(symbol, &ParseOptions::default().recursion_limit(DEPTH)).ok()?;
    let options = options.no_return_type().hide_expression_literal_types().recursion_limit(DEPTH);
    let text = parsed.demangle_with_options(&options).ok()?.replace("(anonymous namespace)::", "");
    // The compiler puts what is static into a namespace of its own.
    Some(match text.split_once("::") {
        Some((first, rest)) if first.starts_with("_INTERNAL_") => rest.into(),
        _ => text,
    })
}

/// The name as the source has it, such as `image::scale<float>`.
pub(in crate::kernel) fn source_name(symbol: &str) -> String {
    demangle(symbol, DemangleOptions::new().no_params()).unwrap_or_else(|| without_file(symbol).into())
}

/// The parameter types, if the symbol is mangled.
pub(in crate::kernel) fn parameter_types(symbol: &str) -> Option<Vec<String>> {
    Some(last_list(&demangle(symbol, DemangleOptions::new())?, ')')?.into_iter().map(String::from).collect())
}

/// The symbol of a variable such as `physics::gravity`.
pub(in crate::kernel) fn variable_symbol(name: &str) -> String {
    if !name.contains("::") {
        return name.into();
    }
    format!("_ZN{}E", name.split("::").map(|part| format!("{}{part}", part.len())).collect::<String>())
}

/// The items of the bracketed list that `text` ends with.
pub(in crate::kernel) fn last_list(text: &str, closing: char) -> Option<Vec<&str>> {
    let text = text.trim_end().strip_suffix(closing)?;
    let (mut items, mut end, mut depth) = (Vec::new(), text.len(), 0);
    for (index, character) in text.char_indices().rev() {
        match character {
            ')' | '>' | ']' | '}' => depth += 1,
            '(' | '<' | '[' | '{' if depth > 0 => depth -= 1,
            ',' | '(' | '<' if depth == 0 => {
                items.insert(0, text[index + 1..end].trim());
                end = index;
                if character != ',' {
                    items.retain(|item| !item.is_empty());
                    return Some(items);
                }
            }
            _ => {}
        }
    }
    None
}

/// Whether two names differ at most in spacing.
pub(in crate::kernel) fn same_name(a: &str, b: &str) -> bool {
    let dense = |text| str::chars(text).filter(|character| !character.is_whitespace());
    dense(a).eq(dense(b))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    #[test]
    fn reads_names_and_types() {
        assert_eq!(source_name("_Z1tIfEvPT_"), "t<float>");
        assert_eq!(parameter_types("_ZN2ns5scaleEfPKfPfi").unwrap(), ["float", "float const*", "float*", "int"]);
        assert_eq!(parameter_types("_Z4nonev").unwrap(), [""; 0]);
        assert_eq!((source_name("f").as_str(), parameter_types("f")), ("f", None));
        assert_eq!(source_name(&variable_symbol("a::bc")), "a::bc");
    }

    fn nested_type() -> impl Strategy<Value = String> {
        "[a-z]{1,4}\\*?".prop_recursive(3, 12, 3, |inner| {
            (proptest::collection::vec(inner, 1..3), any::<bool>()).prop_map(|(items, template)| {
                if template { format!("T<{}>", items.join(", ")) } else { format!("void (*)({})", items.join(", ")) }
            })
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn splits_what_was_joined(types in proptest::collection::vec(nested_type(), 0..5)) {
            let text = format!("f<int, X<char> >({})", types.join(", "));
            prop_assert_eq!(last_list(&text, ')').unwrap(), types);
        }

        #[test]
        fn any_symbol_has_a_name(symbol in "_Z[1-4NEIPKRSTJLfijv_]{0,24}") {
            let _ = parameter_types(&symbol);
            prop_assert!(demangle(&symbol, DemangleOptions::new().no_params()).is_some() || source_name(&symbol) == symbol);
        }
    }
}
