//! Two things that only the source text says. This is no C++ parser: a miss leads to a refusal, never to a guess.

/// Words and single marks, without comments and string literals.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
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

/// Calls `visit` at each mention of `name`, with the namespaces around it and the statement before it.
fn find_mention<T>(text: &str, name: &str, visit: impl Fn(&[String], &[&str]) -> Option<T>) -> Option<T> {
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
                if let found @ Some(_) = (token == name).then(|| visit(&scopes, &statement)).flatten() {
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

/// The full name of an `extern "C"` kernel, whose symbol leaves its namespaces out.
pub(super) fn qualified_kernel(text: &str, name: &str) -> Option<String> {
    find_mention(text, name, |scopes, before| {
        let namespaces = scopes.iter().map(String::as_str).filter(|scope| !scope.is_empty());
        let count = |mark| before.iter().filter(|token| **token == mark).count();
        let declares_it = before.contains(&"__global__") && count("(") == count(")");
        declares_it.then(|| namespaces.chain([name]).collect::<Vec<_>>().join("::"))
    })
}

/// Whether the first mention of a variable declares it as something that neither kernel nor host can change.
pub(super) fn is_immutable(text: &str, name: &str) -> Option<bool> {
    find_mention(text, name, |_, before| {
        let has = |word| before.contains(&word);
        Some(has("constexpr") || has("const") && !has("*") && !has("=") && !has("__constant__"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_namespace() {
        let text = r#"/* namespace no { */ namespace a::b { struct S { int k; }; namespace { extern "C" {
            __global__ void __launch_bounds__(64) k(int n) {} } } } extern "C" __global__ void top(int k) {}"#;
        assert_eq!(qualified_kernel(text, "k").as_deref(), Some("a::b::k"));
        assert_eq!(qualified_kernel(text, "top").as_deref(), Some("top"));
    }

    #[test]
    fn tells_constants_from_state() {
        let text = "constexpr int a = 1; __device__ const int b[] = {1}; __device__ const int *c; __constant__ int d;";
        assert_eq!(
            ["a", "b", "c", "d", "e"].map(|name| is_immutable(text, name)),
            [Some(true), Some(true), Some(false), Some(false), None]
        );
    }
}
