//! Combines a body's results along some axes.

use smallvec::{SmallVec, smallvec};

use super::array::Array;
use super::code::{Access, BLOCK, Body, blocks};
use super::formula::{Kind, Number, computed_as};
use super::map::{made_safe, uses};
use super::operands::{Arrays, Operands, Shape, Walk};
use crate::driver::Geometry;
use crate::kernel::{Source, Words};
use crate::memory::Use;
use crate::runtime::StreamState;
use crate::types::{DataType, ReduceOp, Result, ensure};

/// In the order of the enum that `reduce.cu` is given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Sum,
    Product,
    Max,
    Min,
    Mean,
    /// The body's second input is the index.
    Argmax,
    Argmin,
}

impl From<ReduceOp> for Operation {
    fn from(op: ReduceOp) -> Self {
        match op {
            ReduceOp::SUM => Self::Sum,
            ReduceOp::PROD => Self::Product,
            ReduceOp::MAX => Self::Max,
            ReduceOp::MIN => Self::Min,
            _ => Self::Mean,
        }
    }
}

impl Operation {
    /// The type that values of `dtype` are combined in, and that of the result, which is NumPy's.
    pub(super) fn types(self, dtype: DataType) -> (DataType, DataType) {
        let is_unsigned = Kind::of(dtype) == Kind::Integer && dtype.limits().is_some_and(|(least, _)| least == 0);
        let same = |dtype| (dtype, dtype);
        match (self, Kind::of(dtype) <= Kind::Integer) {
            (Self::Sum | Self::Product, true) => same(if is_unsigned { DataType::UINT64 } else { DataType::INT64 }),
            (Self::Mean, true) => same(DataType::FLOAT64),
            (Self::Argmax | Self::Argmin, _) => (computed_as(dtype), DataType::INT64),
            _ => (computed_as(dtype), dtype),
        }
    }
}

/// Which elements are combined, and how.
pub(super) struct Reduction<'a> {
    pub(super) operation: Operation,
    /// That of the body's results.
    pub(super) shape: &'a [u64],
    pub(super) axes: &'a [usize],
}

/// How the kernel goes through the elements.
pub(super) struct Plan {
    operation: Operation,
    operands: Operands,
    kept: Walk,
    reduced: Walk,
    /// Whether the memory runs along a reduced axis.
    is_inner: bool,
    accesses: SmallVec<[Access; 6]>,
    width: u64,
    /// The reads that a thread has under way together.
    unroll: u64,
    dtype: DataType,
}

fn power_of_two_below(number: u64) -> u64 {
    1 << number.max(1).ilog2()
}

impl Reduction<'_> {
    pub(super) fn result_shape(&self) -> Result<Shape> {
        let is_empty = self.axes.iter().any(|axis| self.shape[*axis] == 0);
        let has_identity = matches!(self.operation, Operation::Sum | Operation::Product | Operation::Mean);
        ensure!(
            has_identity || !is_empty,
            INVALID_VALUE,
            "of no elements, none is the least or the greatest; the shape is {:?}",
            self.shape
        );
        Ok((0..self.shape.len()).filter(|axis| !self.axes.contains(axis)).map(|axis| self.shape[axis]).collect())
    }

    pub(super) fn plan(&self, body: &Body, arrays: &Arrays, out: &Array) -> Result<Plan> {
        let operands = Operands::new(&body.inputs, arrays, (out.address(), out.dtype().size()))?;
        let of_output = |axis: usize| match self.axes.contains(&axis) {
            true => 0,
            false => out.layout.strides[axis - self.axes.iter().filter(|reduced| **reduced < axis).count()],
        };
        let (mut kept, mut reduced) = (SmallVec::new(), SmallVec::new());
        for (index, axis) in Operands::axes(&body.inputs, arrays, self.shape, of_output)?.into_iter().enumerate() {
            if self.axes.contains(&index) { &mut reduced } else { &mut kept }.push(axis);
        }
        // The input that there is most of to read decides the order.
        let bytes = |operand: &usize| {
            let read = kept.iter().chain(&reduced).filter(|axis: &&super::operands::Axis| axis.strides[*operand] != 0);
            read.fold(operands.all[*operand].1, |bytes, axis| bytes.saturating_mul(axis.length))
        };
        let leader = (0..body.inputs.len()).rev().max_by_key(bytes).unwrap_or(0);
        let (kept, reduced) = (operands.walk(kept, leader), operands.walk(reduced, leader));
        let nearness = |walk: &Walk| (walk.0[0].length == 1, walk.0[0].strides[leader].unsigned_abs().wrapping_sub(1));
        let is_inner = nearness(&reduced) <= nearness(&kept);
        let (along, across) = if is_inner { (&reduced, &kept) } else { (&kept, &reduced) };
        let mut width = operands.width(1).min(body.most_copies());
        let mut accesses = operands.accesses(width, &along.0[0], along.0[1..].iter().chain(&across.0));
        if let Some(output) = accesses.last_mut() {
            *output = Access::Scattered;
        }
        if !accesses.contains(&Access::Adjacent) || width == 1 {
            width = 1;
            accesses
                .iter_mut()
                .filter(|access| **access != Access::Counted)
                .for_each(|access| *access = Access::Scattered);
        }
        // With fewer, more blocks fit on a multiprocessor.
        let unroll = if width == 1 {
            8
        } else if is_inner {
            2
        } else {
            4
        }
        .min(body.most_copies() / width);
        Ok(Plan {
            operation: self.operation,
            operands,
            kept,
            reduced,
            is_inner,
            accesses,
            width,
            unroll,
            dtype: out.dtype(),
        })
    }

    /// The result is cast to the output's type. That has `result_shape`.
    pub(super) fn run(
        &self,
        stream: &StreamState,
        body: &Body,
        arrays: &Arrays,
        numbers: &[Option<Number>],
        out: &Array,
    ) -> Result<()> {
        if !out.is_aligned() {
            return out.fill_packed(stream, &[], |aligned| self.run(stream, body, arrays, numbers, aligned));
        }
        let copies = made_safe(stream, arrays, out, false)?;
        let arrays = copies.as_deref().unwrap_or(arrays);
        let (uses, plan) = (uses(stream, arrays, out)?, self.plan(body, arrays, out)?);
        if out.layout.size == 0 {
            return Ok(());
        }
        plan.kept.check_output(out)?;
        let ranks = [plan.kept.0.len() as u8, plan.reduced.0.len() as u8];
        let mut key: SmallVec<_> =
            smallvec![1 + self.operation as u8, plan.dtype.0 as u8, ranks[0], ranks[1], plan.is_inner.into()];
        key.extend(plan.accesses.iter().map(|access| *access as u8));
        let kernel = body.kernel((stream.context.id(), key), &stream.context, || plan.source(body))?;

        let (outs, per_item) = if plan.is_inner { (1, plan.width) } else { (plan.width, 1) };
        let (slots, items) = (plan.kept.count(outs), plan.reduced.count(per_item));
        let lanes = plan.lanes(slots, items);
        let blocks_wide = slots.div_ceil(BLOCK / lanes);
        // Up to one wave of blocks, as long as each thread still has enough to do.
        let splits = (kernel.resident_blocks(0) / blocks_wide).min(items / (2 * lanes * plan.unroll)).max(1);
        let partials =
            (splits > 1).then(|| Array::new(stream, DataType::COMPLEX128, &[2 * slots * outs * splits])).transpose()?;
        let scratch = partials.as_ref().map(|partials| partials.used_on(stream, true)).transpose()?;
        let uses: SmallVec<[Use; 6]> = uses[..].iter().copied().chain(scratch).collect();
        let words = |lanes: u64| {
            let length = if plan.is_inner { &plan.reduced } else { &plan.kept }.0[0].length;
            let whole = if plan.reduced.0.len() == 1 {
                length / plan.width
            } else {
                items * u64::from(length % plan.width == 0)
            };
            let mut words = Words::default();
            plan.operands.write(&mut words);
            let all = [
                length,
                whole,
                lanes.ilog2().into(),
                splits,
                partials.as_ref().map_or(0, Array::address),
                plan.reduced.count(1),
            ];
            all.into_iter().for_each(|word| words.push(word));
            plan.kept.write(&mut words, outs);
            plan.reduced.write(&mut words, per_item);
            body.write_scalars(&mut words, numbers, &stream.context).map(|()| words)
        };
        let geometry = blocks(blocks_wide)?;
        kernel.launch(
            stream,
            0,
            Geometry { grid: [geometry.grid[0], splits as u32, 1], ..geometry },
            &words(lanes)?,
            &uses,
        )?;
        if splits > 1 {
            let lanes = splits.div_ceil(4).next_power_of_two().min(BLOCK);
            kernel.launch(stream, 1, blocks((slots * outs * lanes).div_ceil(BLOCK))?, &words(lanes)?, &uses)?;
        }
        Ok(())
    }
}

impl Plan {
    /// How many threads of a block share an output.
    fn lanes(&self, slots: u64, items: u64) -> u64 {
        let busy = power_of_two_below(items / self.unroll);
        match self.is_inner {
            // Combining the warps' results costs as much as several reads.
            true if busy > 32 => (busy / 16).clamp(32, BLOCK),
            true => busy,
            // A warp reads one stretch of memory.
            false => busy.min(BLOCK / slots.next_power_of_two().min(32)),
        }
    }

    #[cold]
    pub(super) fn source(&self, body: &Body) -> Source {
        let Self { is_inner, dtype, .. } = self;
        let (value, _) = self.operation.types(body.result);
        let settings = format!(
            "enum {{ SUM, PROD, MAX, MIN, MEAN, ARGMAX, ARGMIN }};\n\
             constexpr int OPERATION = {}, KEPT = {}, REDUCED = {}, UNROLL = {};\n\
             constexpr bool IS_INNER = {is_inner};\nusing Value = {value};\nusing Out = {dtype};",
            self.operation as u8,
            self.kept.0.len(),
            self.reduced.0.len(),
            self.unroll
        );
        let text = body.source(&self.accesses, self.width, &settings, &[value]) + include_str!("cuda/reduce.cu");
        Source { text, kernels: &["reduce", "finish"] }
    }
}
