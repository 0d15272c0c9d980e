//! The foreign functions that we call, but for those of cuBLASLt and cuFFT, which are beside their callers.
//!
//! cudarc's own functions panic on a missing symbol and return a closed enum, which a newer library's
//! code would break. So we call through this table, and the compiler checks it against cudarc.
#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use cudarc::driver::sys::{self as cuda, *};
use cudarc::nccl::sys::{
    self as nccl, cudaStream_t, ncclComm_t, ncclConfig_t, ncclDataType_t, ncclRedOp_t, ncclResult_t, ncclUniqueId,
};
use cudarc::nvrtc::sys::{self as nvrtc, nvrtcProgram, nvrtcResult};

/// What a call returned, or `MISSING` if the library lacks it.
#[must_use]
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub(super) function: &'static str,
    pub(super) code: u32,
}

pub(super) const MISSING: u32 = u32::MAX;

/// `a: i32 as CUlimit` passes an integer where cudarc has a closed enum. `#[unchecked]` is for what cudarc lacks.
macro_rules! table {
    (@declared $ty:ty) => { $ty };
    (@declared $ty:ty, $declared:ty) => { $declared };
    (@check [unchecked] $($check:tt)*) => {};
    (@check [] $($check:tt)*) => { $($check)* };
    ($table:ident, $sys:ident, $result:ty; $($(#[$unchecked:ident])? $name:ident($($arg:ident: $ty:ty $(as $declared:ty)?),*);)*) => {
        pub(super) struct $table {
            #[allow(dead_code, reason = "most tables only keep it loaded")]
            library: libloading::Library,
            $($name: Option<unsafe extern "C" fn($($ty),*) -> u32>,)*
        }

        impl $table {
            /// # Safety
            /// The library's symbols are the functions that their names suggest.
            pub(super) unsafe fn new(library: libloading::Library) -> Self {
                // SAFETY: the caller's promise, and the table keeps the library loaded.
                unsafe { Self { $($name: library.get(stringify!($name)).ok().map(|symbol| *symbol),)* library } }
            }

            $(
                /// # Safety
                /// That of the C function.
                #[inline]
                pub(super) unsafe fn $name(&self, $($arg: $ty),*) -> Outcome {
                    table! { @check [$($unchecked)?]
                        const _: unsafe fn($(table!(@declared $ty $(, $declared)?)),*) -> $result = $sys::$name;
                    }
                    $($(const _: () = assert!(size_of::<$ty>() == size_of::<$declared>());)?)*
                    // SAFETY: the caller's promise.
                    let code = self.$name.map_or(MISSING, |function| unsafe { function($($arg),*) });
                    Outcome { function: stringify!($name), code }
                }
            )*
        }
    };
}

pub(super) use table;

table! { Cuda, cuda, CUresult;
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuGetErrorName(code: u32 as CUresult, name: *mut *const c_char);
    cuGetErrorString(code: u32 as CUresult, text: *mut *const c_char);
    cuThreadExchangeStreamCaptureMode(mode: *mut u32 as *mut CUstreamCaptureMode);

    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, capacity: c_int, device: CUdevice);
    cuDeviceGetUuid_v2(uuid: *mut CUuuid, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: i32 as CUdevice_attribute, device: CUdevice);
    cuDeviceTotalMem_v2(size: *mut usize, device: CUdevice);
    cuDeviceCanAccessPeer(can: *mut c_int, device: CUdevice, peer: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);

    cuCtxGetCurrent(context: *mut CUcontext);
    cuCtxSetCurrent(context: CUcontext);
    cuCtxPushCurrent_v2(context: CUcontext);
    cuCtxPopCurrent_v2(context: *mut CUcontext);
    cuCtxGetId(context: CUcontext, id: *mut u64);
    cuCtxGetDevice(device: *mut CUdevice);
    cuCtxSynchronize();
    cuCtxGetLimit(value: *mut usize, limit: i32 as CUlimit);
    cuCtxSetLimit(limit: i32 as CUlimit, value: usize);
    cuCtxGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int);
    cuCtxEnablePeerAccess(peer: CUcontext, flags: c_uint);

    cuDeviceGetDevResource(device: CUdevice, resource: *mut CUdevResource, kind: CUdevResourceType);
    cuDevSmResourceSplitByCount(
        parts: *mut CUdevResource, count: *mut c_uint, whole: *const CUdevResource, rest: *mut CUdevResource,
        flags: c_uint, least: c_uint
    );
    cuDevResourceGenerateDesc(description: *mut CUdevResourceDesc, resources: *mut CUdevResource, count: c_uint);
    cuGreenCtxCreate(green: *mut CUgreenCtx, description: CUdevResourceDesc, device: CUdevice, flags: c_uint);
    cuGreenCtxGetDevResource(green: CUgreenCtx, resource: *mut CUdevResource, kind: CUdevResourceType);
    cuGreenCtxStreamCreate(stream: *mut CUstream, green: CUgreenCtx, flags: c_uint, priority: c_int);
    cuGreenCtxDestroy(green: CUgreenCtx);

    cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int);
    cuStreamDestroy_v2(stream: CUstream);
    cuStreamGetCtx(stream: CUstream, context: *mut CUcontext);
    cuStreamGetCtx_v2(stream: CUstream, context: *mut CUcontext, green: *mut CUgreenCtx);
    cuStreamGetFlags(stream: CUstream, flags: *mut c_uint);
    cuStreamGetPriority(stream: CUstream, priority: *mut c_int);
    cuStreamIsCapturing(stream: CUstream, status: *mut u32 as *mut CUstreamCaptureStatus);
    cuStreamQuery(stream: CUstream);
    cuStreamSynchronize(stream: CUstream);
    cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);
    cuStreamBatchMemOp_v2(stream: CUstream, count: c_uint, ops: *mut CUstreamBatchMemOpParams, flags: c_uint);
    cuStreamBeginCapture_v2(stream: CUstream, mode: CUstreamCaptureMode);
    cuStreamBeginCaptureToGraph(
        stream: CUstream, graph: CUgraph, after: *const CUgraphNode, edges: *const CUgraphEdgeData, count: usize,
        mode: CUstreamCaptureMode
    );
    cuStreamEndCapture(stream: CUstream, graph: *mut CUgraph);
    cuStreamUpdateCaptureDependencies(stream: CUstream, nodes: *mut CUgraphNode, count: usize, flags: c_uint);
    cuStreamGetCaptureInfo_v2(
        stream: CUstream, status: *mut u32 as *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
        nodes: *mut *const CUgraphNode, count: *mut usize
    );

    cuUserObjectCreate(object: *mut CUuserObject, data: *mut c_void, destroy: CUhostFn, references: c_uint, flags: c_uint);
    cuUserObjectRelease(object: CUuserObject, references: c_uint);
    cuGraphRetainUserObject(graph: CUgraph, object: CUuserObject, references: c_uint, flags: c_uint);

    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventDestroy_v2(event: CUevent);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventQuery(event: CUevent);
    cuEventSynchronize(event: CUevent);
    cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);

    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, size: usize);
    cuMemAllocManaged(address: *mut CUdeviceptr, size: usize, flags: c_uint);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemPrefetchAsync(address: CUdeviceptr, size: usize, to: CUdevice, stream: CUstream);
    cuMemAdvise(address: CUdeviceptr, size: usize, advice: i32 as CUmem_advise, device: CUdevice);
    cuMemHostAlloc(address: *mut *mut c_void, size: usize, flags: c_uint);
    cuMemFreeHost(address: *mut c_void);
    cuMemHostRegister_v2(address: *mut c_void, size: usize, flags: c_uint);
    cuMemHostUnregister(address: *mut c_void);
    cuMemHostGetDevicePointer_v2(address: *mut CUdeviceptr, host: *mut c_void, flags: c_uint);
    cuMemGetAddressRange_v2(start: *mut CUdeviceptr, size: *mut usize, address: CUdeviceptr);
    cuPointerGetAttributes(count: c_uint, names: *mut CUpointer_attribute, values: *mut *mut c_void, address: CUdeviceptr);

    cuMemPoolCreate(pool: *mut CUmemoryPool, properties: *const CUmemPoolProps);
    cuMemPoolDestroy(pool: CUmemoryPool);
    cuMemPoolGetAttribute(pool: CUmemoryPool, attribute: i32 as CUmemPool_attribute, value: *mut c_void);
    cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: i32 as CUmemPool_attribute, value: *mut c_void);
    cuMemPoolGetAccess(flags: *mut i32 as *mut CUmemAccess_flags, pool: CUmemoryPool, location: *mut CUmemLocation);
    cuMemPoolSetAccess(pool: CUmemoryPool, access: *const CUmemAccessDesc, count: usize);
    cuMemPoolTrimTo(pool: CUmemoryPool, keep: usize);
    cuMemPoolExportToShareableHandle(fd: *mut c_void, pool: CUmemoryPool, kind: CUmemAllocationHandleType, flags: u64);
    cuMemPoolImportFromShareableHandle(pool: *mut CUmemoryPool, fd: *mut c_void, kind: CUmemAllocationHandleType, flags: u64);
    cuMemPoolExportPointer(data: *mut CUmemPoolPtrExportData, address: CUdeviceptr);
    cuMemPoolImportPointer(address: *mut CUdeviceptr, pool: CUmemoryPool, data: *mut CUmemPoolPtrExportData);
    cuMemAllocFromPoolAsync(address: *mut CUdeviceptr, size: usize, pool: CUmemoryPool, stream: CUstream);
    cuMemFreeAsync(address: CUdeviceptr, stream: CUstream);

    cuMemGetAllocationGranularity(
        size: *mut usize, properties: *const CUmemAllocationProp, kind: i32 as CUmemAllocationGranularity_flags
    );
    cuMemAddressReserve(address: *mut CUdeviceptr, size: usize, alignment: usize, wanted: CUdeviceptr, flags: u64);
    cuMemAddressFree(address: CUdeviceptr, size: usize);
    cuMemCreate(handle: *mut u64, size: usize, properties: *const CUmemAllocationProp, flags: u64);
    cuMemRelease(handle: u64);
    cuMemMap(address: CUdeviceptr, size: usize, offset: usize, handle: u64, flags: u64);
    cuMemUnmap(address: CUdeviceptr, size: usize);
    cuMemSetAccess(address: CUdeviceptr, size: usize, access: *const CUmemAccessDesc, count: usize);
    cuMemExportToShareableHandle(fd: *mut c_void, handle: u64, kind: CUmemAllocationHandleType, flags: u64);
    cuMemImportFromShareableHandle(handle: *mut u64, fd: *mut c_void, kind: CUmemAllocationHandleType);

    cuIpcGetMemHandle(handle: *mut CUipcMemHandle, address: CUdeviceptr);
    cuIpcOpenMemHandle_v2(address: *mut CUdeviceptr, handle: CUipcMemHandle, flags: c_uint);
    cuIpcCloseMemHandle(address: CUdeviceptr);
    cuIpcGetEventHandle(handle: *mut CUipcEventHandle, event: CUevent);
    cuIpcOpenEventHandle(event: *mut CUevent, handle: CUipcEventHandle);

    cuMemcpyAsync(to: CUdeviceptr, from: CUdeviceptr, size: usize, stream: CUstream);
    cuMemcpyBatchAsync(
        to: *mut CUdeviceptr, from: *mut CUdeviceptr, sizes: *mut usize, count: usize, attributes: *mut CUmemcpyAttributes,
        starts: *mut usize, attribute_count: usize, failed: *mut usize, stream: CUstream
    );
    cuMemcpyPeerAsync(to: CUdeviceptr, to_context: CUcontext, from: CUdeviceptr, from_context: CUcontext, size: usize, stream: CUstream);
    cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, size: usize, stream: CUstream);
    cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, size: usize, stream: CUstream);
    cuMemcpy3DAsync_v2(copy: *const CUDA_MEMCPY3D, stream: CUstream);
    cuMemsetD8Async(to: CUdeviceptr, value: u8, count: usize, stream: CUstream);
    cuMemsetD16Async(to: CUdeviceptr, value: u16, count: usize, stream: CUstream);
    cuMemsetD32Async(to: CUdeviceptr, value: u32, count: usize, stream: CUstream);

    cuArray3DCreate_v2(array: *mut CUarray, shape: *const CUDA_ARRAY3D_DESCRIPTOR);
    cuArray3DGetDescriptor_v2(shape: *mut CUDA_ARRAY3D_DESCRIPTOR, array: CUarray);
    cuArrayDestroy(array: CUarray);
    cuMipmappedArrayCreate(mipmap: *mut CUmipmappedArray, shape: *const CUDA_ARRAY3D_DESCRIPTOR, levels: c_uint);
    cuMipmappedArrayGetLevel(array: *mut CUarray, mipmap: CUmipmappedArray, level: c_uint);
    cuMipmappedArrayDestroy(mipmap: CUmipmappedArray);
    cuDeviceGetTexture1DLinearMaxWidth(width: *mut usize, format: i32 as CUarray_format, channels: c_uint, device: CUdevice);
    cuTexObjectCreate(
        texture: *mut u64, source: *const CUDA_RESOURCE_DESC, sampling: *const CUDA_TEXTURE_DESC,
        view: *const CUDA_RESOURCE_VIEW_DESC
    );
    cuTexObjectDestroy(texture: u64);
    cuSurfObjectCreate(surface: *mut u64, source: *const CUDA_RESOURCE_DESC);
    cuSurfObjectDestroy(surface: u64);
    cuTensorMapEncodeTiled(
        map: *mut CUtensorMap, dtype: CUtensorMapDataType, rank: u32, address: *mut c_void, shape: *const u64,
        strides: *const u64, tile: *const u32, steps: *const u32, interleave: CUtensorMapInterleave,
        swizzle: i32 as CUtensorMapSwizzle, promotion: CUtensorMapL2promotion, fill: i32 as CUtensorMapFloatOOBfill
    );

    cuImportExternalMemory(memory: *mut CUexternalMemory, handle: *const CUDA_EXTERNAL_MEMORY_HANDLE_DESC);
    cuExternalMemoryGetMappedBuffer(
        address: *mut CUdeviceptr, memory: CUexternalMemory, range: *const CUDA_EXTERNAL_MEMORY_BUFFER_DESC
    );
    cuExternalMemoryGetMappedMipmappedArray(
        mipmap: *mut CUmipmappedArray, memory: CUexternalMemory, shape: *const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC
    );
    cuDestroyExternalMemory(memory: CUexternalMemory);
    cuImportExternalSemaphore(semaphore: *mut CUexternalSemaphore, handle: *const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC);
    cuWaitExternalSemaphoresAsync(
        semaphores: *const CUexternalSemaphore, params: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, count: c_uint,
        stream: CUstream
    );
    cuSignalExternalSemaphoresAsync(
        semaphores: *const CUexternalSemaphore, params: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, count: c_uint,
        stream: CUstream
    );
    cuDestroyExternalSemaphore(semaphore: CUexternalSemaphore);

    #[unchecked] cuGLGetDevices_v2(count: *mut c_uint, devices: *mut CUdevice, capacity: c_uint, which: i32);
    #[unchecked] cuGraphicsGLRegisterBuffer(resource: *mut CUgraphicsResource, name: c_uint, flags: c_uint);
    #[unchecked] cuGraphicsGLRegisterImage(resource: *mut CUgraphicsResource, name: c_uint, target: c_uint, flags: c_uint);
    cuGraphicsUnregisterResource(resource: CUgraphicsResource);
    cuGraphicsResourceSetMapFlags_v2(resource: CUgraphicsResource, flags: c_uint);
    cuGraphicsMapResources(count: c_uint, resources: *mut CUgraphicsResource, stream: CUstream);
    cuGraphicsUnmapResources(count: c_uint, resources: *mut CUgraphicsResource, stream: CUstream);
    cuGraphicsResourceGetMappedPointer_v2(address: *mut CUdeviceptr, size: *mut usize, resource: CUgraphicsResource);
    cuGraphicsSubResourceGetMappedArray(array: *mut CUarray, resource: CUgraphicsResource, layer: c_uint, level: c_uint);
    cuGraphicsResourceGetMappedMipmappedArray(mipmap: *mut CUmipmappedArray, resource: CUgraphicsResource);

    cuModuleLoadDataEx(
        module: *mut CUmodule, image: *const c_void, count: c_uint, options: *mut CUjit_option, values: *mut *mut c_void
    );
    cuModuleUnload(module: CUmodule);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuModuleGetFunctionCount(count: *mut c_uint, module: CUmodule);
    cuModuleEnumerateFunctions(functions: *mut CUfunction, count: c_uint, module: CUmodule);
    cuModuleGetGlobal_v2(address: *mut CUdeviceptr, size: *mut usize, module: CUmodule, name: *const c_char);

    cuFuncGetName(name: *mut *const c_char, function: CUfunction);
    cuFuncGetParamInfo(function: CUfunction, index: usize, offset: *mut usize, size: *mut usize);
    cuFuncGetAttribute(value: *mut c_int, attribute: i32 as CUfunction_attribute, function: CUfunction);
    cuFuncSetAttribute(function: CUfunction, attribute: i32 as CUfunction_attribute, value: c_int);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut c_int, function: CUfunction, threads: c_int, shared: usize);
    cuOccupancyMaxPotentialBlockSize(
        grid: *mut c_int, threads: *mut c_int, function: CUfunction, shared_for: CUoccupancyB2DSize, shared: usize,
        limit: c_int
    );
    cuOccupancyMaxActiveClusters(clusters: *mut c_int, function: CUfunction, config: *const CUlaunchConfig);
    cuOccupancyMaxPotentialClusterSize(blocks: *mut c_int, function: CUfunction, config: *const CUlaunchConfig);
    cuLaunchKernelEx(config: *const CUlaunchConfig, function: CUfunction, params: *mut *mut c_void, extra: *mut *mut c_void);

    cuGraphCreate(graph: *mut CUgraph, flags: c_uint);
    cuGraphClone(copy: *mut CUgraph, graph: CUgraph);
    cuGraphDestroy(graph: CUgraph);
    cuGraphDebugDotPrint(graph: CUgraph, path: *const c_char, flags: c_uint);
    cuGraphGetNodes(graph: CUgraph, nodes: *mut CUgraphNode, count: *mut usize);
    cuGraphNodeGetType(node: CUgraphNode, kind: *mut i32 as *mut CUgraphNodeType);
    cuGraphDestroyNode(node: CUgraphNode);
    cuGraphAddEmptyNode(node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize);
    cuGraphAddKernelNode_v2(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        kernel: *const CUDA_KERNEL_NODE_PARAMS
    );
    cuGraphAddMemcpyNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        copy: *const CUDA_MEMCPY3D, context: CUcontext
    );
    cuGraphAddMemsetNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        fill: *const CUDA_MEMSET_NODE_PARAMS, context: CUcontext
    );
    cuGraphAddBatchMemOpNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        batch: *const CUDA_BATCH_MEM_OP_NODE_PARAMS
    );
    cuGraphAddEventRecordNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        event: CUevent
    );
    cuGraphAddEventWaitNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        event: CUevent
    );
    cuGraphAddChildGraphNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        child: CUgraph
    );
    cuGraphAddNode(
        node: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        parameters: *mut CUgraphNodeParams
    );
    cuGraphAddDependencies_v2(
        graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edges: *const CUgraphEdgeData, count: usize
    );
    cuGraphConditionalHandleCreate(handle: *mut u64, graph: CUgraph, context: CUcontext, initial: c_uint, flags: c_uint);
    cuGraphNodeFindInClone(found: *mut CUgraphNode, node: CUgraphNode, clone: CUgraph);
    cuGraphMemcpyNodeSetParams(node: CUgraphNode, copy: *const CUDA_MEMCPY3D);
    cuGraphMemsetNodeSetParams(node: CUgraphNode, fill: *const CUDA_MEMSET_NODE_PARAMS);
    cuGraphKernelNodeSetParams_v2(node: CUgraphNode, kernel: *const CUDA_KERNEL_NODE_PARAMS);
    cuGraphKernelNodeSetAttribute(node: CUgraphNode, id: CUkernelNodeAttrID, value: *const CUkernelNodeAttrValue);
    cuGraphInstantiateWithFlags(executable: *mut CUgraphExec, graph: CUgraph, flags: u64);
    cuGraphExecKernelNodeSetParams_v2(executable: CUgraphExec, node: CUgraphNode, kernel: *const CUDA_KERNEL_NODE_PARAMS);
    cuGraphExecMemcpyNodeSetParams(executable: CUgraphExec, node: CUgraphNode, copy: *const CUDA_MEMCPY3D, context: CUcontext);
    cuGraphExecMemsetNodeSetParams(
        executable: CUgraphExec, node: CUgraphNode, fill: *const CUDA_MEMSET_NODE_PARAMS, context: CUcontext
    );
    cuGraphNodeSetEnabled(executable: CUgraphExec, node: CUgraphNode, is_enabled: c_uint);
    cuGraphExecUpdate_v2(executable: CUgraphExec, graph: CUgraph, result: *mut [usize; 3] as *mut CUgraphExecUpdateResultInfo);
    cuGraphExecDestroy(executable: CUgraphExec);
    cuGraphLaunch(executable: CUgraphExec, stream: CUstream);
}

table! { NvrtcTable, nvrtc, nvrtcResult;
    nvrtcVersion(major: *mut c_int, minor: *mut c_int);
    nvrtcGetNumSupportedArchs(count: *mut c_int);
    nvrtcGetSupportedArchs(archs: *mut c_int);
    nvrtcCreateProgram(
        program: *mut nvrtcProgram, source: *const c_char, name: *const c_char, count: c_int,
        headers: *const *const c_char, names: *const *const c_char
    );
    nvrtcDestroyProgram(program: *mut nvrtcProgram);
    nvrtcAddNameExpression(program: nvrtcProgram, expression: *const c_char);
    #[unchecked] nvrtcSetFlowCallback(
        program: nvrtcProgram, callback: extern "C" fn(*mut c_void, *mut c_void) -> c_int, payload: *mut c_void
    );
    nvrtcCompileProgram(program: nvrtcProgram, count: c_int, options: *const *const c_char);
    nvrtcGetLoweredName(program: nvrtcProgram, expression: *const c_char, name: *mut *const c_char);
    nvrtcGetProgramLogSize(program: nvrtcProgram, size: *mut usize);
    nvrtcGetProgramLog(program: nvrtcProgram, log: *mut c_char);
    nvrtcGetCUBINSize(program: nvrtcProgram, size: *mut usize);
    nvrtcGetCUBIN(program: nvrtcProgram, cubin: *mut c_char);
    nvrtcGetPTXSize(program: nvrtcProgram, size: *mut usize);
    nvrtcGetPTX(program: nvrtcProgram, ptx: *mut c_char);
    nvrtcGetLTOIRSize(program: nvrtcProgram, size: *mut usize);
    nvrtcGetLTOIR(program: nvrtcProgram, ir: *mut c_char);
}

table! { LinkerTable, none, ();
    #[unchecked] nvJitLinkCreate(link: *mut *mut c_void, count: u32, options: *const *const c_char);
    #[unchecked] nvJitLinkDestroy(link: *mut *mut c_void);
    #[unchecked] nvJitLinkAddData(link: *mut c_void, kind: c_int, data: *const u8, size: usize, name: *const c_char);
    #[unchecked] nvJitLinkComplete(link: *mut c_void);
    #[unchecked] nvJitLinkGetErrorLogSize(link: *mut c_void, size: *mut usize);
    #[unchecked] nvJitLinkGetErrorLog(link: *mut c_void, log: *mut u8);
    #[unchecked] nvJitLinkGetLinkedCubinSize(link: *mut c_void, size: *mut usize);
    #[unchecked] nvJitLinkGetLinkedCubin(link: *mut c_void, cubin: *mut u8);
}

table! { NcclTable, nccl, ncclResult_t;
    ncclGetVersion(version: *mut c_int);
    ncclGetUniqueId(id: *mut ncclUniqueId);
    ncclCommInitRankConfig(comm: *mut ncclComm_t, size: c_int, id: ncclUniqueId, rank: c_int, config: *mut ncclConfig_t);
    ncclCommSplit(comm: ncclComm_t, color: c_int, key: c_int, child: *mut ncclComm_t, config: *mut ncclConfig_t);
    ncclCommCount(comm: ncclComm_t, count: *mut c_int);
    ncclCommGetAsyncError(comm: ncclComm_t, code: *mut u32 as *mut ncclResult_t);
    ncclCommFinalize(comm: ncclComm_t);
    ncclCommDestroy(comm: ncclComm_t);
    ncclCommAbort(comm: ncclComm_t);
    ncclGroupStart();
    ncclGroupEnd();
    ncclAllReduce(
        from: *const c_void, to: *mut c_void, count: usize, dtype: i32 as ncclDataType_t, op: i32 as ncclRedOp_t,
        comm: ncclComm_t, stream: cudaStream_t
    );
    ncclReduce(
        from: *const c_void, to: *mut c_void, count: usize, dtype: i32 as ncclDataType_t, op: i32 as ncclRedOp_t,
        root: c_int, comm: ncclComm_t, stream: cudaStream_t
    );
    ncclReduceScatter(
        from: *const c_void, to: *mut c_void, count: usize, dtype: i32 as ncclDataType_t, op: i32 as ncclRedOp_t,
        comm: ncclComm_t, stream: cudaStream_t
    );
    ncclBroadcast(
        from: *const c_void, to: *mut c_void, count: usize, dtype: i32 as ncclDataType_t, root: c_int,
        comm: ncclComm_t, stream: cudaStream_t
    );
    ncclAllGather(
        from: *const c_void, to: *mut c_void, count: usize, dtype: i32 as ncclDataType_t, comm: ncclComm_t,
        stream: cudaStream_t
    );
    ncclSend(from: *const c_void, count: usize, dtype: i32 as ncclDataType_t, peer: c_int, comm: ncclComm_t, stream: cudaStream_t);
    ncclRecv(to: *mut c_void, count: usize, dtype: i32 as ncclDataType_t, peer: c_int, comm: ncclComm_t, stream: cudaStream_t);
}

impl NcclTable {
    /// NCCL's own words on its latest failure. It is the one call that returns no code.
    pub(super) fn last_error(&self) -> String {
        type LastError = unsafe extern "C" fn(ncclComm_t) -> *const c_char;
        // SAFETY: that is its signature. It ignores its argument, and returns a C string of its own.
        let text = unsafe {
            self.library.get::<LastError>("ncclGetLastError").map(|last| CStr::from_ptr(last(std::ptr::null_mut())))
        };
        text.map(|text| text.to_string_lossy().trim().to_owned()).unwrap_or_default()
    }
}
