//! The documentation of parameters and results, which Rust's doc comments have no place for.
//!
//! These need no entry in `glossary/`: an instance, an array's length, an error, success, a constructor's result,
//! the result of a function whose comment starts by naming it, and the one parameter of a setter that "Sets" it.

use super::Result;
use super::api::Function;

const RESULT: &str = "->";
/// The first words of a comment that names what its function returns.
const NAMING: [&str; 9] = ["A", "An", "Every", "How", "Its", "The", "What", "Where", "Whether"];

pub struct Glossary(Vec<Entry>);

struct Entry {
    pattern: &'static str,
    name: &'static str,
    text: &'static str,
}

impl Glossary {
    pub fn parse(table: &'static str) -> Result<Self> {
        let (mut entries, mut patterns) = (Vec::new(), "");
        for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                patterns = heading;
            } else {
                let (name, text) = line.split_once("  ").ok_or_else(|| format!("glossary: bad line {line:?}"))?;
                entries.extend(patterns.split(' ').map(|pattern| Entry { pattern, name, text }));
            }
        }
        Ok(Self(entries))
    }

    /// By its name in C. It is empty if nothing says what the parameter is, which the tests refuse.
    pub fn parameter(&self, function: &Function, name: &str) -> String {
        let is_declared = function.params.iter().any(|(declared, _)| declared == name);
        let is_setter = function.name.starts_with("set_") && function.params.len() == 2;
        match (name, name.strip_prefix("n_"), first_sentence(function).strip_prefix("Sets ")) {
            ("self", ..) => format!("the `{}`", type_name(&function.params[0].1.c)),
            ("error", ..) => "where to put the reason for a failure, or `NULL`".into(),
            ("length", ..) if !is_declared => "where to put the length of the result".into(),
            (_, Some(array), _) if !is_declared => format!("the length of `{array}`"),
            (.., Some(what)) if is_setter && is_declared => what.into(),
            _ => self.look_up(function, name).unwrap_or_default().into(),
        }
    }

    /// Likewise, for a function that returns something.
    pub fn result(&self, function: &Function) -> String {
        let sentence = first_sentence(function);
        if let Some(text) = self.look_up(function, RESULT) {
            text.into()
        } else if function.returns.is_success {
            "`TRUE`, or `FALSE` with `error` set".into()
        } else if function.name.starts_with("new") {
            format!("the new `{}`", type_name(&function.returns.c))
        } else if let Some((first, rest)) = sentence.split_once(' ').filter(|(first, _)| NAMING.contains(first)) {
            format!("{} {rest}", first.to_lowercase())
        } else {
            String::new()
        }
    }

    fn look_up(&self, function: &Function, name: &str) -> Option<&'static str> {
        let label = function.label();
        let fitting = self.0.iter().filter(|entry| entry.name == name && matches(entry.pattern, &label));
        fitting.max_by_key(|entry| entry.pattern.len()).map(|entry| entry.text)
    }
}

fn matches(pattern: &str, label: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == label };
    label.strip_prefix(start).is_some_and(|tail| (0..=tail.len()).any(|skipped| matches(rest, &tail[skipped..])))
}

fn first_sentence(function: &Function) -> String {
    let text = function.doc.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ") + " ";
    text.split(". ").next().unwrap_or_default().trim_end().into()
}

fn type_name(c: &str) -> &str {
    c.trim_start_matches("const ").trim_end_matches([' ', '*'])
}
