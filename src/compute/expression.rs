use std::borrow::Cow;
use std::sync::Arc;

use glib::Value;
use glib::prelude::ToValue;
use smallvec::SmallVec;

use super::array::{Array, axes_of};
use super::code::Body;
use super::formula::{Formula, Given, Kind, Number, Numbers};
use super::map::{self, Mapping};
use super::operands::{ArrayList, Arrays, Shape, broadcast};
use super::reduce::Reduction;
use crate::exchange::ForeignTensor;
use crate::ffi::boxed::held_by;
use crate::ffi::from_c::exactly;
use crate::ffi::{self, Borrowed, Class, Task, class};
use crate::kernel::describe;
use crate::memory::{Layout, Span, Tensor, TensorState};
use crate::runtime::{Stream, StreamState};
use crate::types::{DataType, Error, PrefixError, ReduceOp, Result, ensure, error};

class! {
    /// A formula over named tensors and numbers, in NumPy's language, which runs as one kernel.
    ///
    /// A kernel is compiled the first time that the formula meets some types and some layout, and is cached.
    pub struct Expression(Formula);
}

/// A formula with its arguments.
struct Call<'a> {
    stream: &'a StreamState,
    body: &'a Body,
    arrays: &'a Arrays<'a>,
    numbers: &'a Numbers,
}

/// NumPy's rule `same_kind`.
#[inline]
fn check_cast(result: DataType, out: &Array) -> Result<()> {
    let (dtype, is_signed) = (out.dtype(), |dtype: DataType| dtype.limits().is_none_or(|(least, _)| least < 0));
    ensure!(
        result == dtype || Kind::of(result) <= Kind::of(dtype) && is_signed(result) <= is_signed(dtype),
        INVALID_VALUE,
        "the result is {result}, and the output {dtype}; if that loss is meant, put {dtype}(…) around the formula"
    );
    Ok(())
}

impl Call<'_> {
    #[inline]
    fn shape(&self) -> Result<Shape> {
        broadcast(self.arrays.iter().flatten().map(Array::shape))
    }

    #[inline]
    fn map(&self, out: &Array) -> Result<()> {
        map::run(self.stream, self.body, self.arrays, self.numbers, out)
    }

    fn reduce<T>(
        &self,
        op: ReduceOp,
        axes: Option<&[i32]>,
        work: impl FnOnce(&Reduction, DataType, &[u64]) -> Result<T>,
    ) -> Result<T> {
        let shape = self.shape()?;
        let reduction = Reduction { operation: op.into(), shape: &shape, axes: &axes_of(&shape, axes)? };
        work(&reduction, reduction.operation.types(self.body.result).1, &reduction.result_shape()?)
    }

    /// Stands for a result that has not been allocated.
    fn pretend(&self, dtype: DataType, shape: &[u64]) -> Result<Array<'static>> {
        Ok(Array {
            span: Cow::Owned(Span::allocate(self.stream, 0)?),
            layout: Cow::Owned(Layout::packed(dtype, shape)?),
        })
    }
}

impl Formula {
    #[cold]
    fn refuse(&self, index: usize, value: &Value) -> Error {
        let advice =
            "pass a Tensor or a number, and upload host memory with Tensor.from_numpy() or Tensor.new_from_bytes()";
        error!(INVALID_VALUE, "{} got {}; {advice}", self.names[index], describe(value))
    }
}

impl Expression {
    #[inline]
    fn call<T>(&self, stream: &Stream, args: &[Value], work: impl FnOnce(&Call) -> Result<T>) -> Result<T> {
        let (formula, stream) = (self.state()?, &*stream.state()?);
        let (wanted, given) = (formula.names.len(), args.len());
        ensure!(
            wanted == given,
            INVALID_VALUE,
            "the formula takes the {wanted} arguments {:?}, not {given}",
            formula.names
        );
        let import = |value: &Value| match held_by::<ForeignTensor>(value) {
            Some(tensor) => tensor.import(stream).map(|tensor| tensor.to_value()),
            None => Ok(value.clone()),
        };
        let has_foreign = args.iter().any(|value| held_by::<ForeignTensor>(value).is_some());
        let imported = has_foreign.then(|| args.iter().map(import).collect::<Result<Vec<_>>>()).transpose()?;
        let (mut tensors, mut kinds) =
            (SmallVec::<[Option<Borrowed<TensorState>>; 4]>::new(), SmallVec::<[Given; 4]>::new());
        for (index, value) in imported.as_deref().unwrap_or(args).iter().enumerate() {
            let tensor =
                if let ffi::Given::Object(object) = ffi::Given::read(value) { exactly::<Tensor>(object) } else { None };
            let tensor = tensor.map(|tensor| tensor.state().prefix_error(&formula.names[index])).transpose()?;
            kinds.push(match &tensor {
                Some(tensor) => Given::Tensor(tensor.layout.dtype),
                None => Given::Number(Number::read(value).ok_or_else(|| formula.refuse(index, value))?),
            });
            tensors.push(tensor);
        }
        let mut numbers = Numbers::new();
        let body: Arc<Body> = formula.body(&kinds, &mut numbers)?;
        let mut arrays = ArrayList::new();
        for tensor in &tensors {
            arrays.push(tensor.as_deref().map(Array::of).transpose()?);
        }
        work(&Call { stream, body: &body, arrays: &arrays, numbers: &numbers })
    }

    /// Parses a formula, such as "sqrt(x * x + y * y)". It needs no GPU.
    ///
    /// @text: the formula, of at most 4096 bytes
    /// @names: the names of its arguments, in their order
    pub fn new(text: &str, names: Option<&[&str]>) -> Result<Self> {
        Formula::new(text, names.unwrap_or_default()).map(Self::from_state)
    }

    /// Returns: the formula
    pub fn get_text(&self) -> Option<String> {
        self.peek(|formula| Some(formula.text.clone()))
    }

    /// Returns: the names of its arguments
    pub fn get_names(&self) -> Vec<String> {
        self.peek(|formula| formula.names.clone())
    }

    /// Computes the formula for each element. The tensors are broadcast together, and the type is NumPy's.
    ///
    /// @stream: the stream that the work is queued on
    /// @args: a tensor or a number for each name
    /// Returns: a new packed tensor
    /// Calls: cuLaunchKernelEx
    #[inline]
    pub fn map(&self, stream: &Stream, args: &[Value]) -> Result<Tensor> {
        self.call(stream, args, |call| {
            let out = Array::new(call.stream, call.body.result, &call.shape()?)?;
            call.map(&out).map(|()| out.into())
        })
    }

    /// Like `map()`, into a tensor of the caller's, which may be one of the arguments or overlap them.
    ///
    /// The arguments are broadcast to its shape. It may have a narrower type than the result, but of no lower kind.
    ///
    /// @stream: the stream that the work is queued on
    /// @args: a tensor or a number for each name
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    #[inline]
    pub fn map_into(&self, stream: &Stream, args: &[Value], out: &Tensor) -> Result<()> {
        self.call(stream, args, |call| {
            out.with_array(|out| {
                for shape in call.arrays.iter().flatten().map(Array::shape).filter(|shape| *shape != out.shape()) {
                    let fits =
                        broadcast([out.shape(), shape].into_iter()).is_ok_and(|common| common[..] == *out.shape());
                    ensure!(
                        fits,
                        INVALID_VALUE,
                        "the shape {shape:?} does not broadcast to the output's, {:?}",
                        out.shape()
                    );
                }
                check_cast(call.body.result, out).and_then(|()| call.map(out))
            })
        })
    }

    /// Computes the formula and combines its results along some axes, in one pass over the arguments.
    ///
    /// @stream: the stream that the work is queued on
    /// @op: how the results are combined
    /// @axes: the axes to combine along, which the result lacks, or none for all
    /// @args: a tensor or a number for each name
    /// Returns: a new packed tensor
    /// Calls: cuLaunchKernelEx
    pub fn reduce(&self, stream: &Stream, op: ReduceOp, axes: Option<&[i32]>, args: &[Value]) -> Result<Tensor> {
        self.call(stream, args, |call| {
            call.reduce(op, axes, |reduction, dtype, shape| {
                let out = Array::new(call.stream, dtype, shape)?;
                reduction.run(call.stream, call.body, call.arrays, call.numbers, &out).map(|()| out.into())
            })
        })
    }

    /// Like `reduce()`, into a tensor of the caller's, whose type may differ as for `map_into()`.
    ///
    /// @stream: the stream that the work is queued on
    /// @op: how the results are combined
    /// @axes: the axes to combine along, which the result lacks, or none for all
    /// @args: a tensor or a number for each name
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn reduce_into(
        &self,
        stream: &Stream,
        op: ReduceOp,
        axes: Option<&[i32]>,
        args: &[Value],
        out: &Tensor,
    ) -> Result<()> {
        self.call(stream, args, |call| {
            call.reduce(op, axes, |reduction, dtype, shape| {
                out.with_array(|out| {
                    check_cast(dtype, out).and_then(|()| out.check_is(out.dtype(), shape))?;
                    reduction.run(call.stream, call.body, call.arrays, call.numbers, out)
                })
            })
        })
    }

    /// Compiles and loads, on another thread, the kernel that `map()` needs for arguments like these.
    ///
    /// @stream: a stream of the context that it is for
    /// @args: tensors with the types and the layout that it will meet, and numbers of the same kinds
    /// Calls: nvrtcCompileProgram, cuModuleLoadDataEx
    pub fn prepare_map_async(&self, stream: &Stream, args: &[Value], task: Task<()>) -> Result<()> {
        self.call(stream, args, |call| {
            let mapping = Mapping::new(call.body, call.arrays, &call.pretend(call.body.result, &call.shape()?)?)?;
            mapping.source(call.body).prepare(call.stream.context.clone(), task)
        })
    }

    /// Like `prepare_map_async()`, for `reduce()`.
    ///
    /// @stream: a stream of the context that it is for
    /// @op: how the results will be combined
    /// @axes: the axes that they will be combined along, or none for all
    /// @args: tensors with the types and the layout that it will meet, and numbers of the same kinds
    /// Calls: nvrtcCompileProgram, cuModuleLoadDataEx
    pub fn prepare_reduce_async(
        &self,
        stream: &Stream,
        op: ReduceOp,
        axes: Option<&[i32]>,
        args: &[Value],
        task: Task<()>,
    ) -> Result<()> {
        self.call(stream, args, |call| {
            let plan = call.reduce(op, axes, |reduction, dtype, shape| {
                reduction.plan(call.body, call.arrays, &call.pretend(dtype, shape)?)
            })?;
            plan.source(call.body).prepare(call.stream.context.clone(), task)
        })
    }
}
