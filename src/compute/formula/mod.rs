//! The language of `Expression`: from text to the body of a kernel.

mod functions;
mod lowering;
mod number;
mod promotion;
mod syntax;

use std::sync::Arc;

use smallvec::SmallVec;

pub(super) use number::{Number, Target};
pub(super) use promotion::{Kind, computed_as, promote};

use super::code::Body;
use crate::runtime::Recent;
use crate::types::{DataType, Result};
use syntax::{Node, Step};

/// For each step, its value if it depends on no tensor.
pub(super) type Numbers = SmallVec<[Option<Number>; 16]>;

/// An argument, as far as the code depends on it.
#[derive(Clone, Copy)]
pub(super) enum Given {
    Tensor(DataType),
    Number(Number),
}

pub(crate) struct Formula {
    pub(super) text: String,
    pub(super) names: Vec<String>,
    /// In postfix order.
    nodes: Vec<Node>,
    /// By the tensors' types, and the kinds of the numbers.
    bodies: Recent<SmallVec<[u8; 32]>, Arc<Body>>,
}

impl Formula {
    pub(super) fn new(text: &str, names: &[&str]) -> Result<Self> {
        let (nodes, names) = (syntax::parse(text, names)?, names.iter().map(|name| name.to_string()).collect());
        Ok(Self { text: text.into(), names, nodes, bodies: Recent::new(64) })
    }

    /// The host works out what depends only on numbers, as Python would, so that it is as weak as they are.
    fn fold(&self, args: &[Given], numbers: &mut Numbers) -> Result<()> {
        let mut stack = SmallVec::<[Option<Number>; 8]>::new();
        for node in &self.nodes {
            let value = match node.step {
                Step::Number(number) => Some(number),
                Step::Name(index) => {
                    if let Given::Number(number) = args[index] {
                        Some(number)
                    } else {
                        None
                    }
                }
                Step::Index(_) => None,
                Step::Call(function) => {
                    let first = stack.len() - function.arity;
                    let operands: Option<SmallVec<[Number; 3]>> = stack[first..].iter().copied().collect();
                    stack.truncate(first);
                    let value = operands.map_or(Ok(None), |operands| function.evaluate(&operands));
                    value.map_err(|failure| syntax::locate(&self.text, node.at, failure))?
                }
            };
            stack.push(value);
            numbers.push(value);
        }
        Ok(())
    }

    /// Fills in `numbers`, which the body's slots refer to.
    #[inline]
    pub(super) fn body(&self, args: &[Given], numbers: &mut Numbers) -> Result<Arc<Body>> {
        let code = |given: &Given| if let Given::Tensor(dtype) = given { dtype.0 as u8 } else { 0 };
        let mut key: SmallVec<_> = args.iter().map(code).collect();
        if key.contains(&0) {
            self.fold(args, numbers)?;
            key.extend(numbers.iter().flatten().map(|number| number.kind() as u8));
        }
        self.bodies.get_or_make(key, |_| {
            if numbers.is_empty() {
                self.fold(args, numbers)?;
            }
            lowering::lower(self, args, numbers).map(Arc::new)
        })
    }
}

/// No text panics, and nothing of it reaches the code as it is.
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) fn fuzz(bytes: &[u8]) {
    let Ok(formula) = Formula::new(&String::from_utf8_lossy(bytes), &["x", "y", "marker"]) else { return };
    for dtype in [DataType::BOOL, DataType::UINT64, DataType::FLOAT16, DataType::COMPLEX64] {
        let args = [Given::Tensor(dtype), Given::Tensor(DataType::INT8), Given::Number(Number::Integer(-3))];
        let body = formula.body(&args, &mut Numbers::new());
        assert!(body.is_err() || body.is_ok_and(|body| !body.code.contains("marker")));
    }
}
