//! Runs a body once for each element of an output.

use std::sync::LazyLock;

use smallvec::{SmallVec, smallvec};

use super::array::Array;
use super::code::{Access, BLOCK, Body, Input, blocks};
use super::formula::{Formula, Given, Number, Numbers};
use super::operands::{ArrayList, Arrays, Operands, Walk};
use crate::kernel::{Source, Words};
use crate::memory::Use;
use crate::runtime::StreamState;
use crate::types::{DataType, Result};

/// The elements that a thread takes when they cannot be a vector.
const UNROLL: u64 = 4;

/// How the kernel goes through the elements. It depends on no size, only on how the operands lie.
pub(super) struct Mapping {
    operands: Operands,
    walk: Walk,
    accesses: SmallVec<[Access; 6]>,
    width: u64,
    dtype: DataType,
}

impl Mapping {
    /// The arrays broadcast to the output's shape.
    #[inline]
    pub(super) fn new(body: &Body, arrays: &Arrays, out: &Array) -> Result<Self> {
        let (operands, shape) =
            (Operands::new(&body.inputs, arrays, (out.address(), out.dtype().size()))?, out.shape());
        let is_packed = |input: &Input| match input {
            Input::Elements(index, _) => {
                arrays[*index].as_ref().is_some_and(|it| it.layout.packed && it.shape() == shape)
            }
            _ => false,
        };
        let walk = if out.layout.packed && body.inputs.iter().all(is_packed) {
            operands.packed(out.count())
        } else {
            let axes = Operands::axes(&body.inputs, arrays, shape, |axis| out.layout.strides[axis])?;
            let walk = operands.walk(axes, body.inputs.len());
            if out.layout.size > 0 {
                walk.check_output(out)?;
            }
            walk
        };
        let mut width = operands.width(0).min(body.most_copies());
        let mut accesses = operands.accesses(width, &walk.0[0], walk.0[1..].iter());
        if accesses.last() != Some(&Access::Adjacent) || width == 1 {
            width = 1;
            accesses
                .iter_mut()
                .filter(|access| **access != Access::Counted)
                .for_each(|access| *access = Access::Scattered);
        }
        Ok(Self { operands, walk, accesses, width, dtype: out.dtype() })
    }

    #[inline]
    fn unroll(&self, body: &Body) -> u64 {
        if self.width == 1 { UNROLL.min(body.most_copies()) } else { 1 }
    }

    #[cold]
    pub(super) fn source(&self, body: &Body) -> Source {
        let (rank, dtype, unroll) = (self.walk.0.len(), self.dtype, self.unroll(body));
        let settings = format!("constexpr int RANK = {rank}, UNROLL = {unroll};\nusing Out = {dtype};");
        Source {
            text: body.source(&self.accesses, self.width, &settings, &[]) + include_str!("cuda/map.cu"),
            kernels: &["map"],
        }
    }
}

/// Whether an input must be copied first: it is misaligned, or writing `out` could change what another thread is to read.
#[inline]
fn needs_copy(input: &Array, out: &Array, is_elementwise: bool) -> bool {
    let is_same = || {
        let (own, other) = (&input.layout, &out.layout);
        let has_same_steps = own.packed && other.packed || own.strides == other.strides;
        input.address() == out.address()
            && own.shape == other.shape
            && own.dtype.size() == other.dtype.size()
            && has_same_steps
    };
    !input.is_aligned() || input.overlaps(out) && !(is_elementwise && is_same())
}

/// The arrays, with copies for those that a kernel cannot read where they are. `None` if there are no such.
#[inline]
pub(super) fn made_safe<'a>(
    stream: &StreamState,
    arrays: &'a Arrays,
    out: &Array,
    is_elementwise: bool,
) -> Result<Option<ArrayList<'a>>> {
    let safe = |array: &'a Array| {
        if needs_copy(array, out, is_elementwise) { array.copied(stream) } else { Ok(array.borrow()) }
    };
    let is_needed = arrays.iter().flatten().any(|array| needs_copy(array, out, is_elementwise));
    is_needed.then(|| arrays.iter().map(|array| array.as_ref().map(safe).transpose()).collect()).transpose()
}

#[inline]
pub(super) fn uses<'a>(stream: &StreamState, arrays: &'a Arrays, written: &'a Array) -> Result<SmallVec<[Use<'a>; 4]>> {
    let mut uses: SmallVec<_> = smallvec![written.used_on(stream, true)?];
    for array in arrays.iter().flatten() {
        uses.push(array.used_on(stream, false)?);
    }
    Ok(uses)
}

/// The result is cast to the output's type, whatever that loses.
#[inline]
pub(super) fn run(
    stream: &StreamState,
    body: &Body,
    arrays: &Arrays,
    numbers: &[Option<Number>],
    out: &Array,
) -> Result<()> {
    if !out.is_aligned() {
        return out.fill_packed(stream, &[], |aligned| run(stream, body, arrays, numbers, aligned));
    }
    let copies = made_safe(stream, arrays, out, true)?;
    let arrays = copies.as_deref().unwrap_or(arrays);
    let (uses, mapping) = (uses(stream, arrays, out)?, Mapping::new(body, arrays, out)?);
    let Mapping { operands, walk, accesses, width, dtype } = &mapping;
    let mut words = Words::default();
    operands.write(&mut words);
    words.push(walk.0[0].length);
    walk.write(&mut words, *width);
    body.write_scalars(&mut words, numbers, &stream.context)?;
    if out.layout.size == 0 {
        return Ok(());
    }
    let mut key: SmallVec<_> = smallvec![0, dtype.0 as u8, walk.0.len() as u8];
    key.extend(accesses.iter().map(|access| *access as u8));
    let kernel = body.kernel((stream.context.id(), key), &stream.context, || mapping.source(body))?;
    let per_block = BLOCK * mapping.unroll(body);
    kernel.launch(stream, 0, blocks(walk.count(*width).div_ceil(per_block))?, &words, &uses)
}

/// One of the library's own formulas, which is parsed on first use.
pub(super) struct Own(LazyLock<Result<Formula>>);

macro_rules! own_formula {
    ($text:literal, $($name:literal),*) => {
        $crate::compute::map::Own::new(|| $crate::compute::formula::Formula::new($text, &[$($name),*]))
    };
}
pub(super) use own_formula;

impl Own {
    pub(super) const fn new(parse: fn() -> Result<Formula>) -> Self {
        Self(LazyLock::new(parse))
    }

    /// The arguments are `arrays`, and then `given`.
    pub(super) fn bind<'a>(
        &self,
        arrays: &[&'a Array],
        given: &[Number],
    ) -> Result<(std::sync::Arc<Body>, ArrayList<'a>, Numbers)> {
        let tensors = arrays.iter().map(|array| Given::Tensor(array.dtype()));
        let (args, mut numbers) = (
            SmallVec::<[Given; 4]>::from_iter(tensors.chain(given.iter().map(|it| Given::Number(*it)))),
            Numbers::new(),
        );
        let body = self.0.as_ref().map_err(Clone::clone)?.body(&args, &mut numbers)?;
        Ok((body, arrays.iter().map(|array| Some(array.borrow())).collect(), numbers))
    }

    pub(super) fn map(&self, stream: &StreamState, arrays: &[&Array], given: &[Number], out: &Array) -> Result<()> {
        let (body, arrays, numbers) = self.bind(arrays, given)?;
        run(stream, &body, &arrays, &numbers, out)
    }
}

pub(super) static IDENTITY: Own = own_formula!("x", "x");

impl Array<'_> {
    /// Fills it from an array of the same shape and any type.
    pub(super) fn convert_from(&self, stream: &StreamState, source: &Array) -> Result<()> {
        if self.dtype() == source.dtype() {
            self.copy_from(stream, source)
        } else {
            IDENTITY.map(stream, &[source], &[], self)
        }
    }

    /// Itself if it has that type, and else a packed copy that has.
    pub(super) fn converted(&self, stream: &StreamState, dtype: DataType) -> Result<Array<'_>> {
        if self.dtype() == dtype {
            return Ok(self.borrow());
        }
        Array::new(stream, dtype, self.shape()).and_then(|new| new.convert_from(stream, self).map(|()| new))
    }
}
