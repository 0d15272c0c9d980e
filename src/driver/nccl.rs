//! NCCL, loaded on first use. Its communicators are the non-blocking kind, so that every wait can be given up.

use std::cell::Cell;
use std::ffi::c_char;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Acquire};

use cudarc::nccl::sys::{ncclComm_t, ncclUniqueId};
use libloading::Library;
use libloading::os::unix::{self, RTLD_LAZY};

use super::library::reason;
use super::search::{matches, prefixes, variable};
use super::table::{MISSING, NcclTable, Outcome};
use super::{Current, Region, Stream, fork};
use crate::types::{Error, ErrorCode, ReduceOp, Result, ensure, error};

const NAME: &str = "libnccl.so.2";
/// The first with `Config` as it is here.
const OLDEST: i32 = 21800;
const IN_PROGRESS: u32 = 7;
pub(crate) const ID_SIZE: usize = 128;

/// `ncclConfig_t` of that release. Later ones fill in what it lacks.
#[repr(C)]
struct Config {
    size: usize,
    magic: u32,
    version: i32,
    blocking: i32,
    cluster_size: i32,
    min_blocks: i32,
    max_blocks: i32,
    network: *const c_char,
    split_share: i32,
    /// Padding in that release, which NCCL 2.26 reads all the same.
    traffic_class: i32,
}

const UNSET: i32 = i32::MIN;

impl Config {
    fn non_blocking(blocks: i32) -> Self {
        Self {
            size: size_of::<Self>(),
            magic: 0xCAFE_BEEF,
            version: OLDEST,
            blocking: 0,
            cluster_size: UNSET,
            min_blocks: blocks,
            max_blocks: blocks,
            network: std::ptr::null(),
            split_share: UNSET,
            traffic_class: UNSET,
        }
    }
}

pub(crate) struct Nccl {
    table: NcclTable,
    pub(crate) version: i32,
}

fn open() -> Result<Library> {
    // SAFETY: each is NVIDIA's NCCL, or what the user put in its place.
    unsafe {
        if let Some(path) = variable("CUDAGST_NCCL_LIBRARY") {
            let advice = "correct or unset CUDAGST_NCCL_LIBRARY";
            return Library::new(path)
                .map_err(|cause| error!(NO_LIBRARY, "NCCL was not loaded ({}); {advice}", reason(&cause)));
        }
        if let Ok(loaded) = unix::Library::open(Some(NAME), RTLD_LAZY | libc::RTLD_NOLOAD) {
            return Ok(loaded.into());
        }
        // A wheel's comes first, since a PyTorch that is imported later gets whichever we load.
        let below =
            |folder: &str| prefixes().iter().find_map(|prefix| matches(prefix, &format!("{folder}/{NAME}")).pop());
        Library::new(below("nvidia/nccl/lib").unwrap_or(PathBuf::from(NAME)))
            .or_else(|cause| below("lib").map_or(Err(cause), |path| Library::new(path)))
            .map_err(|cause| {
                error!(
                    NO_LIBRARY,
                    "NCCL was not found ({}); run `pip install nvidia-nccl-cu13`, or install libnccl2",
                    reason(&cause)
                )
            })
    }
}

impl Nccl {
    pub(crate) fn get() -> Result<&'static Self> {
        static LOADED: OnceLock<Nccl> = OnceLock::new();
        fork::check_not_forked()?;
        if let Some(nccl) = LOADED.get() {
            return Ok(nccl);
        }
        // SAFETY: the library is NCCL.
        let (table, mut version) = (unsafe { NcclTable::new(open()?) }, 0);
        // SAFETY: writes one integer.
        let _ = unsafe { table.ncclGetVersion(&mut version) };
        ensure!(version >= OLDEST, NO_LIBRARY, "NCCL has the version {version}, and 2.18 or later is needed");
        Ok(LOADED.get_or_init(|| Self { table, version }))
    }

    /// Whether the call is over, as opposed to going on in the background.
    fn check(&self, Outcome { function, code }: Outcome) -> Result<bool> {
        let (kind, meaning) = match code {
            0 | IN_PROGRESS => return Ok(code == 0),
            MISSING => (ErrorCode::NO_LIBRARY, "it is missing from the library"),
            1 => (ErrorCode::UNKNOWN, "a call to CUDA failed"),
            2 => (ErrorCode::OPERATING_SYSTEM, "the system or the network failed"),
            4 | 5 => (ErrorCode::INVALID_VALUE, "it was used wrongly"),
            6 => (ErrorCode::PEER_LOST, "another rank has exited, or cannot be reached"),
            _ => (ErrorCode::UNKNOWN, "it has a fault of its own"),
        };
        let details = Some(self.table.last_error())
            .filter(|text| !text.is_empty())
            .unwrap_or("NCCL_DEBUG=WARN shows more".into());
        Err(Error::new(kind, format_args!("{function} failed: {meaning} ({details})")))
    }

    pub(crate) fn new_id(&self) -> Result<[u8; ID_SIZE]> {
        let mut id = ncclUniqueId { internal: [0; _] };
        // SAFETY: writes one id.
        self.check(unsafe { self.table.ncclGetUniqueId(&mut id) })?;
        Ok(id.internal.map(|byte| byte as u8))
    }
}

impl ReduceOp {
    /// `ncclRedOp_t` has the same order, but starts at 0.
    fn for_nccl(self) -> i32 {
        self.0 - Self::SUM.0
    }
}

/// What a rank does. A number is that of the root or of the peer.
#[derive(Clone, Copy)]
pub(crate) enum Collective {
    AllReduce(ReduceOp),
    Reduce(ReduceOp, i32),
    ReduceScatter(ReduceOp),
    Broadcast(i32),
    AllGather,
    Send(i32),
    Receive(i32),
}

/// The regions have the sizes that the collective needs for `count` values of NCCL's type `dtype`.
pub(crate) struct NcclCall<'a> {
    pub(crate) collective: Collective,
    pub(crate) from: Option<Region>,
    pub(crate) to: Option<Region>,
    pub(crate) count: u64,
    pub(crate) dtype: i32,
    pub(crate) stream: &'a Stream,
}

/// A communicator. Only `destroy` and `abort` free it, and they wait for every stream.
pub(crate) struct Comm {
    nccl: &'static Nccl,
    handle: usize,
    split: Cell<Split>,
}

#[derive(Clone, Copy)]
enum Split {
    NotBegun,
    /// NCCL's own thread writes the child's handle there. If the split never ends, nothing says when that could go.
    UnderWay(&'static AtomicUsize),
    Done(usize),
}

impl Comm {
    /// Only starts to join.
    pub(crate) fn new(_current: &Current, id: [u8; ID_SIZE], rank: i32, size: i32) -> Result<Self> {
        ensure!(
            std::env::var("NCCL_COMM_BLOCKING").map_or(true, |value| value.trim() != "1"),
            INVALID_VALUE,
            "NCCL_COMM_BLOCKING is 1, with which no wait for another rank could time out; unset it"
        );
        let (nccl, mut handle, id) = (Nccl::get()?, null_mut(), ncclUniqueId { internal: id.map(|byte| byte as _) });
        let mut config = Config::non_blocking(UNSET);
        // SAFETY: the configuration says how long it is, and the call writes one handle.
        nccl.check(unsafe {
            nccl.table.ncclCommInitRankConfig(&mut handle, size, id, rank, (&raw mut config).cast())
        })?;
        ensure!(!handle.is_null(), UNKNOWN, "NCCL made no communicator");
        Ok(Self::at(nccl, handle as usize))
    }

    fn at(nccl: &'static Nccl, handle: usize) -> Self {
        Self { nccl, handle, split: Cell::new(Split::NotBegun) }
    }

    /// Starts to make the `child`, which has the same ranks and kernels of one block. `finish_call` ends that.
    pub(crate) fn split(&self, _current: &Current) -> Result<()> {
        let (child, mut config) = (&*Box::leak(Box::<AtomicUsize>::default()), Config::non_blocking(1));
        self.split.set(Split::UnderWay(child));
        // SAFETY: the communicator is alive, the configuration says how long it is, and the place for the handle
        // lasts until it has been written. Equal keys keep the ranks in their order.
        let outcome =
            unsafe { self.nccl.table.ncclCommSplit(self.raw(), 0, 0, child.as_ptr().cast(), (&raw mut config).cast()) };
        self.nccl.check(outcome).map(drop)
    }

    /// It is to be freed once, at the same time as its parent.
    pub(crate) fn child(&self) -> Option<Self> {
        let Split::Done(handle) = self.split.get() else { return None };
        Some(Self::at(self.nccl, handle))
    }

    /// Whether the last call is over, on this and on its child. A failure in the background shows here.
    pub(crate) fn is_ready(&self) -> Result<bool> {
        let is_ready = |handle| Ok(handle != 0 && Self::at(self.nccl, handle).is_idle()?);
        match self.split.get() {
            _ if !self.is_idle()? => Ok(false),
            Split::NotBegun => Ok(true),
            Split::UnderWay(child) => is_ready(child.load(Acquire)),
            Split::Done(handle) => is_ready(handle),
        }
    }

    /// Like `is_ready`, for the thread that made the call. Before 2.26, NCCL keeps a call's state with that thread
    /// until the communicator's next call, and a call to another one in between would crash on it.
    pub(crate) fn finish_call(&self) -> Result<bool> {
        if !self.is_ready()? {
            return Ok(false);
        }
        if let Split::UnderWay(child) = self.split.get() {
            self.split.set(Split::Done(child.load(Acquire)));
            // SAFETY: it is the box from `split`, which NCCL is done with.
            drop(unsafe { Box::from_raw(std::ptr::from_ref(child).cast_mut()) });
        }
        for comm in [self].into_iter().chain(&self.child()) {
            // SAFETY: the communicator is alive, and the call writes one integer.
            self.nccl.check(unsafe { self.nccl.table.ncclCommCount(comm.raw(), &mut 0) })?;
        }
        Ok(true)
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    fn raw(&self) -> ncclComm_t {
        self.handle as ncclComm_t
    }

    /// Like `is_ready`, without the child.
    pub(crate) fn is_idle(&self) -> Result<bool> {
        let mut code = 0;
        // SAFETY: the communicator is alive, and the call writes one code.
        self.nccl.check(unsafe { self.nccl.table.ncclCommGetAsyncError(self.raw(), &mut code) })?;
        self.nccl.check(Outcome { function: "NCCL", code })
    }

    /// Starts to queue them, as one group. The streams must get no other work until it `is_ready`.
    pub(crate) fn queue(&self, _current: &Current, calls: &[NcclCall]) -> Result<()> {
        let (nccl, table, comm) = (self.nccl, &self.nccl.table, self.raw());
        // SAFETY: takes nothing.
        nccl.check(unsafe { table.ncclGroupStart() })?;
        let queued = calls.iter().try_for_each(|&NcclCall { collective, from, to, count, dtype, stream }| {
            let [from, to] = [from, to].map(|region| region.map_or(0, Region::address) as *mut _);
            let (count, stream) = (count as usize, stream.raw().cast());
            // SAFETY: the communicator and the stream are alive, and the regions are large enough.
            let outcome = unsafe {
                match collective {
                    Collective::AllReduce(op) => {
                        table.ncclAllReduce(from, to, count, dtype, op.for_nccl(), comm, stream)
                    }
                    Collective::Reduce(op, root) => {
                        table.ncclReduce(from, to, count, dtype, op.for_nccl(), root, comm, stream)
                    }
                    Collective::ReduceScatter(op) => {
                        table.ncclReduceScatter(from, to, count, dtype, op.for_nccl(), comm, stream)
                    }
                    Collective::Broadcast(root) => table.ncclBroadcast(from, to, count, dtype, root, comm, stream),
                    Collective::AllGather => table.ncclAllGather(from, to, count, dtype, comm, stream),
                    Collective::Send(peer) => table.ncclSend(from, count, dtype, peer, comm, stream),
                    Collective::Receive(peer) => table.ncclRecv(to, count, dtype, peer, comm, stream),
                }
            };
            nccl.check(outcome).map(drop)
        });
        // SAFETY: takes nothing.
        queued.and(nccl.check(unsafe { table.ncclGroupEnd() }).map(drop))
    }

    /// Starts to send what is still on its way to the others.
    pub(crate) fn flush(&self, _current: &Current) -> Result<()> {
        // SAFETY: the communicator is alive.
        self.nccl.check(unsafe { self.nccl.table.ncclCommFinalize(self.raw()) }).map(drop)
    }

    /// Frees it once `flush` is over. This waits until all is sent, and may wait for the machine's other ranks to end.
    pub(crate) fn destroy(self, _current: &Current) {
        // SAFETY: the communicator is ours.
        let _ = unsafe { self.nccl.table.ncclCommDestroy(self.raw()) };
    }

    /// Ends its kernels, and frees it without waiting for any other rank.
    #[expect(clippy::only_used_in_recursion, reason = "it only proves that the context is current")]
    pub(crate) fn abort(self, current: &Current) {
        // SAFETY: the communicator is ours.
        let _ = unsafe { self.nccl.table.ncclCommAbort(self.raw()) };
        // A split that was cut short leaves a child too, which the parent's abort still writes to.
        if let Split::UnderWay(child) = self.split.get()
            && let handle @ 1.. = child.load(Acquire)
        {
            Self::at(self.nccl, handle).abort(current);
        }
    }
}
