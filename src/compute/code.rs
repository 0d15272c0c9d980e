//! What a kernel computes for one element, and the source around that.

use std::fmt::Write;
use std::sync::{Arc, Weak};

use smallvec::SmallVec;

use super::formula::{Kind, Number, Target};
use crate::driver::Geometry;
use crate::kernel::{Builtin, Explain, Reporter, Source, Words};
use crate::runtime::{ContextRef, Recent};
use crate::types::{DataType, Result, ensure, error};

pub(super) const BLOCK: u64 = 256;
pub(super) const NUMBERS: &str = include_str!("cuda/numbers.cu");

/// The most cost that a kernel has in all its copies of a body. More would be slow to compile, and gain nothing.
const BUDGET: u64 = 256;

const REQUIRE: &str = "#include <cudagst/view.h>
INLINE bool require(bool is_good, int64 index, int64 length, const Scalars &scalars) {
    const Slot &to = scalars.slots[SLOTS - 1];
    if (!is_good) cudagst::detail::report<1>((cudagst::detail::fault *) to.low, {uint32(to.high), 0, {index}, {length}});
    return is_good;
}
";

/// What a body reads for each element.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    /// Of the argument at this position.
    Elements(usize, DataType),
    /// The address of that argument's element, which is not read.
    Address(usize),
    /// Along an axis, or in row-major order.
    Index(Option<i32>),
}

/// How an operand lies along the axis that a thread's elements do. Each is a type in `operands.cu`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
    Adjacent,
    Repeated,
    Scattered,
    Counted,
}

/// A condition that only the GPU can check, with `require`. The next wait reports a failure.
#[derive(Clone, Copy)]
pub(super) struct Check {
    pub(super) number: u32,
    pub(super) explain: Explain,
}

/// All that tells one kernel of a body from another.
pub(super) type Key = (usize, SmallVec<[u8; 24]>);

/// Of code that is written by hand, with the types or axes that it is made for.
type Name = (&'static str, [i32; 2]);

pub(super) struct Body {
    pub(super) inputs: Vec<Input>,
    /// For each scalar of the kernel, which of the caller's numbers it is, and as what.
    pub(super) slots: Vec<(usize, Target)>,
    pub(super) check: Option<Check>,
    /// Definitions that the code needs.
    pub(super) prelude: &'static str,
    /// Statements that return the result.
    pub(super) code: String,
    pub(super) result: DataType,
    /// The size of that code, in additions.
    pub(super) cost: u64,
    kernels: Recent<Key, Weak<Builtin>>,
}

impl Default for Body {
    fn default() -> Self {
        let (inputs, slots, code) = Default::default();
        Self {
            inputs,
            slots,
            check: None,
            prelude: "",
            code,
            result: DataType::BOOL,
            cost: 0,
            kernels: Recent::new(64),
        }
    }
}

/// For kernels of `BLOCK` threads.
#[inline]
pub(super) fn blocks(count: u64) -> Result<Geometry> {
    ensure!(count <= i32::MAX as u64, INVALID_VALUE, "the tensor has too many elements for one launch");
    Ok(Geometry::new(count as u32, BLOCK as u32))
}

/// For the kernels that are written by hand.
pub(super) fn builtin(context: &ContextRef, key: Name, source: impl FnOnce() -> Source) -> Result<Arc<Builtin>> {
    static KNOWN: Recent<(usize, Name), Weak<Builtin>> = Recent::new(256);
    find(&KNOWN, (context.id(), key), context, source)
}

#[inline]
fn find<K: PartialEq>(
    known: &Recent<K, Weak<Builtin>>,
    key: K,
    context: &ContextRef,
    source: impl FnOnce() -> Source,
) -> Result<Arc<Builtin>> {
    match known.get(&key).and_then(|kernel| kernel.upgrade()) {
        Some(kernel) => Ok(kernel),
        None => source().get(context).inspect(|kernel| known.insert(key, Arc::downgrade(kernel))),
    }
}

impl Body {
    /// For one that no formula can say.
    pub(super) fn handwritten(key: Name, make: impl FnOnce(&mut Self)) -> Result<Arc<Self>> {
        static KNOWN: Recent<Name, Arc<Body>> = Recent::new(256);
        KNOWN.get_or_make(key, |_| {
            let mut body = Self::default();
            make(&mut body);
            Ok(Arc::new(body))
        })
    }

    /// The code for the input's value.
    pub(super) fn read(&mut self, input: Input) -> String {
        let known = self.inputs.iter().position(|known| *known == input);
        self.inputs.extend(known.is_none().then_some(input));
        format!("v{}[lane]", known.unwrap_or(self.inputs.len() - 1))
    }

    /// How many elements a thread may take at once, as a power of two.
    #[inline]
    pub(super) fn most_copies(&self) -> u64 {
        (BUDGET >> self.cost.next_power_of_two().ilog2().min(63)).max(1)
    }

    #[inline]
    pub(super) fn kernel(
        &self,
        key: Key,
        context: &ContextRef,
        source: impl FnOnce() -> Source,
    ) -> Result<Arc<Builtin>> {
        find(&self.kernels, key, context, source)
    }

    /// All that comes before `map.cu` or `reduce.cu`. `settings` go before the formula, and `others` are their types.
    pub(super) fn source(&self, accesses: &[Access], width: u64, settings: &str, others: &[DataType]) -> String {
        let slots = (self.slots.len() + usize::from(self.check.is_some())).max(1);
        let mut text = [NUMBERS, include_str!("cuda/functions.cu")].concat();
        if self.code.contains("complex") || others.iter().any(|dtype| Kind::of(*dtype) == Kind::Complex) {
            text += include_str!("cuda/complex.cu");
        }
        let _ = writeln!(text, "constexpr int N = {}, V = {width}, SLOTS = {slots};\n{settings}", accesses.len());
        text += include_str!("cuda/operands.cu");
        text += if self.check.is_some() { REQUIRE } else { "" };
        let (mut fields, mut fetches) = (String::new(), String::new());
        for (index, (input, access)) in self.inputs.iter().zip(accesses).enumerate() {
            let dtype = if let Input::Elements(_, dtype) = input { *dtype } else { DataType::INT64 };
            let _ = writeln!(fields, "{access:?}<{dtype}, W> v{index};");
            let _ = writeln!(fetches, "v{index}.fetch(places.of[{index}], axis.strides[{index}]);");
        }
        let Self { prelude, code, result, .. } = self;
        let _ = write!(
            text,
            "{prelude}template <int W> struct Item {{\n{fields}INLINE void fetch(const Places &places, const Axis &axis) {{\n{fetches}}}\n\
             INLINE {result} evaluate(int lane, const Scalars &scalars) const {{\n{code}}}\n}};\n"
        );
        text
    }

    /// Writes the kernel's `Scalars`.
    #[inline]
    pub(super) fn write_scalars(
        &self,
        words: &mut Words,
        numbers: &[Option<Number>],
        context: &ContextRef,
    ) -> Result<()> {
        let mut push = |bits: u128| [bits as u64, (bits >> 64) as u64].into_iter().for_each(|word| words.push(word));
        for (index, target) in &self.slots {
            push(
                numbers
                    .get(*index)
                    .copied()
                    .flatten()
                    .ok_or_else(|| error!(INTERNAL, "a number is missing"))?
                    .bits(*target)?,
            );
        }
        if let Some(Check { number, explain }) = self.check {
            let Reporter { log, kernel } = Reporter::for_builtin(context, number, explain)?;
            push(u128::from(kernel) << 64 | u128::from(log));
        } else if self.slots.is_empty() {
            push(0);
        }
        Ok(())
    }
}
