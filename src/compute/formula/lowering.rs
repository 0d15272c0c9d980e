//! Gives each step of a formula its type, and writes it as CUDA. Nothing of the user's text is copied.

use std::fmt::Write;

use super::functions::{Function, Rule};
use super::number::{Number, Target};
use super::promotion::{Kind, computed_as, inexact, promote};
use super::syntax::{Node, Step, locate};
use super::{Formula, Given};
use crate::compute::code::{Body, Check, Input};
use crate::types::{DataType, Result, bail, ensure, error};

/// The result of a step.
#[derive(Clone)]
enum Term {
    /// A variable of the code.
    Strong(String, DataType),
    /// The number of that step. A constant one depends on no argument.
    Weak { step: usize, number: Number, is_constant: bool },
}

const NEGATIVE_EXPONENT: Check = Check {
    number: 0,
    explain: |exponent, _| {
        error!(INVALID_VALUE, "a formula raised an integer to the power {exponent:?}; cast the base to a float")
    },
};

impl Term {
    fn constant(&self) -> Option<Number> {
        if let Self::Weak { number, is_constant: true, .. } = self { Some(*number) } else { None }
    }

    fn dtype(&self) -> Option<DataType> {
        if let Self::Strong(_, dtype) = self { Some(*dtype) } else { None }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Strong(_, dtype) => Kind::of(*dtype),
            Self::Weak { number, .. } => number.kind(),
        }
    }
}

/// `each` is applied to the tensors' types first.
fn common(terms: &[Term], each: fn(DataType) -> DataType) -> DataType {
    let weak = terms.iter().filter(|term| term.dtype().is_none()).map(Term::kind).max().unwrap_or(Kind::Bool);
    terms
        .iter()
        .filter_map(Term::dtype)
        .map(each)
        .reduce(promote)
        .map_or(weak.default_type(), |dtype| weak.meeting(dtype))
}

/// The type that the operands are converted to, and that of the result.
fn signature(function: &Function, terms: &[Term]) -> Result<(DataType, DataType)> {
    let dtype = common(terms, |dtype| dtype);
    let (kind, name) = (Kind::of(dtype), function.name);
    let is_taken = match function.rule {
        Rule::Signed => kind != Kind::Bool,
        Rule::Bitwise | Rule::Shift => kind <= Kind::Integer,
        Rule::Rounding => kind != Kind::Complex || name == "round",
        Rule::Division | Rule::Real | Rule::SignBit | Rule::Complex => kind != Kind::Complex,
        _ => true,
    };
    let advice = match (kind, name) {
        (Kind::Bool, _) => "; use ^ or ~, or cast it",
        (_, "bitwise_xor") => "; write ** for a power",
        _ => "",
    };
    ensure!(is_taken, INVALID_VALUE, "{name} does not take {dtype}{advice}");
    let float = if kind <= Kind::Integer && terms.iter().all(|term| term.dtype().is_some()) {
        common(terms, inexact)
    } else {
        inexact(dtype)
    };
    let same = |dtype| (dtype, dtype);
    Ok(match function.rule {
        Rule::Power | Rule::Division | Rule::Shift if kind == Kind::Bool => same(DataType::INT8),
        Rule::Rounding if kind == Kind::Bool && name == "round" => same(float),
        Rule::Angle if kind == Kind::Bool => same(DataType::FLOAT64),
        Rule::TrueDivision if kind <= Kind::Integer => same(DataType::FLOAT64),
        Rule::Comparison | Rule::Test => (dtype, DataType::BOOL),
        Rule::SignBit => (float, DataType::BOOL),
        Rule::Part => (dtype, dtype.part().unwrap_or(dtype)),
        Rule::Angle => (float, float.part().unwrap_or(float)),
        Rule::Inexact | Rule::Real => same(float),
        Rule::Complex => (promote(float, DataType::FLOAT32), promote(float, DataType::COMPLEX64)),
        _ => same(dtype),
    })
}

/// Roughly how much more code than an addition it makes.
fn cost(function: &Function, dtype: DataType) -> u64 {
    let single = match function.rule {
        Rule::TrueDivision => 3,
        _ if function.name == "sqrt" => 3,
        Rule::Power | Rule::Division | Rule::Inexact | Rule::Real | Rule::Angle => 24,
        _ => 0,
    };
    single * (dtype.size() / 4).max(1) * if Kind::of(dtype) == Kind::Complex { 2 } else { 1 }
}

impl Body {
    fn operand(&mut self, term: &Term, target: Target) -> Result<String> {
        let (own, computed) = match target {
            Target::Exact(dtype) | Target::Truncated(dtype) | Target::Lower(dtype) | Target::Upper(dtype) => {
                (dtype.to_string(), computed_as(dtype).to_string())
            }
            Target::Wide => ("__int128".into(), "__int128".into()),
        };
        let converted = match term {
            Term::Strong(name, _) => format!("cast<{own}>({name})"),
            Term::Weak { number, is_constant: true, .. } => {
                let bits = number.bits(target)?;
                format!("reinterpret<{own}>(Slot{{{}ull, {}ull}})", bits as u64, (bits >> 64) as u64)
            }
            Term::Weak { step, .. } => {
                let known = self.slots.iter().position(|slot| *slot == (*step, target));
                self.slots.extend(known.is_none().then_some((*step, target)));
                format!("reinterpret<{own}>(scalars.slots[{}])", known.unwrap_or(self.slots.len() - 1))
            }
        };
        Ok(if own == computed { converted } else { format!("cast<{computed}>({converted})") })
    }

    /// NumPy's own shortcuts, and its refusal of a negative power of an integer.
    fn power(&mut self, terms: &[Term], dtype: DataType) -> Result<Option<String>> {
        let exponent = terms[1].constant().and_then(Number::real);
        let is_signed = dtype.limits().is_some_and(|(least, _)| least < 0);
        ensure!(
            !is_signed || exponent.is_none_or(|exponent| exponent >= 0.0),
            INVALID_VALUE,
            "an integer has no negative powers; cast the base to a float"
        );
        let mut operand = |index: usize| self.operand(&terms[index], Target::Exact(dtype));
        Ok(match exponent {
            Some(2.0) => Some(format!("np::multiply({0}, {0})", operand(0)?)),
            Some(0.5) => Some(format!("sqrt({})", operand(0)?)),
            None if is_signed => {
                let (base, exponent) = (operand(0)?, operand(1)?);
                (self.check, self.cost) = (Some(NEGATIVE_EXPONENT), self.cost + 32);
                Some(format!("(require({exponent} >= 0, {exponent}, 0, scalars), np::power({base}, {exponent}))"))
            }
            _ => None,
        })
    }

    fn call(&mut self, function: &Function, terms: &[Term]) -> Result<(String, DataType)> {
        match (function.rule, terms) {
            (Rule::Cast(dtype), [term]) => return Ok((self.operand(term, Target::Truncated(dtype))?, dtype)),
            (Rule::Where, [condition, choices @ ..]) => {
                let (dtype, condition) =
                    (common(choices, |dtype| dtype), self.operand(condition, Target::Exact(DataType::BOOL))?);
                let (yes, no) = (
                    self.operand(&choices[0], Target::Exact(dtype))?,
                    self.operand(&choices[1], Target::Exact(dtype))?,
                );
                return Ok((format!("{condition} ? {yes} : {no}"), dtype));
            }
            _ => {}
        }
        let (dtype, result) = signature(function, terms)?;
        if let Some(code) = (function.name == "power").then(|| self.power(terms, dtype)).transpose()?.flatten() {
            return Ok((code, result));
        }
        // Integers compare exactly, even where no type holds both.
        let fits = |term: &Term| {
            term.dtype().is_some() || term.constant().is_some_and(|it| it.bits(Target::Exact(dtype)).is_ok())
        };
        let are_whole = terms.iter().all(|term| term.kind() <= Kind::Integer);
        let target = |position: usize| match (function.rule, position) {
            (Rule::Comparison, _) if are_whole && !(Kind::of(dtype) <= Kind::Integer && terms.iter().all(fits)) => {
                Target::Wide
            }
            (Rule::Clip, 1) => Target::Lower(dtype),
            (Rule::Clip, 2) => Target::Upper(dtype),
            _ => Target::Exact(dtype),
        };
        let operands = terms.iter().enumerate().map(|(position, term)| self.operand(term, target(position)));
        let operands = operands.collect::<Result<Vec<_>>>()?.join(", ");
        self.cost += cost(function, dtype);
        let code = match function.in_cuda {
            Some(_) if Kind::of(dtype) <= Kind::Integer => operands,
            Some(name) => format!("{name}({operands})"),
            None => format!("np::{}({operands})", function.name),
        };
        Ok((code, result))
    }
}

pub(super) fn lower(formula: &Formula, args: &[Given], numbers: &[Option<Number>]) -> Result<Body> {
    let (mut body, mut stack) = (Body::default(), Vec::<Term>::new());
    for (step, (node, number)) in formula.nodes.iter().zip(numbers).enumerate() {
        let operands =
            stack.split_off(stack.len() - if let Step::Call(function) = node.step { function.arity } else { 0 });
        stack.push(match (node.step, *number) {
            (_, Some(number)) => {
                let is_constant =
                    !matches!(node.step, Step::Name(_)) && operands.iter().all(|term| term.constant().is_some());
                // Every use of an argument is its first, so that they share a slot.
                let is_same =
                    |other: &Node| matches!((other.step, node.step), (Step::Name(a), Step::Name(b)) if a == b);
                Term::Weak { step: formula.nodes.iter().position(is_same).unwrap_or(step), number, is_constant }
            }
            (Step::Name(index), _) => {
                let Given::Tensor(dtype) = args[index] else { bail!(INTERNAL, "a number has no value") };
                Term::Strong(body.read(Input::Elements(index, dtype)), dtype)
            }
            (Step::Index(axis), _) => Term::Strong(body.read(Input::Index(axis)), DataType::INT64),
            (Step::Call(function), _) => {
                let (code, dtype) =
                    body.call(function, &operands).map_err(|failure| locate(&formula.text, node.at, failure))?;
                body.cost += 1;
                let _ = writeln!(body.code, "const {dtype} t{step} = cast<{dtype}>({code});");
                Term::Strong(format!("t{step}"), dtype)
            }
            (Step::Number(_), None) => bail!(INTERNAL, "a number has no value"),
        });
    }
    let last = &stack[..];
    body.result = common(last, |dtype| dtype);
    let result = body.operand(&last[0], Target::Exact(body.result))?;
    let _ = writeln!(body.code, "return cast<{}>({result});", body.result);
    Ok(body)
}
