//! The operators and functions of a formula, and what each makes of numbers alone.

use std::cmp::Ordering;

use num_complex::Complex64 as C;

use super::number::Number;
use super::promotion::Kind;
use crate::types::{DataType as D, Result, bail, ensure, error};

/// What types a function takes, and what type it gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// Any type, which the result has too.
    Same,
    /// The same, but not `bool`.
    Signed,
    /// `bool` counts as int8.
    Power,
    /// The same, and not complex.
    Division,
    /// Integers become float64.
    TrueDivision,
    Comparison,
    Bitwise,
    Shift,
    /// A complex number gives the type of its parts.
    Part,
    /// An integer stays as it is.
    Rounding,
    /// An integer becomes the smallest float that holds it.
    Inexact,
    /// The same, and not complex.
    Real,
    Angle,
    Test,
    SignBit,
    Complex,
    Clip,
    Where,
    Cast(D),
}

pub(super) struct Function {
    pub(super) name: &'static str,
    pub(super) arity: usize,
    pub(super) rule: Rule,
    /// CUDA's name for it. Otherwise it has its own in the namespace `np`.
    pub(super) in_cuda: Option<&'static str>,
    /// Each takes the first operand and the last.
    whole: Option<fn(i128, i128) -> Option<i128>>,
    real: Option<fn(f64, f64) -> f64>,
    complex: Option<fn(C, C) -> C>,
}

const fn function(name: &'static str, arity: usize, rule: Rule) -> Function {
    Function { name, arity, rule, in_cuda: None, whole: None, real: None, complex: None }
}

impl Function {
    const fn whole(self, whole: fn(i128, i128) -> Option<i128>) -> Self {
        Self { whole: Some(whole), ..self }
    }

    const fn real(self, real: fn(f64, f64) -> f64) -> Self {
        Self { real: Some(real), ..self }
    }

    const fn complex(self, complex: fn(C, C) -> C) -> Self {
        Self { complex: Some(complex), ..self }
    }

    const fn of_cuda(self, name: &'static str) -> Self {
        Self { in_cuda: Some(name), ..self }
    }
}

/// For one that CUDA and `num_complex` both have.
macro_rules! analytic {
    ($name:literal, $in_cuda:literal, $method:ident) => {
        function($name, 1, Rule::Inexact).of_cuda($in_cuda).real(|x, _| x.$method()).complex(|z, _| z.$method())
    };
}

fn remainder(a: f64, b: f64) -> f64 {
    match a % b {
        0.0 => 0f64.copysign(b),
        rest => {
            if (rest < 0.0) == (b < 0.0) {
                rest
            } else {
                rest + b
            }
        }
    }
}

fn floor_divide(a: i128, b: i128) -> Option<i128> {
    if b == 0 { Some(0) } else { Some(a.checked_div(b)? - i128::from(a % b != 0 && (a < 0) != (b < 0))) }
}

use Rule::*;

#[rustfmt::skip]
static FUNCTIONS: &[Function] = &[
    function("add", 2, Same).whole(i128::checked_add).real(|a, b| a + b).complex(|a, b| a + b),
    function("subtract", 2, Signed).whole(i128::checked_sub).real(|a, b| a - b).complex(|a, b| a - b),
    function("multiply", 2, Same).whole(i128::checked_mul).real(|a, b| a * b).complex(|a, b| a * b),
    function("divide", 2, TrueDivision).real(|a, b| a / b).complex(C::fdiv),
    function("floor_divide", 2, Division).whole(floor_divide)
        .real(|a, b| if b == 0.0 { a / b } else { ((a - remainder(a, b)) / b).round() }),
    function("remainder", 2, Division).whole(|a, b| if b == 0 { Some(0) } else { a.checked_sub(floor_divide(a, b)?.checked_mul(b)?) })
        .real(remainder),
    function("fmod", 2, Division).whole(|a, b| Some(a.checked_rem(b).unwrap_or(0))).real(|a, b| a % b),
    function("power", 2, Power).whole(|a, b| a.checked_pow(b.try_into().ok()?)).real(f64::powf)
        .complex(|a, b| if b.im == 0.0 && b.re.fract() == 0.0 && b.re.abs() < 100.0 { a.powi(b.re as i32) } else { a.powc(b) }),
    function("negative", 1, Signed).whole(|x, _| x.checked_neg()).real(|x, _| -x).complex(|z, _| -z),
    function("positive", 1, Signed).whole(|x, _| Some(x)).real(|x, _| x).complex(|z, _| z),
    function("less", 2, Comparison), function("less_equal", 2, Comparison), function("equal", 2, Comparison),
    function("greater", 2, Comparison), function("greater_equal", 2, Comparison), function("not_equal", 2, Comparison),
    function("bitwise_and", 2, Bitwise).whole(|a, b| Some(a & b)),
    function("bitwise_or", 2, Bitwise).whole(|a, b| Some(a | b)),
    function("bitwise_xor", 2, Bitwise).whole(|a, b| Some(a ^ b)),
    function("invert", 1, Bitwise).whole(|x, _| Some(!x)),
    function("left_shift", 2, Shift).whole(|a, b| a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?)),
    function("right_shift", 2, Shift).whole(|a, b| (b >= 0).then(|| a >> b.min(127))),
    function("where", 3, Where),
    function("minimum", 2, Same).whole(|a, b| Some(a.min(b))).real(|a, b| if a.is_nan() || a < b { a } else { b }),
    function("maximum", 2, Same).whole(|a, b| Some(a.max(b))).real(|a, b| if a.is_nan() || a > b { a } else { b }),
    function("clip", 3, Clip),
    function("abs", 1, Part).whole(|x, _| x.checked_abs()).real(|x, _| x.abs()).complex(|z, _| z.norm().into()),
    function("sign", 1, Signed).whole(|x, _| Some(x.signum())).real(|x, _| if x == 0.0 { 0.0 } else { x.signum() }),
    function("floor", 1, Rounding).of_cuda("floor").whole(|x, _| Some(x)).real(|x, _| x.floor()),
    function("ceil", 1, Rounding).of_cuda("ceil").whole(|x, _| Some(x)).real(|x, _| x.ceil()),
    function("trunc", 1, Rounding).of_cuda("trunc").whole(|x, _| Some(x)).real(|x, _| x.trunc()),
    function("round", 1, Rounding).of_cuda("rint").whole(|x, _| Some(x)).real(|x, _| x.round_ties_even()),
    function("rint", 1, Inexact).of_cuda("rint").real(|x, _| x.round_ties_even()),
    analytic!("sqrt", "sqrt", sqrt), analytic!("exp", "exp", exp), analytic!("exp2", "exp2", exp2),
    analytic!("log", "log", ln), analytic!("log2", "log2", log2), analytic!("log10", "log10", log10),
    function("expm1", 1, Inexact).of_cuda("expm1").real(|x, _| x.exp_m1()).complex(|z, _| z.exp() - 1.0),
    function("log1p", 1, Inexact).of_cuda("log1p").real(|x, _| x.ln_1p()).complex(|z, _| (z + 1.0).ln()),
    analytic!("sin", "sin", sin), analytic!("cos", "cos", cos), analytic!("tan", "tan", tan),
    analytic!("arcsin", "asin", asin), analytic!("arccos", "acos", acos), analytic!("arctan", "atan", atan),
    analytic!("sinh", "sinh", sinh), analytic!("cosh", "cosh", cosh), analytic!("tanh", "tanh", tanh),
    analytic!("arcsinh", "asinh", asinh), analytic!("arccosh", "acosh", acosh), analytic!("arctanh", "atanh", atanh),
    function("cbrt", 1, Real).of_cuda("cbrt").real(|x, _| x.cbrt()),
    function("erf", 1, Real).of_cuda("erf").real(|x, _| libm::erf(x)),
    function("arctan2", 2, Real).of_cuda("atan2").real(f64::atan2),
    function("hypot", 2, Real).of_cuda("hypot").real(f64::hypot),
    function("copysign", 2, Real).of_cuda("copysign").real(f64::copysign),
    function("isnan", 1, Test).complex(|z, _| f64::from(z.is_nan()).into()),
    function("isinf", 1, Test).complex(|z, _| f64::from(z.re.is_infinite() || z.im.is_infinite()).into()),
    function("isfinite", 1, Test).complex(|z, _| f64::from(z.is_finite()).into()),
    function("signbit", 1, SignBit).real(|x, _| x.is_sign_negative().into()),
    function("complex", 2, Complex).complex(|a, b| C::new(a.re, b.re)),
    function("real", 1, Part).whole(|x, _| Some(x)).real(|x, _| x).complex(|z, _| z.re.into()),
    function("imag", 1, Part).whole(|_, _| Some(0)).real(|_, _| 0.0).complex(|z, _| z.im.into()),
    function("conj", 1, Power).whole(|x, _| Some(x)).real(|x, _| x).complex(|z, _| z.conj()),
    function("angle", 1, Angle).complex(|z, _| z.arg().into()),
    function("bool", 1, Cast(D::BOOL)),
    function("int8", 1, Cast(D::INT8)), function("int16", 1, Cast(D::INT16)),
    function("int32", 1, Cast(D::INT32)), function("int64", 1, Cast(D::INT64)),
    function("uint8", 1, Cast(D::UINT8)), function("uint16", 1, Cast(D::UINT16)),
    function("uint32", 1, Cast(D::UINT32)), function("uint64", 1, Cast(D::UINT64)),
    function("float16", 1, Cast(D::FLOAT16)), function("bfloat16", 1, Cast(D::BFLOAT16)),
    function("float32", 1, Cast(D::FLOAT32)), function("float64", 1, Cast(D::FLOAT64)),
    function("complex64", 1, Cast(D::COMPLEX64)), function("complex128", 1, Cast(D::COMPLEX128)),
    function("float8_e4m3fn", 1, Cast(D::FLOAT8_E4M3FN)), function("float8_e5m2", 1, Cast(D::FLOAT8_E5M2)),
    function("float8_e8m0fnu", 1, Cast(D::FLOAT8_E8M0FNU)),
];

pub(super) fn find(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name == name)
}

/// Those that have no operator.
pub(super) fn list() -> String {
    let named = FUNCTIONS.iter().map(|function| function.name).skip_while(|name| *name != "where");
    ["index", "fmod"].into_iter().chain(named).collect::<Vec<_>>().join(", ")
}

impl Function {
    fn compare(&self, a: Number, b: Number) -> bool {
        let parts = |number: Number| (number.complex().re, number.complex().im);
        let order = a.whole().zip(b.whole()).map_or_else(|| parts(a).partial_cmp(&parts(b)), |(a, b)| Some(a.cmp(&b)));
        match order {
            Some(Ordering::Less) => self.name.starts_with("less") || self.name == "not_equal",
            Some(Ordering::Greater) => self.name.starts_with("greater") || self.name == "not_equal",
            Some(Ordering::Equal) => self.name.ends_with("equal") && self.name != "not_equal",
            None => self.name == "not_equal",
        }
    }

    /// `None` for a cast, whose result has a type of its own.
    pub(super) fn evaluate(&self, operands: &[Number]) -> Result<Option<Number>> {
        let (a, b) = (operands[0], operands[self.arity - 1]);
        let kind = operands.iter().map(|number| number.kind()).max().unwrap_or(Kind::Bool);
        let two = |name, a, b| find(name).map_or(Ok(None), |function| function.evaluate(&[a, b]));
        match self.rule {
            Cast(_) => return Ok(None),
            Comparison => return Ok(Some(Number::Bool(self.compare(a, b)))),
            Where => {
                let (chosen, kind) = (if a.is_true() { operands[1] } else { b }, operands[1].kind().max(b.kind()));
                return Ok(Some(chosen.raised_to(kind)));
            }
            Clip => return two("maximum", a, operands[1])?.map_or(Ok(None), |low| two("minimum", low, b)),
            Complex => ensure!(kind != Kind::Complex, INVALID_VALUE, "complex() takes real numbers"),
            _ => {}
        }
        let wholes = a.whole().zip(b.whole()).filter(|(_, b)| *b >= 0 || self.name != "power");
        let number = match (wholes.zip(self.whole), a.real().zip(b.real()).zip(self.real), self.complex) {
            (Some(((a, b), whole)), ..) => {
                let too_large = || error!(INVALID_VALUE, "{}() of {a} and {b} is no integer of 127 bits", self.name);
                Number::Integer(whole(a, b).ok_or_else(too_large)?)
            }
            (_, Some(((a, b), real)), _) => Number::Float(real(a, b)),
            (.., Some(complex)) => Number::Complex(complex(a.complex(), b.complex())),
            _ => bail!(INVALID_VALUE, "{}() does not take the number {}", self.name, a.complex()),
        };
        Ok(Some(match (self.rule, number) {
            (Test | SignBit, _) => Number::Bool(number.is_true()),
            (Bitwise, Number::Integer(bits)) if kind == Kind::Bool => Number::Bool(bits & 1 == 1),
            (Part | Angle, Number::Complex(part)) => Number::Float(part.re),
            _ => number,
        }))
    }
}
