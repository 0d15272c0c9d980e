//! What only the source text says. This is no C++ parser: a miss leads to a refusal, never to a guess.

use std::collections::{HashMap, HashSet};

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Words and single marks, without comments and string literals.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start();
            let first = text.chars().next()?;
            let skipped =
                [("//", "\n"), ("/*", "*/"), ("\"", "\"")].into_iter().find(|(opening, _)| text.starts_with(opening));
            if let Some((opening, closing)) = skipped {
                text = text[opening.len()..].split_once(closing)?.1;
                continue;
            }
            let length =
                if is_word(first) { text.find(|next| !is_word(next)).unwrap_or(text.len()) } else { first.len_utf8() };
            let token;
            (token, text) = text.split_at(length);
            return Some(token);
        }
    })
}

/// Calls `visit` at each token, with the namespaces around it and the statement before it, until that finds something.
fn find_token<'a, T>(text: &'a str, mut visit: impl FnMut(&'a str, &[String], &[&str]) -> Option<T>) -> Option<T> {
    let (mut scopes, mut statement) = (Vec::new(), Vec::new());
    for token in tokens(text) {
        match token {
            "{" => {
                let named = statement.iter().rposition(|word| *word == "namespace");
                scopes.push(named.map(|index| statement[index + 1..].concat()).unwrap_or_default());
            }
            "}" => drop(scopes.pop()),
            ";" => {}
            _ => {
                if let found @ Some(_) = visit(token, &scopes, &statement) {
                    return found;
                }
                statement.push(token);
                continue;
            }
        }
        statement.clear();
    }
    None
}

fn find_mention<T>(text: &str, name: &str, visit: impl Fn(&[&str]) -> Option<T>) -> Option<T> {
    find_token(text, |token, _, before| (token == name).then(|| visit(before))?)
}

fn is_in_parentheses(before: &[&str]) -> bool {
    let count = |mark| before.iter().filter(|token| **token == mark).count();
    count("(") > count(")")
}

/// The full names of the `extern "C"` kernels with these symbols, which leave namespaces out.
///
/// Of one that a macro declares, it is the name in the namespace where it is first mentioned.
pub(in crate::kernel) fn qualified_kernels<'a>(
    texts: impl Iterator<Item = &'a str>,
    symbols: &HashSet<&str>,
) -> HashMap<&'a str, String> {
    let (mut mentioned, mut declared) = (HashMap::new(), HashMap::new());
    for text in texts {
        find_token(text, |token, scopes, before| {
            symbols.contains(token).then_some(())?;
            // Macros can follow one another with no semicolon, so the statement may be long.
            let before = &before[before.len().saturating_sub(64)..];
            let declares_it = before.contains(&"__global__") && !is_in_parentheses(before);
            let namespaces = scopes.iter().map(String::as_str).filter(|scope| !scope.is_empty());
            let name = namespaces.chain([token]).collect::<Vec<_>>().join("::");
            if declares_it { &mut declared } else { &mut mentioned }.entry(token).or_insert(name);
            None::<()>
        });
    }
    mentioned.extend(declared);
    mentioned
}

/// The text with each kernel that is no template cut down to its declaration. Lines and directives stay where they are.
pub(in crate::kernel) fn without_plain_kernels(text: &str) -> String {
    let offset = |token: &str| token.as_ptr() as usize - text.as_ptr() as usize;
    let (mut kept, mut copied, mut all) = (String::new(), 0, tokens(text));
    let (mut is_kernel, mut is_template, mut previous) = (false, false, "");
    while let Some(token) = all.next() {
        if token == "{" && previous == ")" && is_kernel && !is_template {
            let mut depth = 1;
            let closing = all.find(|token| {
                depth += i32::from(*token == "{") - i32::from(*token == "}");
                depth == 0
            });
            let Some(closing) = closing else { break };
            kept += &text[copied..offset(token)];
            let mut is_continued = false;
            for line in text[offset(token)..offset(closing)].split_inclusive('\n') {
                let directive = line.trim_start().strip_prefix('#');
                let is_kept = is_continued || directive.is_some_and(|rest| !rest.trim_start().starts_with("pragma"));
                is_continued = is_kept && line.ends_with("\\\n");
                kept += if is_kept {
                    line
                } else {
                    ["\\\n", "\n", ""].into_iter().find(|end| line.ends_with(end)).unwrap_or("")
                };
            }
            kept += ";";
            copied = offset(closing) + 1;
        }
        let goes_on = !["{", "}", ";"].contains(&token);
        is_kernel = goes_on && (is_kernel || token == "__global__");
        is_template = goes_on && (is_template || token == "template");
        previous = token;
    }
    kept + &text[copied..]
}

/// The name of each of a kernel's parameters, or "" for one that has none. `None` unless all declarations agree.
pub(in crate::kernel) fn parameter_names<'a>(
    texts: impl Iterator<Item = &'a str>,
    kernel: &str,
) -> Option<Vec<&'a str>> {
    let mut agreed: Option<Vec<&str>> = None;
    for text in texts {
        let all: Vec<_> = tokens(text).collect();
        for index in (0..all.len()).filter(|index| all[*index..].starts_with(&[kernel, "("])) {
            let before = all[..index].rsplit(|token| ["{", "}", ";"].contains(token)).next()?;
            if before.contains(&"__global__") && !is_in_parentheses(before) {
                let names = names_in_list(&all[index + 2..])?;
                let known = agreed.get_or_insert_with(|| names.clone());
                (known.len() == names.len()).then_some(())?;
                for (known, name) in known.iter_mut().zip(names).filter(|(_, name)| !name.is_empty()) {
                    (known.is_empty() || *known == name).then(|| *known = name)?;
                }
            }
        }
    }
    agreed
}

/// `tokens` start behind the list's opening parenthesis.
fn names_in_list<'a>(tokens: &[&'a str]) -> Option<Vec<&'a str>> {
    const QUALIFIERS: [&str; 6] = ["const", "volatile", "struct", "enum", "__restrict__", "__grid_constant__"];
    const TYPES: [&str; 7] = ["char", "short", "int", "long", "double", "signed", "unsigned"];
    let (mut names, mut outer, mut depth) = (Vec::new(), Vec::<&str>::new(), 0);
    for &token in tokens {
        match token {
            "#" => return None,
            "," | ")" if depth == 0 => {
                names.push(match outer.split(|token| *token == "=").next()? {
                    [.., before, name] if *before != ":" && name.starts_with(is_word) && !TYPES.contains(name) => *name,
                    _ => "",
                });
                outer.clear();
                if token == ")" {
                    return Some(names);
                }
            }
            "(" | "[" | "<" | "{" => depth += 1,
            ")" | "]" | ">" | "}" => depth -= 1,
            _ if depth == 0 && !QUALIFIERS.contains(&token) => outer.push(token),
            _ => {}
        }
    }
    None
}

/// What a source and its headers say of the variables with some name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernel) enum Variable {
    Unmentioned,
    /// Each declaration is of something that neither a kernel nor the host can change.
    Immutable,
    Mutable,
}

pub(in crate::kernel) fn variable(texts: &[&str], name: &str) -> Variable {
    let is_declared = |wanted: Variable| {
        texts.iter().find_map(|text| {
            find_mention(text, name, |before| {
                let has = |word| before.contains(&word);
                let is_a_use = before.rsplit(|token| *token == ",").next()?.contains(&"=") || is_in_parentheses(before);
                let found = if has("constexpr") || has("const") && !has("*") && !has("__constant__") {
                    Variable::Immutable
                } else {
                    ["__device__", "__constant__", "__managed__", "static"]
                        .into_iter()
                        .any(has)
                        .then_some(Variable::Mutable)?
                };
                (!is_a_use && found == wanted).then_some(found)
            })
        })
    };
    // A mention that is neither may be a macro's declaration.
    let unclear = || texts.iter().find_map(|text| find_mention(text, name, |_| Some(Variable::Mutable)));
    is_declared(Variable::Mutable)
        .or_else(|| is_declared(Variable::Immutable))
        .or_else(unclear)
        .unwrap_or(Variable::Unmentioned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_namespace() {
        let text = r#"/* namespace no { */ namespace a::b { struct S { int k; }; namespace { extern "C" {
            __global__ void __launch_bounds__(64) k(int n) {} } } } extern "C" __global__ void top(int k) {}"#;
        let found = qualified_kernels([text, "namespace m { KERNEL(made) }"].into_iter(), &["k", "top", "made"].into());
        assert_eq!([&found["k"], &found["top"], &found["made"]], ["a::b::k", "top", "m::made"]);
    }

    #[test]
    fn only_plain_kernels_lose_their_bodies() {
        let kept = "template <class T> __global__ void t() { f(); } __device__ void f() {}";
        let text = format!("__global__ void k() {{ if (1) {{\n#pragma unroll\n#define N 1\n}} }} {kept}");
        assert_eq!(without_plain_kernels(&text), format!("__global__ void k() \n\n#define N 1\n; {kept}"));
    }

    #[test]
    fn names_parameters_only_when_it_is_sure() {
        let names = |text| parameter_names([text].into_iter(), "k");
        let text = "__global__ void k(const float *, unsigned int, Pair<int, int>, std::size_t, int[2]);
            __device__ int f() { k(1); } __global__ void __launch_bounds__(64) k(const float *__restrict__ in,
            unsigned /* m */ n, Pair<int, int> pair, std::size_t, int last[2] = f(1, 2)) {}";
        assert_eq!(names(text), Some(vec!["in", "n", "pair", "", "last"]));
        for unsure in [
            "KERNEL(k, int a)",
            "__global__ void k(int a, int b) {} __global__ void k(int b, int a) {}",
            "__global__ void k(int a,\n#if X\nint b\n#else\nint c\n#endif\n) {}",
        ] {
            assert_eq!(names(unsure), None, "{unsure}");
        }
    }

    #[test]
    fn tells_constants_from_state() {
        use Variable::*;
        let text =
            "constexpr int a = 1; __device__ const int b[] = {1}; __device__ int f(const int x, int c) { return a; }
            __device__ const int *c; namespace n { constexpr int d = 1; } __constant__ int x = b[0], d; STATE(e);";
        let found = ["a", "b", "c", "d", "e", "g"].map(|name| variable(&[text], name));
        assert_eq!(found, [Immutable, Immutable, Mutable, Mutable, Mutable, Unmentioned]);
    }
}
