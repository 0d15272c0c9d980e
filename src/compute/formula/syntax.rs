//! Parses a formula, with Python's grammar.

use num_complex::Complex64;

use super::functions::{self, Function};
use super::number::Number;
use crate::types::{Error, Result, bail, ensure, error};

/// In bytes.
const LONGEST: usize = 4096;
/// Of parentheses.
const DEEPEST: usize = 64;
const MOST_NAMES: usize = 32;

const CONSTANTS: [(&str, Number); 6] = [
    ("pi", Number::Float(std::f64::consts::PI)),
    ("e", Number::Float(std::f64::consts::E)),
    ("inf", Number::Float(f64::INFINITY)),
    ("nan", Number::Float(f64::NAN)),
    ("True", Number::Bool(true)),
    ("False", Number::Bool(false)),
];

pub(super) struct Node {
    pub(super) step: Step,
    /// Where in the text it is, in bytes.
    pub(super) at: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Number(Number),
    /// The argument at this position.
    Name(usize),
    /// An element's index along an axis, or in row-major order.
    Index(Option<i32>),
    /// It takes the results of the steps before it.
    Call(&'static Function),
}

/// What the grammar sees, before names mean anything.
enum Token<'a> {
    Number(&'a str),
    Name(&'a str),
    Call(&'a str, usize),
    Operator(&'static str),
    Refused(&'static str),
}

type Postfix<'a> = Vec<(usize, Token<'a>)>;

fn chain<'a>(mut first: Postfix<'a>, rest: Vec<((usize, Token<'a>), Postfix<'a>)>) -> Postfix<'a> {
    for (operator, operand) in rest {
        first.extend(operand.into_iter().chain([operator]));
    }
    first
}

/// Puts the mistakes first, so that they are what is reported.
fn compare<'a>(first: Postfix<'a>, rest: Vec<((usize, Token<'a>), Postfix<'a>)>) -> Postfix<'a> {
    let refusal = rest.iter().find_map(|((at, token), _)| match token {
        Token::Refused(advice) => Some((*at, Token::Refused(advice))),
        _ => None,
    });
    let advice = "comparisons do not chain, and bind less tightly than & and |; write (a < b) & (b < c)";
    let chained = rest.get(1).map(|((at, _), _)| (*at, Token::Refused(advice)));
    refusal.or(chained).into_iter().chain(chain(first, rest)).collect()
}

// Only parentheses recur, so the limit on those bounds the stack.
peg::parser! {
    grammar grammar() for str {
        rule _ = quiet!{[c if c.is_whitespace()]*}
        rule letter() = [c if c.is_alphanumeric() || c == '_']
        rule name() -> &'input str = quiet!{$(!['0'..='9'] letter()+)}
        rule number() -> &'input str = quiet!{$("0" ['x' | 'X'] letter()+ / "."? ['0'..='9'] (['e' | 'E'] ['+' | '-'] / letter() / ".")*)}
        rule marked(what: rule<&'static str>) -> (usize, Token<'input>) = at:position!() name:what() _ { (at, Token::Operator(name)) }
        rule joined(operand: rule<Postfix<'input>>, operator: rule<&'static str>) -> Postfix<'input>
            = first:operand() rest:(it:marked(<quiet!{operator()}>) next:operand() { (it, next) })* { chain(first, rest) }

        rule atom() -> Postfix<'input>
            = at:position!() text:number() _ { vec![(at, Token::Number(text))] }
            / at:position!() text:name() _ given:(quiet!{"("} _ all:(comparison() ** ("," _)) ")" _ { all })? {
                let token = given.as_ref().map_or(Token::Name(text), |given| Token::Call(text, given.len()));
                given.into_iter().flatten().flatten().chain([(at, token)]).collect()
            }
            / quiet!{"("} _ inner:comparison() ")" _ { inner }
            / expected!("a number, a name or \"(\"")
        rule sign() -> &'static str = quiet!{"not" !letter() { "not" } / "-" { "negative" } / "+" { "positive" } / "~" { "invert" }}
        // In -a ** -b, the first sign is of the whole power.
        rule factor() -> Postfix<'input>
            = signs:marked(<sign()>)* base:atom() rest:(it:marked(<quiet!{"**" { "power" }}>) signs:marked(<sign()>)* next:atom() { (it, signs, next) })* {
                let (mut steps, mut pending) = (base, signs);
                for (operator, signs, operand) in rest {
                    steps.extend(operand);
                    pending.extend([operator].into_iter().chain(signs));
                }
                steps.extend(pending.into_iter().rev());
                steps
            }
        rule term() -> Postfix<'input>
            = joined(<factor()>, <"*" { "multiply" } / "//" { "floor_divide" } / "/" { "divide" } / "%" { "remainder" }>)
        rule sum() -> Postfix<'input> = joined(<term()>, <"+" { "add" } / "-" { "subtract" }>)
        rule shift() -> Postfix<'input> = joined(<sum()>, <"<<" { "left_shift" } / ">>" { "right_shift" }>)
        rule and() -> Postfix<'input> = joined(<shift()>, <"&" { "bitwise_and" }>)
        rule xor() -> Postfix<'input> = joined(<and()>, <"^" { "bitwise_xor" }>)
        rule or() -> Postfix<'input> = joined(<xor()>, <"|" { "bitwise_or" }>)
        rule relation() -> &'static str
            = "<=" { "less_equal" } / ">=" { "greater_equal" } / "==" { "equal" } / "!=" { "not_equal" } / "<" { "less" } / ">" { "greater" }
        rule link() -> Token<'input>
            = name:relation() { Token::Operator(name) }
            / (("and" / "or") !letter() / "&&" / "||") { Token::Refused("write & for and, and | for or, with parentheses around comparisons") }
            / (("if" / "else") !letter() / "?" / ":") { Token::Refused("to choose, write where(test, yes, no)") }
        // No operand is parsed twice, which would double the time at each level of parentheses.
        rule comparison() -> Postfix<'input>
            = first:or() rest:(at:position!() token:quiet!{link()} _ next:or() { ((at, token), next) })* { compare(first, rest) }
        pub rule formula() -> Postfix<'input> = _ steps:comparison() (![_] / expected!("an operator")) { steps }
    }
}

/// Says where in `text` the failure is.
#[cold]
pub(super) fn locate(text: &str, at: usize, failure: Error) -> Error {
    let (before, rest) = text.split_at(at);
    let (line, column) =
        (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or("").chars().count() + 1);
    let line = if text.trim_end().contains('\n') { format!("line {line}, ") } else { String::new() };
    match rest.trim().chars().take(12).collect::<String>().as_str() {
        "" => failure.with_prefix(format_args!("at {line}column {column} of the formula, its end")),
        near => failure.with_prefix(format_args!("at {line}column {column} of the formula, {near:?}")),
    }
}

fn number(text: &str) -> Result<Number> {
    let plain = text.replace('_', "").to_lowercase();
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(start, radix)| Some((plain.strip_prefix(start)?, radix)));
    let number = match (radix, plain.strip_suffix('j')) {
        (Some((digits, radix)), _) => i128::from_str_radix(digits, radix).ok().map(Number::Integer),
        (_, Some(imaginary)) => imaginary.parse().ok().map(|part| Number::Complex(Complex64::new(0.0, part))),
        _ if plain.bytes().all(|byte| byte.is_ascii_digit()) => plain.parse().ok().map(Number::Integer),
        _ => plain.parse().ok().map(Number::Float),
    };
    let why = match plain.chars().last() {
        Some('f') => "; leave the f out, since a number takes the tensor's type",
        _ if plain.len() > 32 => ", or an integer of more than 127 bits",
        _ => "",
    };
    number.ok_or_else(|| error!(INVALID_VALUE, "{text} is no number{why}"))
}

/// `index` takes its axis off the end of `nodes`.
fn index(nodes: &mut Vec<Node>, count: usize) -> Result<Step> {
    if count == 0 {
        return Ok(Step::Index(None));
    }
    let is_negative =
        nodes.pop_if(|node| matches!(node.step, Step::Call(function) if function.name == "negative")).is_some();
    match nodes.pop().map(|node| node.step) {
        Some(Step::Number(Number::Integer(axis @ 0..=64))) if count == 1 => {
            Ok(Step::Index(Some(if is_negative { -axis } else { axis } as i32)))
        }
        _ => bail!(INVALID_VALUE, "index() takes nothing, or the number of an axis, as in index(0)"),
    }
}

fn resolve(token: Token, names: &[&str], nodes: &mut Vec<Node>) -> Result<Step> {
    let unknown =
        |name: &str| error!(INVALID_VALUE, "there is no function {name}(); the functions are {}", functions::list());
    match token {
        Token::Number(text) => number(text).map(Step::Number),
        Token::Name(name) => {
            let constant =
                || CONSTANTS.iter().find(|(known, _)| *known == name).map(|(_, number)| Step::Number(*number));
            let found = names.iter().position(|known| *known == name).map(Step::Name).or_else(constant);
            found.ok_or_else(|| error!(INVALID_VALUE, "{name} is not among the names {names:?}"))
        }
        Token::Call("index", count) => index(nodes, count),
        Token::Call(name, count) => {
            let function = functions::find(name).ok_or_else(|| unknown(name))?;
            ensure!(
                count == function.arity,
                INVALID_VALUE,
                "{name}() got {count} arguments, and takes {}",
                function.arity
            );
            Ok(Step::Call(function))
        }
        Token::Operator("not") => bail!(INVALID_VALUE, "write ~ for not, with parentheses around a comparison"),
        Token::Operator(name) => functions::find(name).map(Step::Call).ok_or_else(|| unknown(name)),
        Token::Refused(advice) => bail!(INVALID_VALUE, "{advice}"),
    }
}

fn check_names(names: &[&str]) -> Result<()> {
    ensure!(names.len() <= MOST_NAMES, INVALID_VALUE, "{} names are more than {MOST_NAMES}", names.len());
    for (index, name) in names.iter().enumerate() {
        let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        ensure!(is_word, INVALID_VALUE, "{name:?} is no name; use letters, digits and underscores");
        ensure!(!names[..index].contains(name), INVALID_VALUE, "the name {name} is given twice");
    }
    Ok(())
}

pub(super) fn parse(text: &str, names: &[&str]) -> Result<Vec<Node>> {
    ensure!(text.len() <= LONGEST, INVALID_VALUE, "the formula has {} bytes, and the limit is {LONGEST}", text.len());
    check_names(names)?;
    let mut depth = 0usize;
    for (at, character) in text.char_indices() {
        depth = (depth + usize::from(character == '(')).saturating_sub(usize::from(character == ')'));
        if depth > DEEPEST {
            return Err(locate(text, at, error!(INVALID_VALUE, "parentheses nest more than {DEEPEST} deep")));
        }
    }
    let tokens = grammar::formula(text).map_err(|failure| {
        let expected: Vec<_> = failure.expected.tokens().filter(|token| *token != "EOF").collect();
        locate(text, failure.location.offset, error!(INVALID_VALUE, "expected {}", expected.join(" or ")))
    })?;
    let mut nodes = Vec::new();
    for (at, token) in tokens {
        let step = resolve(token, names, &mut nodes).map_err(|failure| locate(text, at, failure))?;
        nodes.push(Node { step, at });
    }
    Ok(nodes)
}
