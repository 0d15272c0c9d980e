/* Generated from the Rust source by scripts/regenerate. SPDX-License-Identifier: MIT */

#pragma once

#include <glib.h>

#ifndef __GI_SCANNER__
#if !defined(CUDA_GST_NO_CUDA_H) && defined(__has_include)
#if __has_include(<cuda.h>)
#include <cuda.h>
#endif
#endif
#endif

/* With cuda.h, CUGLDeviceList is left to cudaGL.h, which needs OpenGL's headers. These names are always there. */
#ifdef __GI_SCANNER__
#define CudaGstGLDeviceList CUGLDeviceList
#else
typedef guint CudaGstGLDeviceList;
enum { CUDA_GST_GL_DEVICE_LIST_ALL = 1, CUDA_GST_GL_DEVICE_LIST_CURRENT_FRAME, CUDA_GST_GL_DEVICE_LIST_NEXT_FRAME };
#endif

#ifndef __cuda_cuda_h__

/**
 * CUaddress_mode:
 * @CU_TR_ADDRESS_MODE_WRAP: the image repeats; this needs normalized coordinates
 * @CU_TR_ADDRESS_MODE_CLAMP: the texel at the edge
 * @CU_TR_ADDRESS_MODE_MIRROR: the image repeats, reflected every other time; this needs normalized coordinates
 * @CU_TR_ADDRESS_MODE_BORDER: the border colour
 *
 * What a `Texture` gives beyond its edge, for `TextureDesc.set_address_mode()`.
 */
typedef enum {
  CU_TR_ADDRESS_MODE_WRAP = 0,
  CU_TR_ADDRESS_MODE_CLAMP = 1,
  CU_TR_ADDRESS_MODE_MIRROR = 2,
  CU_TR_ADDRESS_MODE_BORDER = 3
} CUaddress_mode;

/**
 * CUarray_format:
 * @CU_AD_FORMAT_UNSIGNED_INT8: a `uint8_t` in each channel
 * @CU_AD_FORMAT_UNSIGNED_INT16: a `uint16_t` in each channel
 * @CU_AD_FORMAT_UNSIGNED_INT32: a `uint32_t` in each channel
 * @CU_AD_FORMAT_SIGNED_INT8: an `int8_t` in each channel
 * @CU_AD_FORMAT_SIGNED_INT16: an `int16_t` in each channel
 * @CU_AD_FORMAT_SIGNED_INT32: an `int32_t` in each channel
 * @CU_AD_FORMAT_HALF: a `half` in each channel
 * @CU_AD_FORMAT_FLOAT: a `float` in each channel
 * @CU_AD_FORMAT_NV12: video: 4:2:0 in 8 bits, as a luma plane and a chroma plane
 * @CU_AD_FORMAT_UNORM_INT8X1: one channel of 8 bits, read as 0 to 1
 * @CU_AD_FORMAT_UNORM_INT8X2: two channels of 8 bits, read as 0 to 1
 * @CU_AD_FORMAT_UNORM_INT8X4: four channels of 8 bits, read as 0 to 1
 * @CU_AD_FORMAT_UNORM_INT16X1: one channel of 16 bits, read as 0 to 1
 * @CU_AD_FORMAT_UNORM_INT16X2: two channels of 16 bits, read as 0 to 1
 * @CU_AD_FORMAT_UNORM_INT16X4: four channels of 16 bits, read as 0 to 1
 * @CU_AD_FORMAT_SNORM_INT8X1: one channel of 8 bits, read as -1 to 1
 * @CU_AD_FORMAT_SNORM_INT8X2: two channels of 8 bits, read as -1 to 1
 * @CU_AD_FORMAT_SNORM_INT8X4: four channels of 8 bits, read as -1 to 1
 * @CU_AD_FORMAT_SNORM_INT16X1: one channel of 16 bits, read as -1 to 1
 * @CU_AD_FORMAT_SNORM_INT16X2: two channels of 16 bits, read as -1 to 1
 * @CU_AD_FORMAT_SNORM_INT16X4: four channels of 16 bits, read as -1 to 1
 * @CU_AD_FORMAT_BC1_UNORM: BC1: 4 × 4 texels of colour in 8 bytes
 * @CU_AD_FORMAT_BC1_UNORM_SRGB: BC1: 4 × 4 texels of sRGB colour in 8 bytes
 * @CU_AD_FORMAT_BC2_UNORM: BC2: 4 × 4 texels of colour and 4-bit alpha in 16 bytes
 * @CU_AD_FORMAT_BC2_UNORM_SRGB: BC2: 4 × 4 texels of sRGB colour and 4-bit alpha in 16 bytes
 * @CU_AD_FORMAT_BC3_UNORM: BC3: 4 × 4 texels of colour and smooth alpha in 16 bytes
 * @CU_AD_FORMAT_BC3_UNORM_SRGB: BC3: 4 × 4 texels of sRGB colour and smooth alpha in 16 bytes
 * @CU_AD_FORMAT_BC4_UNORM: BC4: 4 × 4 texels of one channel in 8 bytes
 * @CU_AD_FORMAT_BC4_SNORM: BC4: 4 × 4 texels of one signed channel in 8 bytes
 * @CU_AD_FORMAT_BC5_UNORM: BC5: 4 × 4 texels of two channels in 16 bytes
 * @CU_AD_FORMAT_BC5_SNORM: BC5: 4 × 4 texels of two signed channels in 16 bytes
 * @CU_AD_FORMAT_BC6H_UF16: BC6H: 4 × 4 texels of colour as halves in 16 bytes
 * @CU_AD_FORMAT_BC6H_SF16: BC6H: 4 × 4 texels of signed colour as halves in 16 bytes
 * @CU_AD_FORMAT_BC7_UNORM: BC7: 4 × 4 texels of fine colour and alpha in 16 bytes
 * @CU_AD_FORMAT_BC7_UNORM_SRGB: BC7: 4 × 4 texels of fine sRGB colour and alpha in 16 bytes
 * @CU_AD_FORMAT_P010: video: 4:2:0 in 10 bits, as a luma plane and a chroma plane
 * @CU_AD_FORMAT_P016: video: 4:2:0 in 16 bits, as a luma plane and a chroma plane
 * @CU_AD_FORMAT_NV16: video: 4:2:2 in 8 bits, as a luma plane and a chroma plane
 * @CU_AD_FORMAT_P210: video: 4:2:2 in 10 bits, as a luma plane and a chroma plane
 * @CU_AD_FORMAT_P216: video: 4:2:2 in 16 bits, as a luma plane and a chroma plane
 * @CU_AD_FORMAT_YUY2: video: 4:2:2 in 8 bits, interleaved
 * @CU_AD_FORMAT_Y210: video: 4:2:2 in 10 bits, interleaved
 * @CU_AD_FORMAT_Y216: video: 4:2:2 in 16 bits, interleaved
 * @CU_AD_FORMAT_AYUV: video: 4:4:4 in 8 bits, interleaved with alpha
 * @CU_AD_FORMAT_Y410: video: 4:4:4 in 10 bits, interleaved with alpha
 * @CU_AD_FORMAT_Y416: video: 4:4:4 in 16 bits, interleaved with alpha
 * @CU_AD_FORMAT_Y444_PLANAR8: video: 4:4:4 in 8 bits, as three planes
 * @CU_AD_FORMAT_Y444_PLANAR10: video: 4:4:4 in 10 bits, as three planes
 * @CU_AD_FORMAT_YUV444_8bit_SemiPlanar: video: 4:4:4 in 8 bits, as a luma plane and a chroma plane
 * @CU_AD_FORMAT_YUV444_16bit_SemiPlanar: video: 4:4:4 in 16 bits, as a luma plane and a chroma plane
 * @CU_AD_FORMAT_UNORM_INT_101010_2: channels of 10, 10, 10 and 2 bits, read as 0 to 1
 * @CU_AD_FORMAT_MAX: no format; a closed array has it
 *
 * What an `Array`'s texels are made of. Mind that `INT8` and `INT16`, GStreamer's names, are unsigned. The video
 * formats are named for completeness: make an array of each plane instead.
 */
typedef enum {
  CU_AD_FORMAT_UNSIGNED_INT8 = 1,
  CU_AD_FORMAT_UNSIGNED_INT16 = 2,
  CU_AD_FORMAT_UNSIGNED_INT32 = 3,
  CU_AD_FORMAT_SIGNED_INT8 = 8,
  CU_AD_FORMAT_SIGNED_INT16 = 9,
  CU_AD_FORMAT_SIGNED_INT32 = 10,
  CU_AD_FORMAT_HALF = 16,
  CU_AD_FORMAT_FLOAT = 32,
  CU_AD_FORMAT_NV12 = 176,
  CU_AD_FORMAT_UNORM_INT8X1 = 192,
  CU_AD_FORMAT_UNORM_INT8X2 = 193,
  CU_AD_FORMAT_UNORM_INT8X4 = 194,
  CU_AD_FORMAT_UNORM_INT16X1 = 195,
  CU_AD_FORMAT_UNORM_INT16X2 = 196,
  CU_AD_FORMAT_UNORM_INT16X4 = 197,
  CU_AD_FORMAT_SNORM_INT8X1 = 198,
  CU_AD_FORMAT_SNORM_INT8X2 = 199,
  CU_AD_FORMAT_SNORM_INT8X4 = 200,
  CU_AD_FORMAT_SNORM_INT16X1 = 201,
  CU_AD_FORMAT_SNORM_INT16X2 = 202,
  CU_AD_FORMAT_SNORM_INT16X4 = 203,
  CU_AD_FORMAT_BC1_UNORM = 145,
  CU_AD_FORMAT_BC1_UNORM_SRGB = 146,
  CU_AD_FORMAT_BC2_UNORM = 147,
  CU_AD_FORMAT_BC2_UNORM_SRGB = 148,
  CU_AD_FORMAT_BC3_UNORM = 149,
  CU_AD_FORMAT_BC3_UNORM_SRGB = 150,
  CU_AD_FORMAT_BC4_UNORM = 151,
  CU_AD_FORMAT_BC4_SNORM = 152,
  CU_AD_FORMAT_BC5_UNORM = 153,
  CU_AD_FORMAT_BC5_SNORM = 154,
  CU_AD_FORMAT_BC6H_UF16 = 155,
  CU_AD_FORMAT_BC6H_SF16 = 156,
  CU_AD_FORMAT_BC7_UNORM = 157,
  CU_AD_FORMAT_BC7_UNORM_SRGB = 158,
  CU_AD_FORMAT_P010 = 159,
  CU_AD_FORMAT_P016 = 161,
  CU_AD_FORMAT_NV16 = 162,
  CU_AD_FORMAT_P210 = 163,
  CU_AD_FORMAT_P216 = 164,
  CU_AD_FORMAT_YUY2 = 165,
  CU_AD_FORMAT_Y210 = 166,
  CU_AD_FORMAT_Y216 = 167,
  CU_AD_FORMAT_AYUV = 168,
  CU_AD_FORMAT_Y410 = 169,
  CU_AD_FORMAT_Y416 = 177,
  CU_AD_FORMAT_Y444_PLANAR8 = 178,
  CU_AD_FORMAT_Y444_PLANAR10 = 179,
  CU_AD_FORMAT_YUV444_8bit_SemiPlanar = 180,
  CU_AD_FORMAT_YUV444_16bit_SemiPlanar = 181,
  CU_AD_FORMAT_UNORM_INT_101010_2 = 80,
  CU_AD_FORMAT_MAX = 2147483647
} CUarray_format;

/**
 * CUevent_flags:
 * @CU_EVENT_DEFAULT: the event can be timed, and a wait for it may spin
 * @CU_EVENT_BLOCKING_SYNC: a thread that waits for it sleeps
 * @CU_EVENT_DISABLE_TIMING: it takes no time stamp, which is cheaper
 * @CU_EVENT_INTERPROCESS: it can be exported; this needs `DISABLE_TIMING`
 *
 * What `Event.new()` takes, combined with `|`.
 */
typedef enum {
  CU_EVENT_DEFAULT = 0,
  CU_EVENT_BLOCKING_SYNC = 1,
  CU_EVENT_DISABLE_TIMING = 2,
  CU_EVENT_INTERPROCESS = 4
} CUevent_flags;

/**
 * CUexternalMemoryHandleType:
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD: a descriptor of NVIDIA's driver, such as `vkGetMemoryFdKHR()` gives
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32: Windows: the driver's memory, by an NT handle
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT: Windows: the driver's memory, by a KMT handle
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP: Windows: an `ID3D12Heap`
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE: Windows: an `ID3D12Resource` with memory of its own
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE: Windows: an `ID3D11Resource`, by an NT handle
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE_KMT: Windows: an `ID3D11Resource`, by a KMT handle
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_NVSCIBUF: NVIDIA's embedded systems: an `NvSciBufObj`
 * @CU_EXTERNAL_MEMORY_HANDLE_TYPE_DMABUF_FD: a Linux dma-buf, for buffers only; not every GPU takes one
 *
 * What another API exported memory as, for `ExternalMemory.new_from_fd()`. Only the two file descriptors can be
 * imported, and the others are `NOT_SUPPORTED`.
 */
typedef enum {
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD = 1,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32 = 2,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT = 3,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP = 4,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE = 5,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE = 6,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE_KMT = 7,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_NVSCIBUF = 8,
  CU_EXTERNAL_MEMORY_HANDLE_TYPE_DMABUF_FD = 9
} CUexternalMemoryHandleType;

/**
 * CUexternalSemaphoreHandleType:
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD: a binary semaphore, such as `vkGetSemaphoreFdKHR()` gives
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32: Windows: a binary semaphore, by an NT handle
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_KMT: Windows: a binary semaphore, by a KMT handle
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE: Windows: an `ID3D12Fence`
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_FENCE: Windows: an `ID3D11Fence`
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_NVSCISYNC: NVIDIA's embedded systems: an `NvSciSyncObj`
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX: Windows: an `IDXGIKeyedMutex`, by an NT handle
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX_KMT: Windows: an `IDXGIKeyedMutex`, by a KMT handle
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD: a timeline, such as `vkGetSemaphoreFdKHR()` gives
 * @CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32: Windows: a timeline, by an NT handle
 *
 * What another API exported a semaphore as, for `ExternalSemaphore.new_from_fd()`. Only the two file descriptors can
 * be imported, and the others are `NOT_SUPPORTED`.
 */
typedef enum {
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD = 1,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32 = 2,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_KMT = 3,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE = 4,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_FENCE = 5,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_NVSCISYNC = 6,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX = 7,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX_KMT = 8,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD = 9,
  CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32 = 10
} CUexternalSemaphoreHandleType;

/**
 * CUfilter_mode:
 * @CU_TR_FILTER_MODE_POINT: it takes the nearest
 * @CU_TR_FILTER_MODE_LINEAR: it blends the neighbours; this needs floats or normalized values
 *
 * How a `Texture` samples between texels, or between levels.
 */
typedef enum {
  CU_TR_FILTER_MODE_POINT = 0,
  CU_TR_FILTER_MODE_LINEAR = 1
} CUfilter_mode;

/**
 * CUGLDeviceList:
 * @CU_GL_DEVICE_LIST_ALL: every one
 * @CU_GL_DEVICE_LIST_CURRENT_FRAME: those that draw this frame
 * @CU_GL_DEVICE_LIST_NEXT_FRAME: those that will draw the next
 *
 * Which of an OpenGL context's GPUs `Device.list_for_gl()` gives. They differ only where GPUs take turns at frames.
 */
typedef enum {
  CU_GL_DEVICE_LIST_ALL = 1,
  CU_GL_DEVICE_LIST_CURRENT_FRAME = 2,
  CU_GL_DEVICE_LIST_NEXT_FRAME = 3
} CUGLDeviceList;

/**
 * CUgraphicsMapResourceFlags:
 * @CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE: whatever it was registered for
 * @CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY: only read it; its views refuse writes
 * @CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD: overwrite it all, so what it holds now may be lost
 *
 * What CUDA will do with an OpenGL object, for `GraphicsResource.map()`.
 */
typedef enum {
  CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE = 0,
  CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY = 1,
  CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD = 2
} CUgraphicsMapResourceFlags;

/**
 * CUgraphicsRegisterFlags:
 * @CU_GRAPHICS_REGISTER_FLAGS_NONE: read and write it
 * @CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY: only read it; its views refuse writes
 * @CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD: overwrite it all, so what it holds at each mapping may be lost
 * @CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST: make a `Surface` of it
 * @CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER: sample it with `tex2Dgather()`
 *
 * What CUDA will do with an OpenGL object, for the constructors of `GraphicsResource`. They are combined with `|`.
 */
typedef enum {
  CU_GRAPHICS_REGISTER_FLAGS_NONE = 0,
  CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY = 1,
  CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD = 2,
  CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST = 4,
  CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER = 8
} CUgraphicsRegisterFlags;

/**
 * CUgraphNodeType:
 * @CU_GRAPH_NODE_TYPE_KERNEL: launches a kernel
 * @CU_GRAPH_NODE_TYPE_MEMCPY: copies
 * @CU_GRAPH_NODE_TYPE_MEMSET: fills
 * @CU_GRAPH_NODE_TYPE_HOST: calls a function on the host
 * @CU_GRAPH_NODE_TYPE_GRAPH: runs a child graph
 * @CU_GRAPH_NODE_TYPE_EMPTY: nothing, but others can wait for it
 * @CU_GRAPH_NODE_TYPE_WAIT_EVENT: waits for an event
 * @CU_GRAPH_NODE_TYPE_EVENT_RECORD: records an event
 * @CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL: signals external semaphores
 * @CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: waits for external semaphores
 * @CU_GRAPH_NODE_TYPE_MEM_ALLOC: allocates
 * @CU_GRAPH_NODE_TYPE_MEM_FREE: frees
 * @CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: runs memory operations
 * @CU_GRAPH_NODE_TYPE_CONDITIONAL: runs a child graph if, or while, a value on the GPU says so
 *
 * What a `GraphNode` does. Some come only from another library's work in a capture.
 */
typedef enum {
  CU_GRAPH_NODE_TYPE_KERNEL = 0,
  CU_GRAPH_NODE_TYPE_MEMCPY = 1,
  CU_GRAPH_NODE_TYPE_MEMSET = 2,
  CU_GRAPH_NODE_TYPE_HOST = 3,
  CU_GRAPH_NODE_TYPE_GRAPH = 4,
  CU_GRAPH_NODE_TYPE_EMPTY = 5,
  CU_GRAPH_NODE_TYPE_WAIT_EVENT = 6,
  CU_GRAPH_NODE_TYPE_EVENT_RECORD = 7,
  CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL = 8,
  CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT = 9,
  CU_GRAPH_NODE_TYPE_MEM_ALLOC = 10,
  CU_GRAPH_NODE_TYPE_MEM_FREE = 11,
  CU_GRAPH_NODE_TYPE_BATCH_MEM_OP = 12,
  CU_GRAPH_NODE_TYPE_CONDITIONAL = 13
} CUgraphNodeType;

/**
 * CUipcMem_flags:
 * @CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS: the memory may be another GPU's, which then becomes a peer
 *
 * What `Buffer.new_from_ipc_full()` takes.
 */
typedef enum {
  CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1
} CUipcMem_flags;

/**
 * CUmemAccess_flags:
 * @CU_MEM_ACCESS_FLAGS_PROT_NONE: nothing
 * @CU_MEM_ACCESS_FLAGS_PROT_READ: read it
 * @CU_MEM_ACCESS_FLAGS_PROT_READWRITE: read and write it
 * @CU_MEM_ACCESS_FLAGS_PROT_MAX: no real value; it keeps the C type 32 bits wide
 *
 * What a device may do with the memory of a `Mapping` or a `MemoryPool`.
 */
typedef enum {
  CU_MEM_ACCESS_FLAGS_PROT_NONE = 0,
  CU_MEM_ACCESS_FLAGS_PROT_READ = 1,
  CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
  CU_MEM_ACCESS_FLAGS_PROT_MAX = 2147483647
} CUmemAccess_flags;

/**
 * CUmemAllocationGranularity_flags:
 * @CU_MEM_ALLOC_GRANULARITY_MINIMUM: the least that works
 * @CU_MEM_ALLOC_GRANULARITY_RECOMMENDED: the one that is fastest
 *
 * Which unit `Context.get_granularity()` gives.
 */
typedef enum {
  CU_MEM_ALLOC_GRANULARITY_MINIMUM = 0,
  CU_MEM_ALLOC_GRANULARITY_RECOMMENDED = 1
} CUmemAllocationGranularity_flags;

/**
 * CUmemAllocationHandleType:
 * @CU_MEM_HANDLE_TYPE_NONE: it stays in this process
 * @CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR: a file descriptor, which `export_fd()` gives
 * @CU_MEM_HANDLE_TYPE_WIN32: Windows: an NT handle
 * @CU_MEM_HANDLE_TYPE_WIN32_KMT: Windows: a KMT handle
 * @CU_MEM_HANDLE_TYPE_FABRIC: a handle for other machines on an NVLink fabric, which this library does not export
 * @CU_MEM_HANDLE_TYPE_MAX: no real value; it keeps the C type 32 bits wide
 *
 * What a `MemoryPool` or a `PhysicalMemory` can be exported as. They are combined with `|`.
 */
typedef enum {
  CU_MEM_HANDLE_TYPE_NONE = 0,
  CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
  CU_MEM_HANDLE_TYPE_WIN32 = 2,
  CU_MEM_HANDLE_TYPE_WIN32_KMT = 4,
  CU_MEM_HANDLE_TYPE_FABRIC = 8,
  CU_MEM_HANDLE_TYPE_MAX = 2147483647
} CUmemAllocationHandleType;

/**
 * CUmemAllocationType:
 * @CU_MEM_ALLOCATION_TYPE_INVALID: none; it is what a zeroed structure has
 * @CU_MEM_ALLOCATION_TYPE_PINNED: memory that stays at its location, be that a GPU or the host
 * @CU_MEM_ALLOCATION_TYPE_MANAGED: memory that moves on use; this needs CUDA 13
 * @CU_MEM_ALLOCATION_TYPE_MAX: no real value; it keeps the C type 32 bits wide
 *
 * The kind of memory that a pool hands out, for `memPoolProps.set_alloc_type()`.
 */
typedef enum {
  CU_MEM_ALLOCATION_TYPE_INVALID = 0,
  CU_MEM_ALLOCATION_TYPE_PINNED = 1,
  CU_MEM_ALLOCATION_TYPE_MANAGED = 2,
  CU_MEM_ALLOCATION_TYPE_MAX = 2147483647
} CUmemAllocationType;

/**
 * CUmemLocationType:
 * @CU_MEM_LOCATION_TYPE_INVALID: none; it is what a zeroed structure has
 * @CU_MEM_LOCATION_TYPE_NONE: no place is preferred, for managed memory
 * @CU_MEM_LOCATION_TYPE_DEVICE: the GPU whose ordinal is the id
 * @CU_MEM_LOCATION_TYPE_HOST: anywhere on the host; the id is ignored
 * @CU_MEM_LOCATION_TYPE_HOST_NUMA: the host's NUMA node whose number is the id
 * @CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT: the NUMA node that the calling thread runs on; the id is ignored
 * @CU_MEM_LOCATION_TYPE_MAX: no real value; it keeps the C type 32 bits wide
 *
 * The kind of place that memory is in, which says what the location's id means.
 */
typedef enum {
  CU_MEM_LOCATION_TYPE_INVALID = 0,
  CU_MEM_LOCATION_TYPE_NONE = 0,
  CU_MEM_LOCATION_TYPE_DEVICE = 1,
  CU_MEM_LOCATION_TYPE_HOST = 2,
  CU_MEM_LOCATION_TYPE_HOST_NUMA = 3,
  CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT = 4,
  CU_MEM_LOCATION_TYPE_MAX = 2147483647
} CUmemLocationType;

/**
 * CUmemorytype:
 * @CU_MEMORYTYPE_HOST: in the host's memory, pinned
 * @CU_MEMORYTYPE_DEVICE: in a GPU's memory
 * @CU_MEMORYTYPE_ARRAY: in an `Array`, which no buffer is
 * @CU_MEMORYTYPE_UNIFIED: in managed memory; in the driver's copies, wherever the address says
 *
 * Where bytes are, as `Buffer.get_memory_type()` gives it.
 */
typedef enum {
  CU_MEMORYTYPE_HOST = 1,
  CU_MEMORYTYPE_DEVICE = 2,
  CU_MEMORYTYPE_ARRAY = 3,
  CU_MEMORYTYPE_UNIFIED = 4
} CUmemorytype;

/**
 * CUmemPool_attribute:
 * @CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES: 1 if a stream may get what another freed, once it has waited for an event behind that
 * @CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC: 1 if a stream may get what another freed, once that happens to be done
 * @CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES: 1 if the driver may make a stream wait, to give it what another will free
 * @CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: how many bytes the pool may keep at a wait; it gives back what is unused beyond that
 * @CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: the bytes that the pool has from the driver now
 * @CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: the most that it has had; setting 0 starts again
 * @CU_MEMPOOL_ATTR_USED_MEM_CURRENT: the bytes that are in its buffers now
 * @CU_MEMPOOL_ATTR_USED_MEM_HIGH: the most that have been; setting 0 starts again
 *
 * What `MemoryPool.get_attribute()` and `MemoryPool.set_attribute()` take.
 */
typedef enum {
  CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES = 1,
  CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC = 2,
  CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES = 3,
  CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4,
  CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5,
  CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH = 6,
  CU_MEMPOOL_ATTR_USED_MEM_CURRENT = 7,
  CU_MEMPOOL_ATTR_USED_MEM_HIGH = 8
} CUmemPool_attribute;

/**
 * CUresourcetype:
 * @CU_RESOURCE_TYPE_ARRAY: an `Array`
 * @CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: a `MipmappedArray`
 * @CU_RESOURCE_TYPE_LINEAR: a buffer, as one row
 * @CU_RESOURCE_TYPE_PITCH2D: a buffer or a tensor, as rows with a pitch
 *
 * What a `Texture` samples, as `Texture.get_resource_type()` gives it.
 */
typedef enum {
  CU_RESOURCE_TYPE_ARRAY = 0,
  CU_RESOURCE_TYPE_MIPMAPPED_ARRAY = 1,
  CU_RESOURCE_TYPE_LINEAR = 2,
  CU_RESOURCE_TYPE_PITCH2D = 3
} CUresourcetype;

/**
 * CUresourceViewFormat:
 * @CU_RES_VIEW_FORMAT_NONE: what they are
 * @CU_RES_VIEW_FORMAT_UINT_1X8: one channel of `uint8_t`
 * @CU_RES_VIEW_FORMAT_UINT_2X8: two channels of `uint8_t`
 * @CU_RES_VIEW_FORMAT_UINT_4X8: four channels of `uint8_t`
 * @CU_RES_VIEW_FORMAT_SINT_1X8: one channel of `int8_t`
 * @CU_RES_VIEW_FORMAT_SINT_2X8: two channels of `int8_t`
 * @CU_RES_VIEW_FORMAT_SINT_4X8: four channels of `int8_t`
 * @CU_RES_VIEW_FORMAT_UINT_1X16: one channel of `uint16_t`
 * @CU_RES_VIEW_FORMAT_UINT_2X16: two channels of `uint16_t`
 * @CU_RES_VIEW_FORMAT_UINT_4X16: four channels of `uint16_t`
 * @CU_RES_VIEW_FORMAT_SINT_1X16: one channel of `int16_t`
 * @CU_RES_VIEW_FORMAT_SINT_2X16: two channels of `int16_t`
 * @CU_RES_VIEW_FORMAT_SINT_4X16: four channels of `int16_t`
 * @CU_RES_VIEW_FORMAT_UINT_1X32: one channel of `uint32_t`
 * @CU_RES_VIEW_FORMAT_UINT_2X32: two channels of `uint32_t`
 * @CU_RES_VIEW_FORMAT_UINT_4X32: four channels of `uint32_t`
 * @CU_RES_VIEW_FORMAT_SINT_1X32: one channel of `int32_t`
 * @CU_RES_VIEW_FORMAT_SINT_2X32: two channels of `int32_t`
 * @CU_RES_VIEW_FORMAT_SINT_4X32: four channels of `int32_t`
 * @CU_RES_VIEW_FORMAT_FLOAT_1X16: one channel of `half`
 * @CU_RES_VIEW_FORMAT_FLOAT_2X16: two channels of `half`
 * @CU_RES_VIEW_FORMAT_FLOAT_4X16: four channels of `half`
 * @CU_RES_VIEW_FORMAT_FLOAT_1X32: one channel of `float`
 * @CU_RES_VIEW_FORMAT_FLOAT_2X32: two channels of `float`
 * @CU_RES_VIEW_FORMAT_FLOAT_4X32: four channels of `float`
 * @CU_RES_VIEW_FORMAT_UNSIGNED_BC1: BC1: 4 × 4 texels of colour in 8 bytes
 * @CU_RES_VIEW_FORMAT_UNSIGNED_BC2: BC2: 4 × 4 texels of colour and 4-bit alpha in 16 bytes
 * @CU_RES_VIEW_FORMAT_UNSIGNED_BC3: BC3: 4 × 4 texels of colour and smooth alpha in 16 bytes
 * @CU_RES_VIEW_FORMAT_UNSIGNED_BC4: BC4: 4 × 4 texels of one channel in 8 bytes
 * @CU_RES_VIEW_FORMAT_SIGNED_BC4: BC4: 4 × 4 texels of one signed channel in 8 bytes
 * @CU_RES_VIEW_FORMAT_UNSIGNED_BC5: BC5: 4 × 4 texels of two channels in 16 bytes
 * @CU_RES_VIEW_FORMAT_SIGNED_BC5: BC5: 4 × 4 texels of two signed channels in 16 bytes
 * @CU_RES_VIEW_FORMAT_UNSIGNED_BC6H: BC6H: 4 × 4 texels of colour as halves in 16 bytes
 * @CU_RES_VIEW_FORMAT_SIGNED_BC6H: BC6H: 4 × 4 texels of signed colour as halves in 16 bytes
 * @CU_RES_VIEW_FORMAT_UNSIGNED_BC7: BC7: 4 × 4 texels of fine colour and alpha in 16 bytes
 *
 * What a `ResourceViewDesc` takes an array's texels for. A compressed format takes each for a block of 4 × 4.
 */
typedef enum {
  CU_RES_VIEW_FORMAT_NONE = 0,
  CU_RES_VIEW_FORMAT_UINT_1X8 = 1,
  CU_RES_VIEW_FORMAT_UINT_2X8 = 2,
  CU_RES_VIEW_FORMAT_UINT_4X8 = 3,
  CU_RES_VIEW_FORMAT_SINT_1X8 = 4,
  CU_RES_VIEW_FORMAT_SINT_2X8 = 5,
  CU_RES_VIEW_FORMAT_SINT_4X8 = 6,
  CU_RES_VIEW_FORMAT_UINT_1X16 = 7,
  CU_RES_VIEW_FORMAT_UINT_2X16 = 8,
  CU_RES_VIEW_FORMAT_UINT_4X16 = 9,
  CU_RES_VIEW_FORMAT_SINT_1X16 = 10,
  CU_RES_VIEW_FORMAT_SINT_2X16 = 11,
  CU_RES_VIEW_FORMAT_SINT_4X16 = 12,
  CU_RES_VIEW_FORMAT_UINT_1X32 = 13,
  CU_RES_VIEW_FORMAT_UINT_2X32 = 14,
  CU_RES_VIEW_FORMAT_UINT_4X32 = 15,
  CU_RES_VIEW_FORMAT_SINT_1X32 = 16,
  CU_RES_VIEW_FORMAT_SINT_2X32 = 17,
  CU_RES_VIEW_FORMAT_SINT_4X32 = 18,
  CU_RES_VIEW_FORMAT_FLOAT_1X16 = 19,
  CU_RES_VIEW_FORMAT_FLOAT_2X16 = 20,
  CU_RES_VIEW_FORMAT_FLOAT_4X16 = 21,
  CU_RES_VIEW_FORMAT_FLOAT_1X32 = 22,
  CU_RES_VIEW_FORMAT_FLOAT_2X32 = 23,
  CU_RES_VIEW_FORMAT_FLOAT_4X32 = 24,
  CU_RES_VIEW_FORMAT_UNSIGNED_BC1 = 25,
  CU_RES_VIEW_FORMAT_UNSIGNED_BC2 = 26,
  CU_RES_VIEW_FORMAT_UNSIGNED_BC3 = 27,
  CU_RES_VIEW_FORMAT_UNSIGNED_BC4 = 28,
  CU_RES_VIEW_FORMAT_SIGNED_BC4 = 29,
  CU_RES_VIEW_FORMAT_UNSIGNED_BC5 = 30,
  CU_RES_VIEW_FORMAT_SIGNED_BC5 = 31,
  CU_RES_VIEW_FORMAT_UNSIGNED_BC6H = 32,
  CU_RES_VIEW_FORMAT_SIGNED_BC6H = 33,
  CU_RES_VIEW_FORMAT_UNSIGNED_BC7 = 34
} CUresourceViewFormat;

/**
 * CUstream_flags:
 * @CU_STREAM_DEFAULT: the stream and the legacy default stream wait for each other
 * @CU_STREAM_NON_BLOCKING: it is independent of the legacy default stream, as with `Stream.new()`
 *
 * What `Stream.new_full()` takes.
 */
typedef enum {
  CU_STREAM_DEFAULT = 0,
  CU_STREAM_NON_BLOCKING = 1
} CUstream_flags;

/**
 * CUstreamBatchMemOpType:
 * @CU_STREAM_MEM_OP_WAIT_VALUE_32: holds the stream until 32 bits compare as asked
 * @CU_STREAM_MEM_OP_WRITE_VALUE_32: writes 32 bits
 * @CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES: makes other devices' writes visible to later work
 * @CU_STREAM_MEM_OP_WAIT_VALUE_64: holds the stream until 64 bits compare as asked
 * @CU_STREAM_MEM_OP_WRITE_VALUE_64: writes 64 bits
 * @CU_STREAM_MEM_OP_BARRIER: orders earlier writes before later ones
 *
 * What a `MemOp` does, as `MemOp.get_operation()` gives it.
 */
typedef enum {
  CU_STREAM_MEM_OP_WAIT_VALUE_32 = 1,
  CU_STREAM_MEM_OP_WRITE_VALUE_32 = 2,
  CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES = 3,
  CU_STREAM_MEM_OP_WAIT_VALUE_64 = 4,
  CU_STREAM_MEM_OP_WRITE_VALUE_64 = 5,
  CU_STREAM_MEM_OP_BARRIER = 6
} CUstreamBatchMemOpType;

/**
 * CUstreamMemoryBarrier_flags:
 * @CU_STREAM_MEMORY_BARRIER_TYPE_SYS: the host and every device
 * @CU_STREAM_MEMORY_BARRIER_TYPE_GPU: this GPU alone
 *
 * Who must see the order that `MemOp.new_memory_barrier()` makes.
 */
typedef enum {
  CU_STREAM_MEMORY_BARRIER_TYPE_SYS = 0,
  CU_STREAM_MEMORY_BARRIER_TYPE_GPU = 1
} CUstreamMemoryBarrier_flags;

/**
 * CUstreamWaitValue_flags:
 * @CU_STREAM_WAIT_VALUE_GEQ: when `word - value`, taken as signed, is not negative
 * @CU_STREAM_WAIT_VALUE_EQ: when `word == value`
 * @CU_STREAM_WAIT_VALUE_AND: when `word & value` has a bit set
 * @CU_STREAM_WAIT_VALUE_NOR: when `word | value` has a bit clear
 * @CU_STREAM_WAIT_VALUE_FLUSH: other devices' writes are flushed after the wait; not every GPU can
 *
 * When a waiting `MemOp` lets its stream go on. `FLUSH` may be added to one comparison with `|`.
 */
typedef enum {
  CU_STREAM_WAIT_VALUE_GEQ = 0,
  CU_STREAM_WAIT_VALUE_EQ = 1,
  CU_STREAM_WAIT_VALUE_AND = 2,
  CU_STREAM_WAIT_VALUE_NOR = 3,
  CU_STREAM_WAIT_VALUE_FLUSH = 1073741824
} CUstreamWaitValue_flags;

/**
 * CUstreamWriteValue_flags:
 * @CU_STREAM_WRITE_VALUE_DEFAULT: the stream's earlier writes can be seen first
 * @CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER: that order is not needed; it is kept all the same, since the driver refuses this flag
 *
 * How a writing `MemOp` is ordered.
 */
typedef enum {
  CU_STREAM_WRITE_VALUE_DEFAULT = 0,
  CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER = 1
} CUstreamWriteValue_flags;

/**
 * CUdevice_attribute:
 * @CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: the most threads in a block
 * @CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: the most threads in a block along x
 * @CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: the most threads in a block along y
 * @CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: the most threads in a block along z
 * @CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: the most blocks in a grid along x
 * @CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: the most blocks in a grid along y
 * @CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: the most blocks in a grid along z
 * @CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: the bytes of shared memory that a block gets without opting in to more
 * @CU_DEVICE_ATTRIBUTE_SHARED_MEMORY_PER_BLOCK: an old name for `MAX_SHARED_MEMORY_PER_BLOCK`
 * @CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY: the bytes that `__constant__` variables may take
 * @CU_DEVICE_ATTRIBUTE_WARP_SIZE: the threads in a warp
 * @CU_DEVICE_ATTRIBUTE_MAX_PITCH: the largest pitch of a copy, in bytes
 * @CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK: the registers that a block's threads may have together
 * @CU_DEVICE_ATTRIBUTE_REGISTERS_PER_BLOCK: an old name for `MAX_REGISTERS_PER_BLOCK`
 * @CU_DEVICE_ATTRIBUTE_CLOCK_RATE: the cores' clock, in kHz
 * @CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT: what a texture's address must be a multiple of
 * @CU_DEVICE_ATTRIBUTE_GPU_OVERLAP: whether `ASYNC_ENGINE_COUNT` is above 0
 * @CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: how many multiprocessors there are
 * @CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: whether a watchdog ends long kernels
 * @CU_DEVICE_ATTRIBUTE_INTEGRATED: whether the GPU's memory is the host's
 * @CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY: whether kernels can reach pinned memory
 * @CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: who may make contexts: 0 for anyone, 2 for no one, 3 for one process at a time
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH: the most texels in a row of a 1D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH: the most texels in a row of a 2D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT: the most rows of a 2D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH: the most texels in a row of a 3D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT: the most rows of a 3D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH: the most slices of a 3D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH: the most texels in a row of a layered 2D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT: the most rows of a layered 2D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS: the most layers of a layered 2D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_WIDTH: an old name for `MAXIMUM_TEXTURE2D_LAYERED_WIDTH`
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_HEIGHT: an old name for `MAXIMUM_TEXTURE2D_LAYERED_HEIGHT`
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_NUMSLICES: an old name for `MAXIMUM_TEXTURE2D_LAYERED_LAYERS`
 * @CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT: what a surface's address must be a multiple of
 * @CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS: whether kernels of different streams can overlap
 * @CU_DEVICE_ATTRIBUTE_ECC_ENABLED: whether the memory corrects errors
 * @CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: the bus in the GPU's PCI address
 * @CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID: the slot in the GPU's PCI address
 * @CU_DEVICE_ATTRIBUTE_TCC_DRIVER: whether Windows drives the GPU for computing alone; 0 on Linux
 * @CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: the memory's top clock, in kHz
 * @CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: how many bits wide the memory's bus is
 * @CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: the bytes of L2 cache
 * @CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: the most threads that a multiprocessor holds at once
 * @CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT: how many copies can run beside a kernel
 * @CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: whether host and device addresses lie in one space
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH: the most texels in a row of a layered 1D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS: the most layers of a layered 1D texture
 * @CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER: obsolete; the answer means nothing
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH: the most texels in a row of a 2D texture that is gathered from
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT: the most rows of a 2D texture that is gathered from
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE: the most texels in a row of a 3D texture, by a second set of limits that it may meet instead
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE: the most rows of a 3D texture, by a second set of limits that it may meet instead
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE: the most slices of a 3D texture, by a second set of limits that it may meet instead
 * @CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID: the domain in the GPU's PCI address
 * @CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT: what a texture's pitch must be a multiple of
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH: the most texels in a row of a cube map texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH: the most texels in a row of a layered cube map texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS: the most layers of a layered cube map texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH: the most texels in a row of a 1D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH: the most texels in a row of a 2D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT: the most rows of a 2D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH: the most texels in a row of a 3D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT: the most rows of a 3D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH: the most slices of a 3D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH: the most texels in a row of a layered 1D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS: the most layers of a layered 1D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH: the most texels in a row of a layered 2D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT: the most rows of a layered 2D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS: the most layers of a layered 2D surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH: the most texels in a row of a cube map surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH: the most texels in a row of a layered cube map surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS: the most layers of a layered cube map surface
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH: the most texels in a row of a 1D texture over a buffer
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH: the most texels in a row of a 2D texture over a buffer
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT: the most rows of a 2D texture over a buffer
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH: the largest pitch of a 2D texture over a buffer, in bytes
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH: the most texels in a row of a mipmapped 2D texture
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT: the most rows of a mipmapped 2D texture
 * @CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: the 8 of sm_86
 * @CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: the 6 of sm_86
 * @CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH: the most texels in a row of a mipmapped 1D texture
 * @CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED: whether a stream's priority has an effect
 * @CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED: whether L1 can hold global memory
 * @CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED: whether L1 can hold a thread's local memory
 * @CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: the bytes of shared memory that a multiprocessor divides among its blocks
 * @CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: the registers that a multiprocessor divides among its blocks
 * @CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY: whether `Buffer.new_managed()` works
 * @CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD: whether the card has another GPU
 * @CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID: a number that the GPUs of one card share
 * @CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED: whether all atomics hold across the link to the host
 * @CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: how many times faster `float` is than `double`
 * @CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: whether kernels can reach ordinary host memory
 * @CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: whether the host may touch managed memory while a kernel runs
 * @CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED: whether a running kernel can be set aside for other work
 * @CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM: whether registered memory has the same address on the GPU
 * @CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1: obsolete: whether the first version of memory operations works
 * @CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS_V1: obsolete: see `CAN_USE_64_BIT_STREAM_MEM_OPS`
 * @CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR_V1: obsolete: see `CAN_USE_STREAM_WAIT_VALUE_NOR`
 * @CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH: whether `LaunchConfig.with_cooperative()` works
 * @CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH: obsolete: whether one cooperative launch can span GPUs
 * @CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: the most bytes of shared memory for a block, as with `LaunchConfig.with_shared_memory()`
 * @CU_DEVICE_ATTRIBUTE_CAN_FLUSH_REMOTE_WRITES: whether `MemOp.new_flush_remote_writes()` and a wait's `FLUSH` work
 * @CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED: whether `Buffer.new_registered_at()` works
 * @CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES: whether the GPU reaches ordinary memory by the CPU's own translation
 * @CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST: whether the host reads managed memory where it lies on the GPU
 * @CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: whether `Reservation` and `PhysicalMemory` work
 * @CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED: an old name for `VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED`
 * @CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED: whether `PhysicalMemory.export_fd()` works
 * @CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_HANDLE_SUPPORTED: whether memory can leave as an NT handle, on Windows
 * @CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED: whether memory can leave as a KMT handle, on Windows
 * @CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: the most blocks that a multiprocessor holds at once
 * @CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED: whether physical memory can be compressed
 * @CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE: the most bytes for the limit `PERSISTING_L2_CACHE_SIZE`
 * @CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE: the longest range that can have an L2 policy of its own, in bytes
 * @CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED: whether other PCI devices can be let into physical memory
 * @CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK: the bytes of shared memory that the driver takes from each block
 * @CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED: whether an array can have memory behind only some of its tiles
 * @CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED: whether host memory that cannot be written can be pinned
 * @CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED: whether an `ExternalSemaphore` can be a timeline
 * @CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: whether `MemoryPool` works
 * @CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED: whether other PCI devices, such as network cards, can reach the GPU's memory
 * @CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS: how their writes can be flushed: bit 0 by the host, bit 1 by a memory operation
 * @CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING: who sees their writes in order with no flush: 0 no one, 100 this GPU, 200 all
 * @CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES: the `memAllocationHandleType` flags that a pool can have
 * @CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH: whether `LaunchConfig.with_cluster()` works
 * @CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED: whether an array can be made first and given memory later
 * @CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS: whether a `MemOp` can take 64 bits
 * @CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR: whether a wait can compare by `NOR`
 * @CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED: whether the GPU's memory can be shared as a dma-buf
 * @CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED: whether `Event.export_ipc()` works
 * @CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT: how many groups of kernels can have their fences kept apart
 * @CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED: whether kernels can copy tiles through a tensor map
 * @CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED: whether memory can be shared over an NVLink fabric
 * @CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS: whether a device function has one address on every GPU
 * @CU_DEVICE_ATTRIBUTE_NUMA_CONFIG: whether the GPU's memory is a NUMA node of the system
 * @CU_DEVICE_ATTRIBUTE_NUMA_ID: the number of that node
 * @CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED: whether one write can reach several GPUs through a switch
 * @CU_DEVICE_ATTRIBUTE_MPS_ENABLED: whether the GPU is used through the Multi-Process Service
 * @CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID: the host's nearest NUMA node, or -1
 * @CU_DEVICE_ATTRIBUTE_D3D12_CIG_SUPPORTED: whether CUDA can run within a Direct3D 12 queue
 * @CU_DEVICE_ATTRIBUTE_MEM_DECOMPRESS_ALGORITHM_MASK: a bit for each format that the hardware decompresses
 * @CU_DEVICE_ATTRIBUTE_MEM_DECOMPRESS_MAXIMUM_LENGTH: the most bytes in one such decompression
 * @CU_DEVICE_ATTRIBUTE_VULKAN_CIG_SUPPORTED: whether CUDA can run within a Vulkan queue
 * @CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID: the PCI device and vendor numbers, 16 bits each
 * @CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID: the PCI subsystem's device and vendor numbers, 16 bits each
 * @CU_DEVICE_ATTRIBUTE_HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: whether physical memory can lie at `HOST_NUMA`
 * @CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED: whether a pool can lie at `HOST_NUMA`
 * @CU_DEVICE_ATTRIBUTE_HOST_NUMA_MULTINODE_IPC_SUPPORTED: whether memory at `HOST_NUMA` can be shared with other machines
 * @CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED: whether a pool can lie at `HOST`
 * @CU_DEVICE_ATTRIBUTE_HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: whether physical memory can lie at `HOST`
 * @CU_DEVICE_ATTRIBUTE_HOST_ALLOC_DMA_BUF_SUPPORTED: whether pinned memory can be shared as a dma-buf
 * @CU_DEVICE_ATTRIBUTE_ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED: whether some atomics, but not all, hold across the link to the host
 *
 * What `Device.get_attribute()` can ask. The answer to a `"whether"` is 1 or 0. A driver refuses those that are newer
 * than it is.
 */
typedef enum {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X = 2,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y = 3,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y = 6,
  CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z = 7,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
  CU_DEVICE_ATTRIBUTE_SHARED_MEMORY_PER_BLOCK = 8,
  CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY = 9,
  CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
  CU_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12,
  CU_DEVICE_ATTRIBUTE_REGISTERS_PER_BLOCK = 12,
  CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
  CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14,
  CU_DEVICE_ATTRIBUTE_GPU_OVERLAP = 15,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
  CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = 17,
  CU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
  CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19,
  CU_DEVICE_ATTRIBUTE_COMPUTE_MODE = 20,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH = 21,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH = 22,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT = 23,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH = 24,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT = 25,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH = 26,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH = 27,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT = 28,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS = 29,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_WIDTH = 27,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_HEIGHT = 28,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_ARRAY_NUMSLICES = 29,
  CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT = 30,
  CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS = 31,
  CU_DEVICE_ATTRIBUTE_ECC_ENABLED = 32,
  CU_DEVICE_ATTRIBUTE_PCI_BUS_ID = 33,
  CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID = 34,
  CU_DEVICE_ATTRIBUTE_TCC_DRIVER = 35,
  CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36,
  CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37,
  CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
  CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT = 40,
  CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING = 41,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH = 42,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS = 43,
  CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER = 44,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH = 45,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT = 46,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE = 47,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE = 48,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE = 49,
  CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID = 50,
  CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT = 51,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH = 52,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH = 53,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS = 54,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH = 55,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH = 56,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT = 57,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH = 58,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT = 59,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH = 60,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH = 61,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS = 62,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH = 63,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT = 64,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS = 65,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH = 66,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH = 67,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS = 68,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH = 69,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH = 70,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT = 71,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH = 72,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH = 73,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT = 74,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
  CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH = 77,
  CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED = 78,
  CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED = 79,
  CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED = 80,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
  CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = 82,
  CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY = 83,
  CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD = 84,
  CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID = 85,
  CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED = 86,
  CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO = 87,
  CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 88,
  CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
  CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED = 90,
  CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = 91,
  CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1 = 92,
  CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS_V1 = 93,
  CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR_V1 = 94,
  CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95,
  CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH = 96,
  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
  CU_DEVICE_ATTRIBUTE_CAN_FLUSH_REMOTE_WRITES = 98,
  CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED = 99,
  CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES = 100,
  CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST = 101,
  CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 102,
  CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED = 102,
  CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED = 103,
  CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_HANDLE_SUPPORTED = 104,
  CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED = 105,
  CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = 106,
  CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED = 107,
  CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE = 108,
  CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE = 109,
  CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED = 110,
  CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK = 111,
  CU_DEVICE_ATTRIBUTE_SPARSE_CUDA_ARRAY_SUPPORTED = 112,
  CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED = 113,
  CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED = 114,
  CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115,
  CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_SUPPORTED = 116,
  CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS = 117,
  CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING = 118,
  CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES = 119,
  CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH = 120,
  CU_DEVICE_ATTRIBUTE_DEFERRED_MAPPING_CUDA_ARRAY_SUPPORTED = 121,
  CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS = 122,
  CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR = 123,
  CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED = 124,
  CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED = 125,
  CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT = 126,
  CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED = 127,
  CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED = 128,
  CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS = 129,
  CU_DEVICE_ATTRIBUTE_NUMA_CONFIG = 130,
  CU_DEVICE_ATTRIBUTE_NUMA_ID = 131,
  CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED = 132,
  CU_DEVICE_ATTRIBUTE_MPS_ENABLED = 133,
  CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID = 134,
  CU_DEVICE_ATTRIBUTE_D3D12_CIG_SUPPORTED = 135,
  CU_DEVICE_ATTRIBUTE_MEM_DECOMPRESS_ALGORITHM_MASK = 136,
  CU_DEVICE_ATTRIBUTE_MEM_DECOMPRESS_MAXIMUM_LENGTH = 137,
  CU_DEVICE_ATTRIBUTE_VULKAN_CIG_SUPPORTED = 138,
  CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID = 139,
  CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID = 140,
  CU_DEVICE_ATTRIBUTE_HOST_NUMA_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 141,
  CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED = 142,
  CU_DEVICE_ATTRIBUTE_HOST_NUMA_MULTINODE_IPC_SUPPORTED = 143,
  CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED = 144,
  CU_DEVICE_ATTRIBUTE_HOST_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED = 145,
  CU_DEVICE_ATTRIBUTE_HOST_ALLOC_DMA_BUF_SUPPORTED = 146,
  CU_DEVICE_ATTRIBUTE_ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED = 147
} CUdevice_attribute;

/**
 * CUfunction_attribute:
 * @CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: the largest block that this kernel can have
 * @CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: what its `__shared__` variables of fixed size take in each block
 * @CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: what its `__constant__` variables take
 * @CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: what each thread keeps outside its registers
 * @CU_FUNC_ATTRIBUTE_NUM_REGS: the registers that each thread takes
 * @CU_FUNC_ATTRIBUTE_PTX_VERSION: the virtual architecture that it was compiled for: 90 for compute_90
 * @CU_FUNC_ATTRIBUTE_BINARY_VERSION: the real architecture that it was compiled for: 90 for sm_90
 * @CU_FUNC_ATTRIBUTE_CACHE_MODE_CA: 1 if it was compiled to keep global loads in L1
 * @CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: the most dynamic shared memory for a block; it can be set, and a launch raises it as needed
 * @CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: the percentage of L1 that it would like as shared memory, or -1; it can be set
 * @CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: 1 if it runs only in clusters
 * @CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: the blocks that its clusters must have along x, or 0; it can be set unless the source does
 * @CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: the blocks that its clusters must have along y, or 0; it can be set unless the source does
 * @CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: the blocks that its clusters must have along z, or 0; it can be set unless the source does
 * @CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: 1 if its clusters may be larger than every GPU allows; it can be set
 * @CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: 1 to spread a cluster's blocks, 2 to balance the load, 0 for either; it can be set
 *
 * What `Kernel.get_attribute()` can ask. Those that say so can be changed by `Kernel.set_attribute()`.
 */
typedef enum {
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
  CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2,
  CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
  CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
  CU_FUNC_ATTRIBUTE_PTX_VERSION = 5,
  CU_FUNC_ATTRIBUTE_BINARY_VERSION = 6,
  CU_FUNC_ATTRIBUTE_CACHE_MODE_CA = 7,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
  CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET = 10,
  CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH = 11,
  CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT = 12,
  CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH = 13,
  CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
  CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15
} CUfunction_attribute;

/**
 * CUlimit:
 * @CU_LIMIT_STACK_SIZE: the bytes of stack for each thread of a kernel
 * @CU_LIMIT_PRINTF_FIFO_SIZE: the bytes that hold kernels' `printf()` output until the host shows it
 * @CU_LIMIT_MALLOC_HEAP_SIZE: the bytes that kernels' `malloc()` can hand out
 * @CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH: how deeply nested a kernel may be and still wait for those that it launched
 * @CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT: how many launches from kernels may be unfinished at once
 * @CU_LIMIT_MAX_L2_FETCH_GRANULARITY: a hint of how many bytes L2 should fetch at a time, up to 128
 * @CU_LIMIT_PERSISTING_L2_CACHE_SIZE: the bytes of L2 that are set aside for data marked to stay
 * @CU_LIMIT_SHMEM_SIZE: the bytes of shared memory for a context that runs within a graphics queue; it cannot be set
 * @CU_LIMIT_CIG_ENABLED: whether the context runs within a graphics queue; it cannot be set
 * @CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED: whether such a context still launches a kernel that needs more than `SHMEM_SIZE`
 *
 * What `Context.get_limit()` and `Context.set_limit()` take.
 */
typedef enum {
  CU_LIMIT_STACK_SIZE = 0,
  CU_LIMIT_PRINTF_FIFO_SIZE = 1,
  CU_LIMIT_MALLOC_HEAP_SIZE = 2,
  CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH = 3,
  CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT = 4,
  CU_LIMIT_MAX_L2_FETCH_GRANULARITY = 5,
  CU_LIMIT_PERSISTING_L2_CACHE_SIZE = 6,
  CU_LIMIT_SHMEM_SIZE = 7,
  CU_LIMIT_CIG_ENABLED = 8,
  CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED = 9
} CUlimit;

/**
 * CUresult:
 * @CUDA_SUCCESS: nothing went wrong
 * @CUDA_ERROR_INVALID_VALUE: an argument was refused
 * @CUDA_ERROR_OUT_OF_MEMORY: there is not enough memory
 * @CUDA_ERROR_NOT_INITIALIZED: the driver was called before it was started
 * @CUDA_ERROR_DEINITIALIZED: the driver has stopped, since the process is ending
 * @CUDA_ERROR_PROFILER_DISABLED: an outside tool has the profiler
 * @CUDA_ERROR_PROFILER_NOT_INITIALIZED: obsolete: the profiler was not set up
 * @CUDA_ERROR_PROFILER_ALREADY_STARTED: obsolete: the profiler was started twice
 * @CUDA_ERROR_PROFILER_ALREADY_STOPPED: obsolete: the profiler was stopped twice
 * @CUDA_ERROR_STUB_LIBRARY: the `libcuda` that was loaded is the toolkit's, which is only for linking
 * @CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER: the installed driver is too old for this
 * @CUDA_ERROR_DEVICE_UNAVAILABLE: the GPU admits no more processes, by its compute mode
 * @CUDA_ERROR_NO_DEVICE: there is a driver, but it sees no GPU
 * @CUDA_ERROR_INVALID_DEVICE: that GPU is not there, or cannot do this
 * @CUDA_ERROR_DEVICE_NOT_LICENSED: a virtual GPU lacks its licence
 * @CUDA_ERROR_INVALID_IMAGE: compiled code is damaged, or is no such thing
 * @CUDA_ERROR_INVALID_CONTEXT: the context is not valid, or an object belongs to another
 * @CUDA_ERROR_CONTEXT_ALREADY_CURRENT: obsolete: a context was made current twice
 * @CUDA_ERROR_MAP_FAILED: the memory could not be mapped
 * @CUDA_ERROR_UNMAP_FAILED: the memory could not be unmapped
 * @CUDA_ERROR_ARRAY_IS_MAPPED: an array cannot be freed while it is mapped
 * @CUDA_ERROR_ALREADY_MAPPED: it was mapped twice
 * @CUDA_ERROR_NO_BINARY_FOR_GPU: the code was compiled for other architectures only
 * @CUDA_ERROR_ALREADY_ACQUIRED: a resource was taken twice
 * @CUDA_ERROR_NOT_MAPPED: it is used while it is not mapped, or through a view of an earlier mapping
 * @CUDA_ERROR_NOT_MAPPED_AS_ARRAY: a mapped buffer was asked for an image
 * @CUDA_ERROR_NOT_MAPPED_AS_POINTER: a mapped image was asked for a buffer
 * @CUDA_ERROR_ECC_UNCORRECTABLE: the GPU's memory has a fault that it could not correct
 * @CUDA_ERROR_UNSUPPORTED_LIMIT: this GPU has no such limit
 * @CUDA_ERROR_CONTEXT_ALREADY_IN_USE: the context takes one thread at a time, and has one
 * @CUDA_ERROR_PEER_ACCESS_UNSUPPORTED: these two GPUs cannot reach each other's memory
 * @CUDA_ERROR_INVALID_PTX: the driver could not compile the PTX
 * @CUDA_ERROR_INVALID_GRAPHICS_CONTEXT: no OpenGL context is current, or it is not on an NVIDIA GPU
 * @CUDA_ERROR_NVLINK_UNCORRECTABLE: a link between GPUs has a fault that it could not correct
 * @CUDA_ERROR_JIT_COMPILER_NOT_FOUND: the driver's compiler for PTX is not installed
 * @CUDA_ERROR_UNSUPPORTED_PTX_VERSION: the PTX is newer than the driver; compile to a cubin instead
 * @CUDA_ERROR_JIT_COMPILATION_DISABLED: compiling PTX is switched off in the environment
 * @CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY: this GPU cannot confine a context in that way
 * @CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC: the PTX waits for the device from within a kernel, which this GPU cannot do
 * @CUDA_ERROR_CONTAINED: a device fault: the hardware stopped a bad access, such as to a peer
 * @CUDA_ERROR_INVALID_SOURCE: the driver refused a kernel's source
 * @CUDA_ERROR_FILE_NOT_FOUND: there is no such file
 * @CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND: loaded code refers to a name that nothing defines
 * @CUDA_ERROR_SHARED_OBJECT_INIT_FAILED: loaded code could not be set up
 * @CUDA_ERROR_OPERATING_SYSTEM: a system call failed
 * @CUDA_ERROR_INVALID_HANDLE: a handle is stale, or an object was made by `g_object_new()` and has none
 * @CUDA_ERROR_ILLEGAL_STATE: the object is in no state for this call
 * @CUDA_ERROR_LOSSY_QUERY: the answer would leave out something that matters
 * @CUDA_ERROR_NOT_FOUND: no kernel or variable has that name
 * @CUDA_ERROR_NOT_READY: the work has not finished yet
 * @CUDA_ERROR_ILLEGAL_ADDRESS: a device fault: a kernel read or wrote where it has no memory
 * @CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: a block would need more registers or other room than there is
 * @CUDA_ERROR_LAUNCH_TIMEOUT: a device fault: a watchdog ended a long kernel
 * @CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING: the kernel mixes two ways of binding textures
 * @CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED: the context was made a peer twice
 * @CUDA_ERROR_PEER_ACCESS_NOT_ENABLED: the context is not a peer
 * @CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE: it is too late for this, since the primary context has started
 * @CUDA_ERROR_CONTEXT_IS_DESTROYED: the context is gone, as when a wrapped one's owner destroys it
 * @CUDA_ERROR_ASSERT: a device fault: a kernel's `assert()` failed
 * @CUDA_ERROR_TOO_MANY_PEERS: the GPU can have no more peers
 * @CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED: some of those bytes are pinned already
 * @CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED: those bytes were never pinned
 * @CUDA_ERROR_HARDWARE_STACK_ERROR: a device fault: a kernel overran or damaged its stack
 * @CUDA_ERROR_ILLEGAL_INSTRUCTION: a device fault: a kernel ran what is no instruction
 * @CUDA_ERROR_MISALIGNED_ADDRESS: a device fault: a kernel used an address that does not suit the type's alignment
 * @CUDA_ERROR_INVALID_ADDRESS_SPACE: a device fault: an instruction for global, shared or local memory got another kind
 * @CUDA_ERROR_INVALID_PC: a device fault: a kernel jumped out of its code
 * @CUDA_ERROR_LAUNCH_FAILED: a device fault with no code of its own, such as `__trap()`
 * @CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE: the grid has more blocks than can run at once
 * @CUDA_ERROR_TENSOR_MEMORY_LEAK: a device fault: a kernel ended without freeing its tensor cores' memory
 * @CUDA_ERROR_NOT_PERMITTED: this is not allowed here, such as writing to a frame that is shared
 * @CUDA_ERROR_NOT_SUPPORTED: this GPU, driver or system cannot do that
 * @CUDA_ERROR_SYSTEM_NOT_READY: a service that the GPUs need, such as the fabric manager, is not running
 * @CUDA_ERROR_SYSTEM_DRIVER_MISMATCH: `libcuda` and the kernel's module are of different releases
 * @CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE: this GPU cannot use the forward-compatible `libcuda` that was loaded
 * @CUDA_ERROR_MPS_CONNECTION_FAILED: the Multi-Process Service cannot be reached
 * @CUDA_ERROR_MPS_RPC_FAILURE: a request to the Multi-Process Service failed
 * @CUDA_ERROR_MPS_SERVER_NOT_READY: the Multi-Process Service is taking no clients for now
 * @CUDA_ERROR_MPS_MAX_CLIENTS_REACHED: the Multi-Process Service has no room for another client
 * @CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED: the Multi-Process Service has no room for another connection
 * @CUDA_ERROR_MPS_CLIENT_TERMINATED: the Multi-Process Service has dropped this process
 * @CUDA_ERROR_CDP_NOT_SUPPORTED: the code launches kernels from kernels, which cannot be done here
 * @CUDA_ERROR_CDP_VERSION_MISMATCH: the code mixes the two versions of launching from kernels
 * @CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED: a graph could not repeat this call, so it is refused during a capture
 * @CUDA_ERROR_STREAM_CAPTURE_INVALIDATED: an earlier call broke the capture
 * @CUDA_ERROR_STREAM_CAPTURE_MERGE: this would join two captures into one
 * @CUDA_ERROR_STREAM_CAPTURE_UNMATCHED: a capture must end on the stream that began it
 * @CUDA_ERROR_STREAM_CAPTURE_UNJOINED: a stream forked from the capture, and was not waited for
 * @CUDA_ERROR_STREAM_CAPTURE_ISOLATION: captured work cannot wait for work outside the capture
 * @CUDA_ERROR_STREAM_CAPTURE_IMPLICIT: the legacy default stream would have to wait for captured work
 * @CUDA_ERROR_CAPTURED_EVENT: the event was recorded in a capture, so it stands for no real work
 * @CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD: this capture must end on the thread that began it
 * @CUDA_ERROR_TIMEOUT: a wait, such as for another rank, passed its time limit
 * @CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE: a prepared graph cannot take that change
 * @CUDA_ERROR_EXTERNAL_DEVICE: a device that CUDA was waiting for reported a failure
 * @CUDA_ERROR_INVALID_CLUSTER_SIZE: the cluster's shape does not suit the grid, the kernel or the GPU
 * @CUDA_ERROR_FUNCTION_NOT_LOADED: the kernel's code is not on the GPU yet
 * @CUDA_ERROR_INVALID_RESOURCE_TYPE: a share of the GPU is of the wrong kind for this call
 * @CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION: the GPU cannot be divided in that way
 * @CUDA_ERROR_KEY_ROTATION: confidential computing could not change its keys
 * @CUDA_ERROR_UNKNOWN: the driver gave no reason
 *
 * The driver's own codes, which GStreamer's namespace has too. This library reports them as `CudaGst.Error`.
 */
typedef enum {
  CUDA_SUCCESS = 0,
  CUDA_ERROR_INVALID_VALUE = 1,
  CUDA_ERROR_OUT_OF_MEMORY = 2,
  CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_DEINITIALIZED = 4,
  CUDA_ERROR_PROFILER_DISABLED = 5,
  CUDA_ERROR_PROFILER_NOT_INITIALIZED = 6,
  CUDA_ERROR_PROFILER_ALREADY_STARTED = 7,
  CUDA_ERROR_PROFILER_ALREADY_STOPPED = 8,
  CUDA_ERROR_STUB_LIBRARY = 34,
  CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER = 36,
  CUDA_ERROR_DEVICE_UNAVAILABLE = 46,
  CUDA_ERROR_NO_DEVICE = 100,
  CUDA_ERROR_INVALID_DEVICE = 101,
  CUDA_ERROR_DEVICE_NOT_LICENSED = 102,
  CUDA_ERROR_INVALID_IMAGE = 200,
  CUDA_ERROR_INVALID_CONTEXT = 201,
  CUDA_ERROR_CONTEXT_ALREADY_CURRENT = 202,
  CUDA_ERROR_MAP_FAILED = 205,
  CUDA_ERROR_UNMAP_FAILED = 206,
  CUDA_ERROR_ARRAY_IS_MAPPED = 207,
  CUDA_ERROR_ALREADY_MAPPED = 208,
  CUDA_ERROR_NO_BINARY_FOR_GPU = 209,
  CUDA_ERROR_ALREADY_ACQUIRED = 210,
  CUDA_ERROR_NOT_MAPPED = 211,
  CUDA_ERROR_NOT_MAPPED_AS_ARRAY = 212,
  CUDA_ERROR_NOT_MAPPED_AS_POINTER = 213,
  CUDA_ERROR_ECC_UNCORRECTABLE = 214,
  CUDA_ERROR_UNSUPPORTED_LIMIT = 215,
  CUDA_ERROR_CONTEXT_ALREADY_IN_USE = 216,
  CUDA_ERROR_PEER_ACCESS_UNSUPPORTED = 217,
  CUDA_ERROR_INVALID_PTX = 218,
  CUDA_ERROR_INVALID_GRAPHICS_CONTEXT = 219,
  CUDA_ERROR_NVLINK_UNCORRECTABLE = 220,
  CUDA_ERROR_JIT_COMPILER_NOT_FOUND = 221,
  CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
  CUDA_ERROR_JIT_COMPILATION_DISABLED = 223,
  CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY = 224,
  CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC = 225,
  CUDA_ERROR_CONTAINED = 226,
  CUDA_ERROR_INVALID_SOURCE = 300,
  CUDA_ERROR_FILE_NOT_FOUND = 301,
  CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND = 302,
  CUDA_ERROR_SHARED_OBJECT_INIT_FAILED = 303,
  CUDA_ERROR_OPERATING_SYSTEM = 304,
  CUDA_ERROR_INVALID_HANDLE = 400,
  CUDA_ERROR_ILLEGAL_STATE = 401,
  CUDA_ERROR_LOSSY_QUERY = 402,
  CUDA_ERROR_NOT_FOUND = 500,
  CUDA_ERROR_NOT_READY = 600,
  CUDA_ERROR_ILLEGAL_ADDRESS = 700,
  CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701,
  CUDA_ERROR_LAUNCH_TIMEOUT = 702,
  CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING = 703,
  CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
  CUDA_ERROR_PEER_ACCESS_NOT_ENABLED = 705,
  CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE = 708,
  CUDA_ERROR_CONTEXT_IS_DESTROYED = 709,
  CUDA_ERROR_ASSERT = 710,
  CUDA_ERROR_TOO_MANY_PEERS = 711,
  CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED = 712,
  CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED = 713,
  CUDA_ERROR_HARDWARE_STACK_ERROR = 714,
  CUDA_ERROR_ILLEGAL_INSTRUCTION = 715,
  CUDA_ERROR_MISALIGNED_ADDRESS = 716,
  CUDA_ERROR_INVALID_ADDRESS_SPACE = 717,
  CUDA_ERROR_INVALID_PC = 718,
  CUDA_ERROR_LAUNCH_FAILED = 719,
  CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE = 720,
  CUDA_ERROR_TENSOR_MEMORY_LEAK = 721,
  CUDA_ERROR_NOT_PERMITTED = 800,
  CUDA_ERROR_NOT_SUPPORTED = 801,
  CUDA_ERROR_SYSTEM_NOT_READY = 802,
  CUDA_ERROR_SYSTEM_DRIVER_MISMATCH = 803,
  CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE = 804,
  CUDA_ERROR_MPS_CONNECTION_FAILED = 805,
  CUDA_ERROR_MPS_RPC_FAILURE = 806,
  CUDA_ERROR_MPS_SERVER_NOT_READY = 807,
  CUDA_ERROR_MPS_MAX_CLIENTS_REACHED = 808,
  CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED = 809,
  CUDA_ERROR_MPS_CLIENT_TERMINATED = 810,
  CUDA_ERROR_CDP_NOT_SUPPORTED = 811,
  CUDA_ERROR_CDP_VERSION_MISMATCH = 812,
  CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED = 900,
  CUDA_ERROR_STREAM_CAPTURE_INVALIDATED = 901,
  CUDA_ERROR_STREAM_CAPTURE_MERGE = 902,
  CUDA_ERROR_STREAM_CAPTURE_UNMATCHED = 903,
  CUDA_ERROR_STREAM_CAPTURE_UNJOINED = 904,
  CUDA_ERROR_STREAM_CAPTURE_ISOLATION = 905,
  CUDA_ERROR_STREAM_CAPTURE_IMPLICIT = 906,
  CUDA_ERROR_CAPTURED_EVENT = 907,
  CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD = 908,
  CUDA_ERROR_TIMEOUT = 909,
  CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE = 910,
  CUDA_ERROR_EXTERNAL_DEVICE = 911,
  CUDA_ERROR_INVALID_CLUSTER_SIZE = 912,
  CUDA_ERROR_FUNCTION_NOT_LOADED = 913,
  CUDA_ERROR_INVALID_RESOURCE_TYPE = 914,
  CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION = 915,
  CUDA_ERROR_KEY_ROTATION = 916,
  CUDA_ERROR_UNKNOWN = 999
} CUresult;

/* The handles and constants of GStreamer's CudaGst namespace. */

#ifdef __GI_SCANNER__
/* GStreamer's typelib has this constant. A compiler that saw it would take it for the toolkit's version. */
/**
 * CUDA_VERSION:
 *
 * A constant of GStreamer's namespace that never changes. `get_driver_version()` gives the real version.
 */
#define CUDA_VERSION 10000

/**
 * CUarray:
 *
 * The driver's handle of an `Array`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUarray;

/**
 * CUcontext:
 *
 * The driver's handle of a `Context`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUcontext;

/**
 * CUevent:
 *
 * The driver's handle of an `Event`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUevent;

/**
 * CUexternalMemory:
 *
 * The driver's handle of an `ExternalMemory`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUexternalMemory;

/**
 * CUexternalSemaphore:
 *
 * The driver's handle of an `ExternalSemaphore`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUexternalSemaphore;

/**
 * CUfunction:
 *
 * The driver's handle of a `Kernel`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUfunction;

/**
 * CUgraphicsResource:
 *
 * The driver's handle of a `GraphicsResource`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUgraphicsResource;

/**
 * CUmemoryPool:
 *
 * The driver's handle of a `MemoryPool`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUmemoryPool;

/**
 * CUmipmappedArray:
 *
 * The driver's handle of a `MipmappedArray`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUmipmappedArray;

/**
 * CUmodule:
 *
 * The driver's handle of a `Module`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUmodule;

/**
 * CUstream:
 *
 * The driver's handle of a `Stream`, which `get_handle()` gives as an integer.
 */
typedef gpointer CUstream;

/**
 * CUdeviceptr:
 *
 * An address as the GPU sees it, such as `Buffer.get_address()` gives.
 */
typedef guintptr CUdeviceptr;
#else
typedef struct CUarray_st *CUarray;
typedef struct CUctx_st *CUcontext;
typedef struct CUevent_st *CUevent;
typedef struct CUextMemory_st *CUexternalMemory;
typedef struct CUextSemaphore_st *CUexternalSemaphore;
typedef struct CUfunc_st *CUfunction;
typedef struct CUgraphicsResource_st *CUgraphicsResource;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUmipmappedArray_st *CUmipmappedArray;
typedef struct CUmod_st *CUmodule;
typedef struct CUstream_st *CUstream;
typedef unsigned long long CUdeviceptr;
#endif

/**
 * CUdevice:
 *
 * The driver's number for a `Device`.
 */
typedef gint CUdevice;

/**
 * CUmemGenericAllocationHandle:
 *
 * The driver's handle of a `PhysicalMemory`.
 */
typedef guint64 CUmemGenericAllocationHandle;

/**
 * CUtexObject:
 *
 * The driver's handle of a `Texture`, which is what a kernel receives.
 */
typedef guint64 CUtexObject;

/**
 * CU_IPC_HANDLE_SIZE:
 *
 * The bytes in an `ipcEventHandle` or an `ipcMemHandle`.
 */
#define CU_IPC_HANDLE_SIZE 64

/**
 * CU_TRSF_READ_AS_INTEGER:
 *
 * The flag of `CUDA_TEXTURE_DESC` that leaves integers as they are stored. See `TextureDesc.set_normalized_values()`.
 */
#define CU_TRSF_READ_AS_INTEGER 1

/* The structures of GStreamer's CudaGst namespace, laid out as the driver has them.
 * A typelib cannot describe a nested union or structure, so the scanner sees words of the same size. */

/**
 * CUuuid:
 * @bytes: the identifier
 *
 * What tells one GPU from another, in every process and in Vulkan too.
 */
typedef struct { gchar bytes[16]; } CUuuid;

/**
 * CUipcEventHandle:
 * @reserved: bytes that only the driver can read
 *
 * The driver's name for an event in other processes. What `Event.export_ipc()` gives has one inside.
 */
typedef struct { gchar reserved[64]; } CUipcEventHandle;

/**
 * CUipcMemHandle:
 * @reserved: bytes that only the driver can read
 *
 * The driver's name for an allocation in other processes. What `Buffer.export_ipc()` gives has one inside.
 */
typedef struct { gchar reserved[64]; } CUipcMemHandle;

/**
 * CUmemLocation:
 * @type: what kind of place
 * @id: the ordinal of the GPU, or the number of the NUMA node
 *
 * A place that memory can be in, or be used from.
 */
typedef struct {
  CUmemLocationType type;
  gint id;
} CUmemLocation;

/**
 * CUmemAccessDesc:
 * @location: who gets the access
 * @flags: what they may do
 *
 * The driver's form of what `Mapping.set_access()` takes.
 */
typedef struct {
  CUmemLocation location;
  CUmemAccess_flags flags;
} CUmemAccessDesc;

/**
 * CUmemAllocationPropAllocFlags:
 * @compressionType: 1 to let the GPU compress the memory
 * @gpuDirectRDMACapable: 1 to let other PCI devices reach it
 * @usage: `CU_MEM_CREATE_USAGE` flags
 * @reserved: must be zero
 *
 * The hints in a `memAllocationProp`.
 */
typedef struct {
  guchar compressionType, gpuDirectRDMACapable;
  gushort usage;
  guchar reserved[4];
} CUmemAllocationPropAllocFlags;

/**
 * CUmemAllocationProp:
 * @type: the kind of allocation
 * @requestedHandleTypes: what it can be exported as
 * @location: where it is
 * @win32HandleMetaData: for Windows; `NULL` here
 * @allocFlags: hints on its use
 *
 * The driver's form of what `PhysicalMemory.new()` takes.
 */
typedef struct {
  CUmemAllocationType type;
  CUmemAllocationHandleType requestedHandleTypes;
  CUmemLocation location;
  gpointer win32HandleMetaData;
  CUmemAllocationPropAllocFlags allocFlags;
} CUmemAllocationProp;

/* Its own comment comes from the Rust type, so each field has one apart. */

/**
 * CUmemPoolProps.allocType:
 *
 * The kind of allocation.
 */

/**
 * CUmemPoolProps.handleTypes:
 *
 * What the pool can be exported as.
 */

/**
 * CUmemPoolProps.location:
 *
 * Where its memory is.
 */

/**
 * CUmemPoolProps.win32SecurityAttributes:
 *
 * For Windows; `NULL` here.
 */

/**
 * CUmemPoolProps.maxSize:
 *
 * The most bytes that its buffers may have together, or 0 for no limit.
 */

/**
 * CUmemPoolProps.usage:
 *
 * `CU_MEM_POOL_CREATE_USAGE` flags.
 */

/**
 * CUmemPoolProps.reserved:
 *
 * Must be zero.
 */

typedef struct {
  CUmemAllocationType allocType;
  CUmemAllocationHandleType handleTypes;
  CUmemLocation location;
  gpointer win32SecurityAttributes;
  gsize maxSize;
  gushort usage;
  guchar reserved[54];
} CUmemPoolProps;

/**
 * CUDA_MEMCPY2D:
 * @srcXInBytes: how far into each of the source's rows to start
 * @srcY: the source's first row
 * @srcMemoryType: which of the next three fields is the source
 * @srcHost: the source, if it is the host's memory
 * @srcDevice: the source, if it is device or unified memory
 * @srcArray: the source, if it is an array
 * @srcPitch: the bytes from one of the source's rows to the next
 * @dstXInBytes: how far into each of the destination's rows to start
 * @dstY: the destination's first row
 * @dstMemoryType: which of the next three fields is the destination
 * @dstHost: the destination, if it is the host's memory
 * @dstDevice: the destination, if it is device or unified memory
 * @dstArray: the destination, if it is an array
 * @dstPitch: the bytes from one of the destination's rows to the next
 * @WidthInBytes: how much of each row to copy
 * @Height: how many rows
 *
 * The driver's form of a copy of rows, such as `Buffer.copy_2d_from()` makes.
 */
typedef struct {
  gsize srcXInBytes, srcY;
  CUmemorytype srcMemoryType;
  gconstpointer srcHost;
  CUdeviceptr srcDevice;
  CUarray srcArray;
  gsize srcPitch;
  gsize dstXInBytes, dstY;
  CUmemorytype dstMemoryType;
  gpointer dstHost;
  CUdeviceptr dstDevice;
  CUarray dstArray;
  gsize dstPitch;
  gsize WidthInBytes, Height;
} CUDA_MEMCPY2D;

/**
 * CUDA_ARRAY3D_DESCRIPTOR:
 * @Width: the texels in a row
 * @Height: the rows, or 0
 * @Depth: the slices or the layers, or 0
 * @Format: the format of the texels
 * @NumChannels: the channels in a texel
 * @Flags: a combination of `ArrayFlags`
 *
 * The driver's form of what `Array.new()` takes.
 */
typedef struct {
  gsize Width, Height, Depth;
  CUarray_format Format;
  guint NumChannels, Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

/**
 * CUDA_RESOURCE_DESC:
 * @resType: what kind of memory, and so which member of `res` counts
 * @res: the array, or the address and the layout; a union in C, and plain words elsewhere
 * @flags: must be zero
 *
 * The driver's form of the memory that a `Texture` or a `Surface` is made from.
 */
typedef struct {
  CUresourcetype resType;
#ifdef __GI_SCANNER__
  guint64 res[16];
#else
  union {
    struct { CUarray hArray; } array;
    struct { CUmipmappedArray hMipmappedArray; } mipmap;
    struct {
      CUdeviceptr devPtr;
      CUarray_format format;
      guint numChannels;
      gsize sizeInBytes;
    } linear;
    struct {
      CUdeviceptr devPtr;
      CUarray_format format;
      guint numChannels;
      gsize width, height, pitchInBytes;
    } pitch2D;
    struct { gint reserved[32]; } reserved;
  } res;
#endif
  guint flags;
} CUDA_RESOURCE_DESC;

/**
 * CUDA_RESOURCE_VIEW_DESC:
 * @format: what to take the texels for
 * @width: the texels in a row, counted in that format
 * @height: the rows, counted in that format
 * @depth: the slices or the layers
 * @firstMipmapLevel: the first level that a kernel sees
 * @lastMipmapLevel: the last level that it sees
 * @firstLayer: the first layer that it sees
 * @lastLayer: the last layer that it sees
 * @reserved: must be zero
 *
 * The driver's form of a `ResourceViewDesc`.
 */
typedef struct {
  CUresourceViewFormat format;
  gsize width, height, depth;
  guint firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
  guint reserved[16];
} CUDA_RESOURCE_VIEW_DESC;

/**
 * CUDA_TEXTURE_DESC:
 * @addressMode: what lies beyond the edge along x, y and z
 * @filterMode: how to sample between texels
 * @flags: `CU_TRSF` flags, such as `TRSF_READ_AS_INTEGER`
 * @maxAnisotropy: the greatest ratio of anisotropic filtering
 * @mipmapFilterMode: how to sample between levels
 * @mipmapLevelBias: what is added to the level that a kernel asks for
 * @minMipmapLevelClamp: the finest level that is sampled
 * @maxMipmapLevelClamp: the coarsest level that is sampled
 * @borderColor: the four channels of the border
 * @reserved: must be zero
 *
 * The driver's form of a `TextureDesc`.
 */
typedef struct {
  CUaddress_mode addressMode[3];
  CUfilter_mode filterMode;
  guint flags, maxAnisotropy;
  CUfilter_mode mipmapFilterMode;
  gfloat mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  gfloat borderColor[4];
  gint reserved[12];
} CUDA_TEXTURE_DESC;

/**
 * CUDA_EXTERNAL_MEMORY_HANDLE_DESC:
 * @type: what it was exported as
 * @handle: the file descriptor or other handle; a union in C, and plain words elsewhere
 * @size: the bytes in the whole allocation
 * @flags: 1 if it is dedicated to one image or buffer
 * @reserved: must be zero
 *
 * The driver's form of what `ExternalMemory.new_from_fd()` takes.
 */
typedef struct {
  CUexternalMemoryHandleType type;
#ifdef __GI_SCANNER__
  guint64 handle[2];
#else
  union {
    gint fd;
    struct { gpointer handle; gconstpointer name; } win32;
    gconstpointer nvSciBufObject;
  } handle;
#endif
  guint64 size;
  guint flags;
  guint reserved[16];
} CUDA_EXTERNAL_MEMORY_HANDLE_DESC;

/**
 * CUDA_EXTERNAL_MEMORY_BUFFER_DESC:
 * @offset: how far into the memory the buffer starts, in bytes
 * @size: how many bytes it has
 * @flags: must be zero
 * @reserved: must be zero
 *
 * The driver's form of what `ExternalMemory.get_buffer()` takes.
 */
typedef struct {
  guint64 offset, size;
  guint flags;
  guint reserved[16];
} CUDA_EXTERNAL_MEMORY_BUFFER_DESC;

/**
 * CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC:
 * @offset: how far into the memory the image starts, in bytes
 * @arrayDesc: the size, format and flags of its first level
 * @numLevels: how many levels it has
 * @reserved: must be zero
 *
 * The driver's form of an `ExternalMemoryMipmappedArrayDesc`.
 */
typedef struct {
  guint64 offset;
  CUDA_ARRAY3D_DESCRIPTOR arrayDesc;
  guint numLevels;
  guint reserved[16];
} CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC;

/**
 * CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC:
 * @type: what it was exported as
 * @handle: the file descriptor or other handle; a union in C, and plain words elsewhere
 * @flags: must be zero
 * @reserved: must be zero
 *
 * The driver's form of what `ExternalSemaphore.new_from_fd()` takes.
 */
typedef struct {
  CUexternalSemaphoreHandleType type;
#ifdef __GI_SCANNER__
  guint64 handle[2];
#else
  union {
    gint fd;
    struct { gpointer handle; gconstpointer name; } win32;
    gconstpointer nvSciSyncObj;
  } handle;
#endif
  guint flags;
  guint reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC;

/**
 * CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS:
 * @params: the value to set, and then the NvSciSync and keyed-mutex fields; nested in C, and plain words elsewhere
 * @flags: zero, except for NvSciSync
 * @reserved: must be zero
 *
 * The driver's form of an `ExternalSemaphoreSignalParams`.
 */
typedef struct {
#ifdef __GI_SCANNER__
  guint64 params[9];
#else
  struct {
    struct { guint64 value; } fence;
    union { gpointer fence; guint64 reserved; } nvSciSync;
    struct { guint64 key; } keyedMutex;
    guint reserved[12];
  } params;
#endif
  guint flags;
  guint reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS;

/**
 * CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS:
 * @params: the value to wait for, and then the NvSciSync and keyed-mutex fields; nested in C, and plain words elsewhere
 * @flags: zero, except for NvSciSync
 * @reserved: must be zero
 *
 * The driver's form of an `ExternalSemaphoreWaitParams`.
 */
typedef struct {
#ifdef __GI_SCANNER__
  guint64 params[9];
#else
  struct {
    struct { guint64 value; } fence;
    union { gpointer fence; guint64 reserved; } nvSciSync;
    struct { guint64 key; guint timeoutMs; } keyedMutex;
    guint reserved[10];
  } params;
#endif
  guint flags;
  guint reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS;

#endif
