//! Checks one collective's tensors. NCCL itself takes any pointer and any count.

use crate::driver::{self, Collective, NcclCall};
use crate::ffi::Class;
use crate::memory::{Layout, MemoryUse, Span, Tensor};
use crate::runtime::{Access, Capture, StreamState};
use crate::types::{DataType, Enumeration, PrefixError, ReduceOp, Result, bail, ensure, error};

/// NCCL's types, each at its number.
const TYPES: [DataType; 10] = {
    use DataType as D;
    [D::INT8, D::UINT8, D::INT32, D::UINT32, D::INT64, D::UINT64, D::FLOAT16, D::FLOAT32, D::FLOAT64, D::BFLOAT16]
};

pub(super) const NCCL_UINT64: i32 = 5;

/// It keeps its memory, so a group can end after the tensors were closed.
#[derive(Clone)]
pub(super) struct Operation {
    pub(super) stream: StreamState,
    pub(super) collective: Collective,
    source: Option<Span>,
    destination: Option<Span>,
    /// The type and the number of one rank's elements, whatever NCCL takes them for.
    pub(super) elements: (DataType, u64),
    count: u64,
    dtype: i32,
}

fn elements(tensor: &Tensor, stream: &StreamState, writes: bool) -> Result<(Span, Layout)> {
    let tensor = tensor.state()?;
    ensure!(tensor.layout.packed, INVALID_VALUE, "it is not packed; see Tensor.pack()");
    let (span, size) =
        (tensor.span.clone().part(tensor.layout.offset, tensor.layout.size)?, tensor.layout.dtype.size());
    ensure!(span.region.address() % size.min(8) == 0, INVALID_VALUE, "its address is not aligned to its elements");
    span.check_access(&stream.context, writes)?;
    Ok((span, tensor.layout.clone()))
}

/// What NCCL is to take the elements for.
fn carried_as(dtype: DataType, collective: Collective) -> Result<DataType> {
    let (Collective::AllReduce(op) | Collective::Reduce(op, _) | Collective::ReduceScatter(op)) = collective else {
        return Ok(DataType::UINT8);
    };
    let adds = [ReduceOp::SUM, ReduceOp::AVG].contains(&op);
    Ok(match dtype {
        DataType::BOOL if !adds => DataType::UINT8,
        DataType::COMPLEX64 if adds => DataType::FLOAT32,
        DataType::COMPLEX128 if adds => DataType::FLOAT64,
        _ if TYPES.contains(&dtype) => dtype,
        _ => bail!(NOT_SUPPORTED, "NCCL has no {} of {dtype}", op.name()),
    })
}

/// `whole` has one `part` for each rank, stacked on a new first axis or joined along the first.
fn check_parts(whole: &[u64], part: &[u64], ranks: u64) -> Result<()> {
    let stacked = [&[ranks], part].concat();
    let joined = part.split_first().map(|(first, rest)| [&[first.saturating_mul(ranks)], rest].concat());
    ensure!(
        whole == stacked || Some(whole) == joined.as_deref(),
        INVALID_VALUE,
        "{ranks} parts of shape {part:?} make {stacked:?}{}, not {whole:?}",
        joined.map(|joined| format!(" or {joined:?}")).unwrap_or_default()
    );
    Ok(())
}

fn check_pair(collective: Collective, from: &(Span, Layout), to: &(Span, Layout), rank: u64, ranks: u64) -> Result<()> {
    let ((source, given), (destination, wanted)) = (from, to);
    ensure!(
        given.dtype == wanted.dtype,
        INVALID_VALUE,
        "the source is {}, and the destination {}",
        given.dtype,
        wanted.dtype
    );
    let (whole, part) = match collective {
        Collective::AllGather => check_parts(&wanted.shape, &given.shape, ranks).map(|()| (destination, source))?,
        Collective::ReduceScatter(_) => {
            check_parts(&given.shape, &wanted.shape, ranks).map(|()| (source, destination))?
        }
        _ if given.shape == wanted.shape => (source, destination),
        _ => bail!(INVALID_VALUE, "the source has the shape {:?}, and the destination {:?}", given.shape, wanted.shape),
    };
    let (whole, part) = (whole.region, part.region);
    let own_place = whole.address() + if whole.size() > part.size() { rank * part.size() } else { 0 };
    ensure!(
        !whole.overlaps(part) || part.address() == own_place,
        INVALID_VALUE,
        "the source and the destination overlap, and are not the same or this rank's own part"
    );
    Ok(())
}

impl Operation {
    pub(super) fn new(
        stream: &StreamState,
        collective: Collective,
        (source, destination): (Option<&Tensor>, Option<&Tensor>),
        (rank, ranks): (u32, u32),
    ) -> Result<Self> {
        let from = source.map(|tensor| elements(tensor, stream, false)).transpose().prefix_error("in the source")?;
        let to =
            destination.map(|tensor| elements(tensor, stream, true)).transpose().prefix_error("in the destination")?;
        if let (Some(from), Some(to)) = (&from, &to) {
            check_pair(collective, from, to, rank.into(), ranks.into())?;
        }
        let smaller = from.iter().chain(&to).map(|(_, layout)| layout).min_by_key(|layout| layout.size);
        let smaller = smaller.ok_or_else(|| error!(INTERNAL, "a collective has no tensor"))?;
        let carried = carried_as(smaller.dtype, collective)?;
        let (count, dtype) =
            (smaller.size / carried.size(), TYPES.iter().take_while(|it| **it != carried).count() as i32);
        let elements = (smaller.dtype, smaller.size / smaller.dtype.size());
        let (source, destination) = (from.map(|(span, _)| span), to.map(|(span, _)| span));
        Ok(Self { stream: stream.clone(), collective, source, destination, elements, count, dtype })
    }

    pub(super) fn on(&self, stream: &StreamState) -> Self {
        Self { stream: stream.clone(), ..self.clone() }
    }

    /// In bytes.
    pub(super) fn size(&self) -> u64 {
        self.count * TYPES[self.dtype as usize].size()
    }

    /// Checks the memory again, since a group may have waited.
    pub(super) fn accesses(&self) -> Result<impl Iterator<Item = Access<'_>>> {
        let from = self.source.as_ref().map(|span| span.source(&self.stream)).transpose()?;
        let to = self.destination.as_ref().map(|span| span.destination(&self.stream)).transpose()?;
        Ok(from.into_iter().chain(to).filter_map(|used| used.access()))
    }

    pub(super) fn keep_in(&self, capture: &Capture) {
        for (span, writes) in [(&self.source, false), (&self.destination, true)] {
            span.iter().for_each(|span| capture.keep(MemoryUse(span.for_graph(capture), writes)));
        }
    }

    /// `stream` is this one's own, locked.
    pub(super) fn call<'a>(&self, stream: &'a driver::Stream) -> NcclCall<'a> {
        let [from, to] = [&self.source, &self.destination].map(|span| span.as_ref().map(|span| span.region));
        NcclCall { collective: self.collective, from, to, count: self.count, dtype: self.dtype, stream }
    }
}
