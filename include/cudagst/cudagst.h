/* Generated from the Rust source by scripts/regenerate. SPDX-License-Identifier: MIT */

#pragma once

#include <gio/gio.h>

#include "cudagst-cuda.h"

G_BEGIN_DECLS

#define CUDA_GST_ERROR (cuda_gst_error_quark ())
GQuark cuda_gst_error_quark (void);

/**
 * CudaGstReleaseFunc:
 * @user_data: (closure): what was passed with the function
 *
 * Says that the library no longer needs a wrapped handle or borrowed memory.
 * It is called once, from whichever call finds that so, on that call's thread,
 * and also when wrapping fails. An asynchronous call has threads of its own.
 * A GJS script's is called from the main loop, unless close() was the cause.
 */
typedef void (*CudaGstReleaseFunc) (gpointer user_data);

typedef enum {
  CUDA_GST_ERROR_SUCCESS = 0,
  CUDA_GST_ERROR_INVALID_VALUE = 1,
  CUDA_GST_ERROR_OUT_OF_MEMORY = 2,
  CUDA_GST_ERROR_NOT_INITIALIZED = 3,
  CUDA_GST_ERROR_DEINITIALIZED = 4,
  CUDA_GST_ERROR_PROFILER_DISABLED = 5,
  CUDA_GST_ERROR_PROFILER_NOT_INITIALIZED = 6,
  CUDA_GST_ERROR_PROFILER_ALREADY_STARTED = 7,
  CUDA_GST_ERROR_PROFILER_ALREADY_STOPPED = 8,
  CUDA_GST_ERROR_STUB_LIBRARY = 34,
  CUDA_GST_ERROR_CALL_REQUIRES_NEWER_DRIVER = 36,
  CUDA_GST_ERROR_DEVICE_UNAVAILABLE = 46,
  CUDA_GST_ERROR_NO_DEVICE = 100,
  CUDA_GST_ERROR_INVALID_DEVICE = 101,
  CUDA_GST_ERROR_DEVICE_NOT_LICENSED = 102,
  CUDA_GST_ERROR_INVALID_IMAGE = 200,
  CUDA_GST_ERROR_INVALID_CONTEXT = 201,
  CUDA_GST_ERROR_CONTEXT_ALREADY_CURRENT = 202,
  CUDA_GST_ERROR_MAP_FAILED = 205,
  CUDA_GST_ERROR_UNMAP_FAILED = 206,
  CUDA_GST_ERROR_ARRAY_IS_MAPPED = 207,
  CUDA_GST_ERROR_ALREADY_MAPPED = 208,
  CUDA_GST_ERROR_NO_BINARY_FOR_GPU = 209,
  CUDA_GST_ERROR_ALREADY_ACQUIRED = 210,
  CUDA_GST_ERROR_NOT_MAPPED = 211,
  CUDA_GST_ERROR_NOT_MAPPED_AS_ARRAY = 212,
  CUDA_GST_ERROR_NOT_MAPPED_AS_POINTER = 213,
  CUDA_GST_ERROR_ECC_UNCORRECTABLE = 214,
  CUDA_GST_ERROR_UNSUPPORTED_LIMIT = 215,
  CUDA_GST_ERROR_CONTEXT_ALREADY_IN_USE = 216,
  CUDA_GST_ERROR_PEER_ACCESS_UNSUPPORTED = 217,
  CUDA_GST_ERROR_INVALID_PTX = 218,
  CUDA_GST_ERROR_INVALID_GRAPHICS_CONTEXT = 219,
  CUDA_GST_ERROR_NVLINK_UNCORRECTABLE = 220,
  CUDA_GST_ERROR_JIT_COMPILER_NOT_FOUND = 221,
  CUDA_GST_ERROR_UNSUPPORTED_PTX_VERSION = 222,
  CUDA_GST_ERROR_JIT_COMPILATION_DISABLED = 223,
  CUDA_GST_ERROR_UNSUPPORTED_EXEC_AFFINITY = 224,
  CUDA_GST_ERROR_UNSUPPORTED_DEVSIDE_SYNC = 225,
  CUDA_GST_ERROR_CONTAINED = 226,
  CUDA_GST_ERROR_INVALID_SOURCE = 300,
  CUDA_GST_ERROR_FILE_NOT_FOUND = 301,
  CUDA_GST_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND = 302,
  CUDA_GST_ERROR_SHARED_OBJECT_INIT_FAILED = 303,
  CUDA_GST_ERROR_OPERATING_SYSTEM = 304,
  CUDA_GST_ERROR_INVALID_HANDLE = 400,
  CUDA_GST_ERROR_ILLEGAL_STATE = 401,
  CUDA_GST_ERROR_LOSSY_QUERY = 402,
  CUDA_GST_ERROR_NOT_FOUND = 500,
  CUDA_GST_ERROR_NOT_READY = 600,
  CUDA_GST_ERROR_ILLEGAL_ADDRESS = 700,
  CUDA_GST_ERROR_LAUNCH_OUT_OF_RESOURCES = 701,
  CUDA_GST_ERROR_LAUNCH_TIMEOUT = 702,
  CUDA_GST_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING = 703,
  CUDA_GST_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
  CUDA_GST_ERROR_PEER_ACCESS_NOT_ENABLED = 705,
  CUDA_GST_ERROR_PRIMARY_CONTEXT_ACTIVE = 708,
  CUDA_GST_ERROR_CONTEXT_IS_DESTROYED = 709,
  CUDA_GST_ERROR_ASSERT = 710,
  CUDA_GST_ERROR_TOO_MANY_PEERS = 711,
  CUDA_GST_ERROR_HOST_MEMORY_ALREADY_REGISTERED = 712,
  CUDA_GST_ERROR_HOST_MEMORY_NOT_REGISTERED = 713,
  CUDA_GST_ERROR_HARDWARE_STACK_ERROR = 714,
  CUDA_GST_ERROR_ILLEGAL_INSTRUCTION = 715,
  CUDA_GST_ERROR_MISALIGNED_ADDRESS = 716,
  CUDA_GST_ERROR_INVALID_ADDRESS_SPACE = 717,
  CUDA_GST_ERROR_INVALID_PC = 718,
  CUDA_GST_ERROR_LAUNCH_FAILED = 719,
  CUDA_GST_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE = 720,
  CUDA_GST_ERROR_TENSOR_MEMORY_LEAK = 721,
  CUDA_GST_ERROR_NOT_PERMITTED = 800,
  CUDA_GST_ERROR_NOT_SUPPORTED = 801,
  CUDA_GST_ERROR_SYSTEM_NOT_READY = 802,
  CUDA_GST_ERROR_SYSTEM_DRIVER_MISMATCH = 803,
  CUDA_GST_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE = 804,
  CUDA_GST_ERROR_MPS_CONNECTION_FAILED = 805,
  CUDA_GST_ERROR_MPS_RPC_FAILURE = 806,
  CUDA_GST_ERROR_MPS_SERVER_NOT_READY = 807,
  CUDA_GST_ERROR_MPS_MAX_CLIENTS_REACHED = 808,
  CUDA_GST_ERROR_MPS_MAX_CONNECTIONS_REACHED = 809,
  CUDA_GST_ERROR_MPS_CLIENT_TERMINATED = 810,
  CUDA_GST_ERROR_CDP_NOT_SUPPORTED = 811,
  CUDA_GST_ERROR_CDP_VERSION_MISMATCH = 812,
  CUDA_GST_ERROR_STREAM_CAPTURE_UNSUPPORTED = 900,
  CUDA_GST_ERROR_STREAM_CAPTURE_INVALIDATED = 901,
  CUDA_GST_ERROR_STREAM_CAPTURE_MERGE = 902,
  CUDA_GST_ERROR_STREAM_CAPTURE_UNMATCHED = 903,
  CUDA_GST_ERROR_STREAM_CAPTURE_UNJOINED = 904,
  CUDA_GST_ERROR_STREAM_CAPTURE_ISOLATION = 905,
  CUDA_GST_ERROR_STREAM_CAPTURE_IMPLICIT = 906,
  CUDA_GST_ERROR_CAPTURED_EVENT = 907,
  CUDA_GST_ERROR_STREAM_CAPTURE_WRONG_THREAD = 908,
  CUDA_GST_ERROR_TIMEOUT = 909,
  CUDA_GST_ERROR_GRAPH_EXEC_UPDATE_FAILURE = 910,
  CUDA_GST_ERROR_EXTERNAL_DEVICE = 911,
  CUDA_GST_ERROR_INVALID_CLUSTER_SIZE = 912,
  CUDA_GST_ERROR_FUNCTION_NOT_LOADED = 913,
  CUDA_GST_ERROR_INVALID_RESOURCE_TYPE = 914,
  CUDA_GST_ERROR_INVALID_RESOURCE_CONFIGURATION = 915,
  CUDA_GST_ERROR_KEY_ROTATION = 916,
  CUDA_GST_ERROR_UNKNOWN = 999,
  CUDA_GST_ERROR_NO_DRIVER = 10000,
  CUDA_GST_ERROR_NO_LIBRARY = 10001,
  CUDA_GST_ERROR_COMPILE = 10002,
  CUDA_GST_ERROR_CLOSED = 10003,
  CUDA_GST_ERROR_FORKED = 10004,
  CUDA_GST_ERROR_INTERNAL = 10005,
  CUDA_GST_ERROR_PEER_LOST = 10006
} CudaGstError;

typedef enum {
  CUDA_GST_DATA_TYPE_BOOL = 0,
  CUDA_GST_DATA_TYPE_INT8 = 1,
  CUDA_GST_DATA_TYPE_INT16 = 2,
  CUDA_GST_DATA_TYPE_INT32 = 3,
  CUDA_GST_DATA_TYPE_INT64 = 4,
  CUDA_GST_DATA_TYPE_UINT8 = 5,
  CUDA_GST_DATA_TYPE_UINT16 = 6,
  CUDA_GST_DATA_TYPE_UINT32 = 7,
  CUDA_GST_DATA_TYPE_UINT64 = 8,
  CUDA_GST_DATA_TYPE_FLOAT16 = 9,
  CUDA_GST_DATA_TYPE_BFLOAT16 = 10,
  CUDA_GST_DATA_TYPE_FLOAT32 = 11,
  CUDA_GST_DATA_TYPE_FLOAT64 = 12,
  CUDA_GST_DATA_TYPE_COMPLEX64 = 13,
  CUDA_GST_DATA_TYPE_COMPLEX128 = 14
} CudaGstDataType;

typedef enum {
  CUDA_GST_ARRAY_FLAGS_NONE = 0,
  CUDA_GST_ARRAY_FLAGS_LAYERED = 1,
  CUDA_GST_ARRAY_FLAGS_SURFACE_LOAD_STORE = 2,
  CUDA_GST_ARRAY_FLAGS_CUBEMAP = 4,
  CUDA_GST_ARRAY_FLAGS_TEXTURE_GATHER = 8,
  CUDA_GST_ARRAY_FLAGS_COLOR_ATTACHMENT = 32
} CudaGstArrayFlags;

typedef enum {
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED = 0,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED = 1,
  CUDA_GST_CHANNEL_FORMAT_KIND_FLOAT = 2,
  CUDA_GST_CHANNEL_FORMAT_KIND_NONE = 3,
  CUDA_GST_CHANNEL_FORMAT_KIND_NV12 = 4,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_NORMALIZED_8X1 = 5,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_NORMALIZED_8X2 = 6,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_NORMALIZED_8X4 = 7,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_NORMALIZED_16X1 = 8,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_NORMALIZED_16X2 = 9,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_NORMALIZED_16X4 = 10,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_NORMALIZED_8X1 = 11,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_NORMALIZED_8X2 = 12,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_NORMALIZED_8X4 = 13,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_NORMALIZED_16X1 = 14,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_NORMALIZED_16X2 = 15,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_NORMALIZED_16X4 = 16,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_1 = 17,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_1_SRGB = 18,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_2 = 19,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_2_SRGB = 20,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_3 = 21,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_3_SRGB = 22,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_4 = 23,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_BLOCK_COMPRESSED_4 = 24,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_5 = 25,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_BLOCK_COMPRESSED_5 = 26,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_6H = 27,
  CUDA_GST_CHANNEL_FORMAT_KIND_SIGNED_BLOCK_COMPRESSED_6H = 28,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_7 = 29,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_BLOCK_COMPRESSED_7_SRGB = 30,
  CUDA_GST_CHANNEL_FORMAT_KIND_UNSIGNED_NORMALIZED_1010102 = 31
} CudaGstChannelFormatKind;

typedef enum {
  CUDA_GST_REDUCE_OP_SUM = 0,
  CUDA_GST_REDUCE_OP_PROD = 1,
  CUDA_GST_REDUCE_OP_MAX = 2,
  CUDA_GST_REDUCE_OP_MIN = 3,
  CUDA_GST_REDUCE_OP_AVG = 4
} CudaGstReduceOp;

GType cuda_gst_address_mode_get_type (void);
GType cuda_gst_array_format_get_type (void);
GType cuda_gst_device_attribute_get_type (void);
GType cuda_gst_event_flags_get_type (void);
GType cuda_gst_external_memory_handle_type_get_type (void);
GType cuda_gst_external_semaphore_handle_type_get_type (void);
GType cuda_gst_filter_mode_get_type (void);
GType cuda_gst_function_attribute_get_type (void);
GType cuda_gst_gl_device_list_get_type (void);
GType cuda_gst_graphics_map_resource_flags_get_type (void);
GType cuda_gst_graphics_register_flags_get_type (void);
GType cuda_gst_graph_node_type_get_type (void);
GType cuda_gst_ipc_mem_flags_get_type (void);
GType cuda_gst_limit_get_type (void);
GType cuda_gst_mem_access_flags_get_type (void);
GType cuda_gst_mem_allocation_granularity_flags_get_type (void);
GType cuda_gst_mem_allocation_handle_type_get_type (void);
GType cuda_gst_mem_allocation_type_get_type (void);
GType cuda_gst_mem_location_type_get_type (void);
GType cuda_gst_memorytype_get_type (void);
GType cuda_gst_mem_pool_attribute_get_type (void);
GType cuda_gst_resourcetype_get_type (void);
GType cuda_gst_resource_view_format_get_type (void);
GType cuda_gst_result_get_type (void);
GType cuda_gst_stream_flags_get_type (void);
GType cuda_gst_stream_batch_mem_op_type_get_type (void);
GType cuda_gst_stream_memory_barrier_flags_get_type (void);
GType cuda_gst_stream_wait_value_flags_get_type (void);
GType cuda_gst_stream_write_value_flags_get_type (void);
GType cuda_gst_error_get_type (void);
GType cuda_gst_data_type_get_type (void);
GType cuda_gst_array_flags_get_type (void);
GType cuda_gst_channel_format_kind_get_type (void);
GType cuda_gst_reduce_op_get_type (void);

/**
 * CudaGstArray:
 *
 * An image in the GPU's own order. It has no address: a kernel uses it through a `Texture` or a `Surface`.
 */
typedef struct _CudaGstArray CudaGstArray;
GType cuda_gst_array_get_type (void);
#define CUDA_GST_TYPE_ARRAY (cuda_gst_array_get_type ())
#define CUDA_GST_ARRAY(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_ARRAY, CudaGstArray))
#define CUDA_GST_IS_ARRAY(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_ARRAY))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstArray, g_object_unref)

/**
 * CudaGstArray:channels:
 *
 * The number of channels in a texel.
 */

/**
 * CudaGstArray:dtype:
 *
 * The element type of a tensor that it can be copied to.
 */

/**
 * CudaGstArray:flags:
 *
 * Its `ArrayFlags`.
 */

/**
 * CudaGstArray:format:
 *
 * The format of the texels. Once it is closed, `MAX`.
 */

/**
 * CudaGstArray:handle:
 *
 * The raw `CUarray`. A slice has that of the whole.
 */

/**
 * CudaGstArray:size:
 *
 * The size of all the texels together, packed, in bytes.
 */

/**
 * CudaGstArray:read-only:
 *
 * Whether writing to it is refused.
 */

/**
 * CudaGstBuffer:
 *
 * A range of bytes that the GPU can use. The memory lives until its last view and the last work on it are gone.
 */
typedef struct _CudaGstBuffer CudaGstBuffer;
GType cuda_gst_buffer_get_type (void);
#define CUDA_GST_TYPE_BUFFER (cuda_gst_buffer_get_type ())
#define CUDA_GST_BUFFER(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_BUFFER, CudaGstBuffer))
#define CUDA_GST_IS_BUFFER(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_BUFFER))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstBuffer, g_object_unref)

/**
 * CudaGstBuffer:address:
 *
 * The device address of the first byte.
 */

/**
 * CudaGstBuffer:host-address:
 *
 * Where the host can read and write the bytes, or 0 if it cannot. It must not while queued work uses them.
 */

/**
 * CudaGstBuffer:memory-type:
 *
 * Where the bytes are: `DEVICE`, `HOST`, or for managed memory `UNIFIED`. Once it is closed, `DEVICE`.
 */

/**
 * CudaGstBuffer:size:
 *
 * The size in bytes.
 */

/**
 * CudaGstBuffer:read-only:
 *
 * Whether writing through this view is refused.
 */

/**
 * CudaGstChannelFormatDesc:
 *
 * A texel's format as CUDA's runtime gives it: the bits of each channel, and what they mean.
 */
typedef struct _CudaGstChannelFormatDesc CudaGstChannelFormatDesc;
GType cuda_gst_channel_format_desc_get_type (void);
#define CUDA_GST_TYPE_CHANNEL_FORMAT_DESC (cuda_gst_channel_format_desc_get_type ())
CudaGstChannelFormatDesc *cuda_gst_channel_format_desc_copy (const CudaGstChannelFormatDesc *self);
void cuda_gst_channel_format_desc_free (CudaGstChannelFormatDesc *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstChannelFormatDesc, cuda_gst_channel_format_desc_free)

/**
 * CudaGstCommunicator:
 *
 * One rank of a job that spans GPUs or machines, through NCCL. Every rank makes the same calls in the same order.
 *
 * Its calls queue work on packed tensors. If that fails or times out later, the context's waits say so.
 */
typedef struct _CudaGstCommunicator CudaGstCommunicator;
GType cuda_gst_communicator_get_type (void);
#define CUDA_GST_TYPE_COMMUNICATOR (cuda_gst_communicator_get_type ())
#define CUDA_GST_COMMUNICATOR(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_COMMUNICATOR, CudaGstCommunicator))
#define CUDA_GST_IS_COMMUNICATOR(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_COMMUNICATOR))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstCommunicator, g_object_unref)

/**
 * CudaGstCommunicator:handle:
 *
 * The raw `ncclComm_t`, which is non-blocking, or 0 once it has been aborted.
 */

/**
 * CudaGstCommunicator:rank:
 *
 * This rank's number, from 0.
 */

/**
 * CudaGstCommunicator:size:
 *
 * The number of ranks.
 */

/**
 * CudaGstCommunicator:timeout-ms:
 *
 * How long a collective may take once its stream has reached it, in milliseconds. 0 is no limit.
 */

/**
 * CudaGstContext:
 *
 * A CUDA context. No call changes which context is current on the calling thread.
 */
typedef struct _CudaGstContext CudaGstContext;
GType cuda_gst_context_get_type (void);
#define CUDA_GST_TYPE_CONTEXT (cuda_gst_context_get_type ())
#define CUDA_GST_CONTEXT(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_CONTEXT, CudaGstContext))
#define CUDA_GST_IS_CONTEXT(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_CONTEXT))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstContext, g_object_unref)

/**
 * CudaGstContext:device:
 *
 * The device that the context is on.
 */

/**
 * CudaGstContext:handle:
 *
 * The raw `CUcontext`.
 */

/**
 * CudaGstDevice:
 *
 * A GPU. There is one object for each.
 */
typedef struct _CudaGstDevice CudaGstDevice;
GType cuda_gst_device_get_type (void);
#define CUDA_GST_TYPE_DEVICE (cuda_gst_device_get_type ())
#define CUDA_GST_DEVICE(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_DEVICE, CudaGstDevice))
#define CUDA_GST_IS_DEVICE(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_DEVICE))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstDevice, g_object_unref)

/**
 * CudaGstDevice:arch:
 *
 * The architecture to compile for, such as "sm_90".
 */

/**
 * CudaGstDevice:name:
 *
 * The product name, such as "NVIDIA H200".
 */

/**
 * CudaGstDevice:ordinal:
 *
 * The device's position in `Device.list()`.
 */

/**
 * CudaGstDevice:total-memory:
 *
 * The device's memory, in bytes.
 */

/**
 * CudaGstEvent:
 *
 * A point in a stream's work, to wait for or to time.
 */
typedef struct _CudaGstEvent CudaGstEvent;
GType cuda_gst_event_get_type (void);
#define CUDA_GST_TYPE_EVENT (cuda_gst_event_get_type ())
#define CUDA_GST_EVENT(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_EVENT, CudaGstEvent))
#define CUDA_GST_IS_EVENT(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_EVENT))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstEvent, g_object_unref)

/**
 * CudaGstEvent:flags:
 *
 * The `event_flags` that it was made with.
 */

/**
 * CudaGstEvent:handle:
 *
 * The raw `CUevent`.
 */

/**
 * CudaGstExtent:
 *
 * The size of an image, in texels. An axis that the image lacks is 0.
 */
typedef struct _CudaGstExtent CudaGstExtent;
GType cuda_gst_extent_get_type (void);
#define CUDA_GST_TYPE_EXTENT (cuda_gst_extent_get_type ())
CudaGstExtent *cuda_gst_extent_copy (const CudaGstExtent *self);
void cuda_gst_extent_free (CudaGstExtent *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstExtent, cuda_gst_extent_free)

/**
 * CudaGstExternalMemory:
 *
 * Memory that Vulkan or another API allocated and exported. Its buffers and images keep it.
 */
typedef struct _CudaGstExternalMemory CudaGstExternalMemory;
GType cuda_gst_external_memory_get_type (void);
#define CUDA_GST_TYPE_EXTERNAL_MEMORY (cuda_gst_external_memory_get_type ())
#define CUDA_GST_EXTERNAL_MEMORY(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_EXTERNAL_MEMORY, CudaGstExternalMemory))
#define CUDA_GST_IS_EXTERNAL_MEMORY(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_EXTERNAL_MEMORY))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstExternalMemory, g_object_unref)

/**
 * CudaGstExternalMemory:handle:
 *
 * The raw `CUexternalMemory`.
 */

/**
 * CudaGstExternalMemory:handle-type:
 *
 * The type of handle that it was imported from. Once it is closed, `OPAQUE_FD`.
 */

/**
 * CudaGstExternalMemory:size:
 *
 * The size that was imported, in bytes.
 */

/**
 * CudaGstExternalMemory:dedicated:
 *
 * Whether it was imported as dedicated.
 */

/**
 * CudaGstExternalMemoryMipmappedArrayDesc:
 *
 * Where an image lies in an `ExternalMemory`, and what it is like. It must agree with what the exporter made.
 */
typedef struct _CudaGstExternalMemoryMipmappedArrayDesc CudaGstExternalMemoryMipmappedArrayDesc;
GType cuda_gst_external_memory_mipmapped_array_desc_get_type (void);
#define CUDA_GST_TYPE_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC (cuda_gst_external_memory_mipmapped_array_desc_get_type ())
CudaGstExternalMemoryMipmappedArrayDesc *cuda_gst_external_memory_mipmapped_array_desc_copy (const CudaGstExternalMemoryMipmappedArrayDesc *self);
void cuda_gst_external_memory_mipmapped_array_desc_free (CudaGstExternalMemoryMipmappedArrayDesc *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstExternalMemoryMipmappedArrayDesc, cuda_gst_external_memory_mipmapped_array_desc_free)

/**
 * CudaGstExternalSemaphore:
 *
 * A binary or timeline semaphore that Vulkan or another API exported, to order a stream against its work.
 *
 * While a wait holds a stream, whatever waits for all streams, such as loading a module, waits for that too.
 */
typedef struct _CudaGstExternalSemaphore CudaGstExternalSemaphore;
GType cuda_gst_external_semaphore_get_type (void);
#define CUDA_GST_TYPE_EXTERNAL_SEMAPHORE (cuda_gst_external_semaphore_get_type ())
#define CUDA_GST_EXTERNAL_SEMAPHORE(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_EXTERNAL_SEMAPHORE, CudaGstExternalSemaphore))
#define CUDA_GST_IS_EXTERNAL_SEMAPHORE(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_EXTERNAL_SEMAPHORE))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstExternalSemaphore, g_object_unref)

/**
 * CudaGstExternalSemaphore:handle:
 *
 * The raw `CUexternalSemaphore`.
 */

/**
 * CudaGstExternalSemaphore:handle-type:
 *
 * The type of handle that it was imported from. Once it is closed, `OPAQUE_FD`.
 */

/**
 * CudaGstExternalSemaphoreSignalParams:
 *
 * What a signal does to an `ExternalSemaphore`.
 *
 * Only the fence value has an effect on Linux, and only on a timeline semaphore. The driver gets all the fields.
 */
typedef struct _CudaGstExternalSemaphoreSignalParams CudaGstExternalSemaphoreSignalParams;
GType cuda_gst_external_semaphore_signal_params_get_type (void);
#define CUDA_GST_TYPE_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS (cuda_gst_external_semaphore_signal_params_get_type ())
CudaGstExternalSemaphoreSignalParams *cuda_gst_external_semaphore_signal_params_copy (const CudaGstExternalSemaphoreSignalParams *self);
void cuda_gst_external_semaphore_signal_params_free (CudaGstExternalSemaphoreSignalParams *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstExternalSemaphoreSignalParams, cuda_gst_external_semaphore_signal_params_free)

/**
 * CudaGstExternalSemaphoreWaitParams:
 *
 * What a wait for an `ExternalSemaphore` waits for.
 *
 * Only the fence value has an effect on Linux, and only on a timeline semaphore. The driver gets all the fields.
 */
typedef struct _CudaGstExternalSemaphoreWaitParams CudaGstExternalSemaphoreWaitParams;
GType cuda_gst_external_semaphore_wait_params_get_type (void);
#define CUDA_GST_TYPE_EXTERNAL_SEMAPHORE_WAIT_PARAMS (cuda_gst_external_semaphore_wait_params_get_type ())
CudaGstExternalSemaphoreWaitParams *cuda_gst_external_semaphore_wait_params_copy (const CudaGstExternalSemaphoreWaitParams *self);
void cuda_gst_external_semaphore_wait_params_free (CudaGstExternalSemaphoreWaitParams *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstExternalSemaphoreWaitParams, cuda_gst_external_semaphore_wait_params_free)

/**
 * CudaGstForeignTensor:
 *
 * Another library's tensor, taken over from DLPack and not yet looked into.
 *
 * `Kernel.launch()` takes it as it takes a `Tensor`, for less than making one would cost.
 */
typedef struct _CudaGstForeignTensor CudaGstForeignTensor;
GType cuda_gst_foreign_tensor_get_type (void);
#define CUDA_GST_TYPE_FOREIGN_TENSOR (cuda_gst_foreign_tensor_get_type ())
CudaGstForeignTensor *cuda_gst_foreign_tensor_copy (const CudaGstForeignTensor *self);
void cuda_gst_foreign_tensor_free (CudaGstForeignTensor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstForeignTensor, cuda_gst_foreign_tensor_free)

/**
 * CudaGstGraph:
 *
 * Work with its dependencies, captured from streams or built node by node, and launched as one.
 *
 * It keeps all that it uses, even what has been closed since, and so does a launch in flight.
 */
typedef struct _CudaGstGraph CudaGstGraph;
GType cuda_gst_graph_get_type (void);
#define CUDA_GST_TYPE_GRAPH (cuda_gst_graph_get_type ())
#define CUDA_GST_GRAPH(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_GRAPH, CudaGstGraph))
#define CUDA_GST_IS_GRAPH(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_GRAPH))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstGraph, g_object_unref)

/**
 * CudaGstGraph:handle:
 *
 * The raw `CUgraph`, to be read and not changed.
 */

/**
 * CudaGstGraphNode:
 *
 * A step in a graph. It does not keep the graph, and cannot be changed once that is closed or dropped.
 */
typedef struct _CudaGstGraphNode CudaGstGraphNode;
GType cuda_gst_graph_node_get_type (void);
#define CUDA_GST_TYPE_GRAPH_NODE (cuda_gst_graph_node_get_type ())
#define CUDA_GST_GRAPH_NODE(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_GRAPH_NODE, CudaGstGraphNode))
#define CUDA_GST_IS_GRAPH_NODE(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_GRAPH_NODE))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstGraphNode, g_object_unref)

/**
 * CudaGstGraphNode:handle:
 *
 * The raw `CUgraphNode`, or 0 once the graph is gone.
 */

/**
 * CudaGstGraphNode:kernel-name:
 *
 * The name of its kernel, if it is a launch of a `Kernel`.
 */

/**
 * CudaGstGraphNode:node-type:
 *
 * What it does. One that has nothing to do, such as a copy of no bytes, is `EMPTY`.
 */

/**
 * CudaGstGraphicsResource:
 *
 * An OpenGL buffer, texture or renderbuffer, which CUDA can use between `map()` and `unmap()`.
 *
 * Making it and those two calls need an OpenGL context to be current. Its views can be used on any thread.
 * Where there is such a context, `close()` unmaps it too.
 */
typedef struct _CudaGstGraphicsResource CudaGstGraphicsResource;
GType cuda_gst_graphics_resource_get_type (void);
#define CUDA_GST_TYPE_GRAPHICS_RESOURCE (cuda_gst_graphics_resource_get_type ())
#define CUDA_GST_GRAPHICS_RESOURCE(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_GRAPHICS_RESOURCE, CudaGstGraphicsResource))
#define CUDA_GST_IS_GRAPHICS_RESOURCE(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_GRAPHICS_RESOURCE))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstGraphicsResource, g_object_unref)

/**
 * CudaGstGraphicsResource:flags:
 *
 * The `graphicsRegisterFlags` that it was made with.
 */

/**
 * CudaGstGraphicsResource:handle:
 *
 * The raw `CUgraphicsResource`.
 */

/**
 * CudaGstGraphicsResource:mapped:
 *
 * Whether it is between `map()` and `unmap()`.
 */

/**
 * CudaGstKernel:
 *
 * A function that can be launched on the GPU. It keeps its module's code loaded.
 */
typedef struct _CudaGstKernel CudaGstKernel;
GType cuda_gst_kernel_get_type (void);
#define CUDA_GST_TYPE_KERNEL (cuda_gst_kernel_get_type ())
#define CUDA_GST_KERNEL(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_KERNEL, CudaGstKernel))
#define CUDA_GST_IS_KERNEL(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_KERNEL))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstKernel, g_object_unref)

/**
 * CudaGstKernel:handle:
 *
 * The raw `CUfunction`.
 */

/**
 * CudaGstKernel:max-block-size:
 *
 * The most threads that a block of this kernel can have.
 */

/**
 * CudaGstKernel:name:
 *
 * The name, as `Module.list_kernels()` has it.
 */

/**
 * CudaGstLaunch:
 *
 * A kernel with its configuration and arguments, checked once and ready to be run again and again.
 *
 * It keeps its arguments' memory until it is closed. Running it after one of them was closed is an error.
 */
typedef struct _CudaGstLaunch CudaGstLaunch;
GType cuda_gst_launch_get_type (void);
#define CUDA_GST_TYPE_LAUNCH (cuda_gst_launch_get_type ())
#define CUDA_GST_LAUNCH(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_LAUNCH, CudaGstLaunch))
#define CUDA_GST_IS_LAUNCH(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_LAUNCH))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstLaunch, g_object_unref)

/**
 * CudaGstLaunch:kernel-name:
 *
 * The name of the kernel.
 */

/**
 * CudaGstLaunchConfig:
 *
 * The shape of a launch. It never changes: the `with_` methods return a changed copy.
 */
typedef struct _CudaGstLaunchConfig CudaGstLaunchConfig;
GType cuda_gst_launch_config_get_type (void);
#define CUDA_GST_TYPE_LAUNCH_CONFIG (cuda_gst_launch_config_get_type ())
CudaGstLaunchConfig *cuda_gst_launch_config_copy (const CudaGstLaunchConfig *self);
void cuda_gst_launch_config_free (CudaGstLaunchConfig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstLaunchConfig, cuda_gst_launch_config_free)

/**
 * CudaGstMapping:
 *
 * Physical memory at an address. Each device has its own access to it.
 */
typedef struct _CudaGstMapping CudaGstMapping;
GType cuda_gst_mapping_get_type (void);
#define CUDA_GST_TYPE_MAPPING (cuda_gst_mapping_get_type ())
#define CUDA_GST_MAPPING(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_MAPPING, CudaGstMapping))
#define CUDA_GST_IS_MAPPING(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_MAPPING))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstMapping, g_object_unref)

/**
 * CudaGstMapping:address:
 *
 * The first address.
 */

/**
 * CudaGstMapping:size:
 *
 * The size in bytes.
 */

/**
 * CudaGstMemOp:
 *
 * A wait for a word of memory, a write of one, or a barrier, for `Stream.batch_mem_op()`. It keeps the memory.
 */
typedef struct _CudaGstMemOp CudaGstMemOp;
GType cuda_gst_mem_op_get_type (void);
#define CUDA_GST_TYPE_MEM_OP (cuda_gst_mem_op_get_type ())
CudaGstMemOp *cuda_gst_mem_op_copy (const CudaGstMemOp *self);
void cuda_gst_mem_op_free (CudaGstMemOp *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstMemOp, cuda_gst_mem_op_free)

/**
 * CUmemPoolProps:
 *
 * What a `MemoryPool` is made from. The values are checked when it is made.
 */
GType cuda_gst_mem_pool_props_get_type (void);
#define CUDA_GST_TYPE_MEM_POOL_PROPS (cuda_gst_mem_pool_props_get_type ())
CUmemPoolProps *cuda_gst_mem_pool_props_copy (const CUmemPoolProps *self);
void cuda_gst_mem_pool_props_free (CUmemPoolProps *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CUmemPoolProps, cuda_gst_mem_pool_props_free)

/**
 * CudaGstMemoryPool:
 *
 * A pool with settings of your own, which can have a limit and be shared with other processes.
 *
 * Its buffers keep it alive.
 */
typedef struct _CudaGstMemoryPool CudaGstMemoryPool;
GType cuda_gst_memory_pool_get_type (void);
#define CUDA_GST_TYPE_MEMORY_POOL (cuda_gst_memory_pool_get_type ())
#define CUDA_GST_MEMORY_POOL(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_MEMORY_POOL, CudaGstMemoryPool))
#define CUDA_GST_IS_MEMORY_POOL(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_MEMORY_POOL))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstMemoryPool, g_object_unref)

/**
 * CudaGstMemoryPool:handle:
 *
 * The raw `CUmemoryPool`.
 */

/**
 * CudaGstMemoryPool:imported:
 *
 * Whether it came from `new_from_fd()`.
 */

/**
 * CudaGstMipmappedArray:
 *
 * An image at several levels of detail. Each is half the size of the one before, rounded down.
 */
typedef struct _CudaGstMipmappedArray CudaGstMipmappedArray;
GType cuda_gst_mipmapped_array_get_type (void);
#define CUDA_GST_TYPE_MIPMAPPED_ARRAY (cuda_gst_mipmapped_array_get_type ())
#define CUDA_GST_MIPMAPPED_ARRAY(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_MIPMAPPED_ARRAY, CudaGstMipmappedArray))
#define CUDA_GST_IS_MIPMAPPED_ARRAY(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_MIPMAPPED_ARRAY))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstMipmappedArray, g_object_unref)

/**
 * CudaGstMipmappedArray:channels:
 *
 * The number of channels in a texel.
 */

/**
 * CudaGstMipmappedArray:flags:
 *
 * Its `ArrayFlags`.
 */

/**
 * CudaGstMipmappedArray:format:
 *
 * The format of the texels. Once it is closed, `MAX`.
 */

/**
 * CudaGstMipmappedArray:handle:
 *
 * The raw `CUmipmappedArray`.
 */

/**
 * CudaGstMipmappedArray:num-levels:
 *
 * The number of levels.
 */

/**
 * CudaGstModule:
 *
 * Code that is loaded into a context. Loading may wait for the work on all of that context's streams.
 */
typedef struct _CudaGstModule CudaGstModule;
GType cuda_gst_module_get_type (void);
#define CUDA_GST_TYPE_MODULE (cuda_gst_module_get_type ())
#define CUDA_GST_MODULE(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_MODULE, CudaGstModule))
#define CUDA_GST_IS_MODULE(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_MODULE))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstModule, g_object_unref)

/**
 * CudaGstModule:handle:
 *
 * The raw `CUmodule`.
 */

/**
 * CudaGstPhysicalMemory:
 *
 * Device memory with no address. `Reservation.map()` gives it one, or several.
 */
typedef struct _CudaGstPhysicalMemory CudaGstPhysicalMemory;
GType cuda_gst_physical_memory_get_type (void);
#define CUDA_GST_TYPE_PHYSICAL_MEMORY (cuda_gst_physical_memory_get_type ())
#define CUDA_GST_PHYSICAL_MEMORY(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_PHYSICAL_MEMORY, CudaGstPhysicalMemory))
#define CUDA_GST_IS_PHYSICAL_MEMORY(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_PHYSICAL_MEMORY))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstPhysicalMemory, g_object_unref)

/**
 * CudaGstPhysicalMemory:handle:
 *
 * The raw `CUmemGenericAllocationHandle`.
 */

/**
 * CudaGstPhysicalMemory:size:
 *
 * The size in bytes.
 */

/**
 * CudaGstProgram:
 *
 * Compiled code and its kernels' signatures. Making one needs NVRTC, but no GPU and no driver.
 */
typedef struct _CudaGstProgram CudaGstProgram;
GType cuda_gst_program_get_type (void);
#define CUDA_GST_TYPE_PROGRAM (cuda_gst_program_get_type ())
#define CUDA_GST_PROGRAM(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_PROGRAM, CudaGstProgram))
#define CUDA_GST_IS_PROGRAM(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_PROGRAM))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstProgram, g_object_unref)

/**
 * CudaGstProgram:log:
 *
 * The compiler's warnings.
 */

/**
 * CudaGstProgram:cached:
 *
 * Whether it came from the cache, with no compiling.
 */

/**
 * CudaGstReservation:
 *
 * A range of device addresses with no memory behind them, until some is mapped there.
 */
typedef struct _CudaGstReservation CudaGstReservation;
GType cuda_gst_reservation_get_type (void);
#define CUDA_GST_TYPE_RESERVATION (cuda_gst_reservation_get_type ())
#define CUDA_GST_RESERVATION(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_RESERVATION, CudaGstReservation))
#define CUDA_GST_IS_RESERVATION(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_RESERVATION))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstReservation, g_object_unref)

/**
 * CudaGstReservation:address:
 *
 * The first address.
 */

/**
 * CudaGstReservation:size:
 *
 * The size in bytes.
 */

/**
 * CudaGstResource:
 *
 * Something that holds on to the GPU, and can be closed before it is collected.
 *
 * Closing or dropping it never waits for the GPU. What queued work still needs is released after that work.
 */
typedef struct _CudaGstResource CudaGstResource;
GType cuda_gst_resource_get_type (void);
#define CUDA_GST_TYPE_RESOURCE (cuda_gst_resource_get_type ())
#define CUDA_GST_RESOURCE(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_RESOURCE, CudaGstResource))
#define CUDA_GST_IS_RESOURCE(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_RESOURCE))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstResource, g_object_unref)

/**
 * CudaGstResource:context:
 *
 * The context that the object belongs to, until it is closed.
 */

/**
 * CudaGstResource:closed:
 *
 * Whether the object has been closed.
 */

/**
 * CudaGstResourceViewDesc:
 *
 * How a `Texture` takes an array: as another format, or only some of its levels or layers.
 */
typedef struct _CudaGstResourceViewDesc CudaGstResourceViewDesc;
GType cuda_gst_resource_view_desc_get_type (void);
#define CUDA_GST_TYPE_RESOURCE_VIEW_DESC (cuda_gst_resource_view_desc_get_type ())
CudaGstResourceViewDesc *cuda_gst_resource_view_desc_copy (const CudaGstResourceViewDesc *self);
void cuda_gst_resource_view_desc_free (CudaGstResourceViewDesc *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstResourceViewDesc, cuda_gst_resource_view_desc_free)

/**
 * CudaGstStream:
 *
 * A queue of GPU work, which runs in order. Work on different streams is ordered only by events.
 */
typedef struct _CudaGstStream CudaGstStream;
GType cuda_gst_stream_get_type (void);
#define CUDA_GST_TYPE_STREAM (cuda_gst_stream_get_type ())
#define CUDA_GST_STREAM(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_STREAM, CudaGstStream))
#define CUDA_GST_IS_STREAM(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_STREAM))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstStream, g_object_unref)

/**
 * CudaGstStream:flags:
 *
 * The stream's `stream_flags`.
 */

/**
 * CudaGstStream:handle:
 *
 * The raw `CUstream`.
 */

/**
 * CudaGstStream:priority:
 *
 * The stream's priority. A lower number is more urgent.
 */

/**
 * CudaGstSurface:
 *
 * An array as a kernel reads and writes it, through a `cudaSurfaceObject_t` parameter. It keeps the array.
 */
typedef struct _CudaGstSurface CudaGstSurface;
GType cuda_gst_surface_get_type (void);
#define CUDA_GST_TYPE_SURFACE (cuda_gst_surface_get_type ())
#define CUDA_GST_SURFACE(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_SURFACE, CudaGstSurface))
#define CUDA_GST_IS_SURFACE(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_SURFACE))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstSurface, g_object_unref)

/**
 * CudaGstSurface:handle:
 *
 * The raw `CUsurfObject`. Nothing keeps the surface for a kernel that gets this within a struct.
 */

/**
 * CudaGstTensor:
 *
 * A typed, strided view of a buffer. A kernel takes it only as a pointer to its element type.
 */
typedef struct _CudaGstTensor CudaGstTensor;
GType cuda_gst_tensor_get_type (void);
#define CUDA_GST_TYPE_TENSOR (cuda_gst_tensor_get_type ())
#define CUDA_GST_TENSOR(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_TENSOR, CudaGstTensor))
#define CUDA_GST_IS_TENSOR(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_TENSOR))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstTensor, g_object_unref)

/**
 * CudaGstTensor:address:
 *
 * The device address of the first element.
 */

/**
 * CudaGstTensor:buffer:
 *
 * The buffer that this is a view of. Closing one of the two leaves the other working.
 */

/**
 * CudaGstTensor:dlpack-device-id:
 *
 * The device's number that it is exported with.
 */

/**
 * CudaGstTensor:dlpack-device-type:
 *
 * The `DLDeviceType` that it is exported with.
 */

/**
 * CudaGstTensor:dtype:
 *
 * The type of the elements.
 */

/**
 * CudaGstTensor:offset:
 *
 * How far into the buffer the first element is, in bytes.
 */

/**
 * CudaGstTensor:size:
 *
 * The size of all the elements together, in bytes.
 */

/**
 * CudaGstTensor:packed:
 *
 * Whether the elements follow one another in row-major order, with no gaps.
 */

/**
 * CudaGstTensor:read-only:
 *
 * Whether writing through this view is refused.
 */

/**
 * CudaGstTexture:
 *
 * An image as a kernel samples it, through a `cudaTextureObject_t` parameter. It keeps the memory.
 */
typedef struct _CudaGstTexture CudaGstTexture;
GType cuda_gst_texture_get_type (void);
#define CUDA_GST_TYPE_TEXTURE (cuda_gst_texture_get_type ())
#define CUDA_GST_TEXTURE(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_TYPE_TEXTURE, CudaGstTexture))
#define CUDA_GST_IS_TEXTURE(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_TYPE_TEXTURE))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstTexture, g_object_unref)

/**
 * CudaGstTexture:handle:
 *
 * The raw `CUtexObject`. Nothing keeps the texture for a kernel that gets this within a struct.
 */

/**
 * CudaGstTexture:resource-type:
 *
 * What kind of memory it samples. Once it is closed, `ARRAY`.
 */

/**
 * CudaGstTextureDesc:
 *
 * How a `Texture` samples. A setting that the GPU would ignore or get wrong is refused when the texture is made.
 */
typedef struct _CudaGstTextureDesc CudaGstTextureDesc;
GType cuda_gst_texture_desc_get_type (void);
#define CUDA_GST_TYPE_TEXTURE_DESC (cuda_gst_texture_desc_get_type ())
CudaGstTextureDesc *cuda_gst_texture_desc_copy (const CudaGstTextureDesc *self);
void cuda_gst_texture_desc_free (CudaGstTextureDesc *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstTextureDesc, cuda_gst_texture_desc_free)

/**
 * cuda_gst_add_nvrtc_search_path:
 * @folder: (type filename):
 *
 * Has NVRTC looked for below `folder` before the usual places. It may be a toolkit, a prefix, or a folder
 * that NVIDIA's wheels are installed in. Python's own search path is added automatically.
 */
void cuda_gst_add_nvrtc_search_path (const gchar *folder);

/**
 * cuda_gst_get_cache_path:
 *
 * The folder where compiled code is cached. It may be deleted at any time.
 *
 * Returns: (transfer full) (type filename):
 */
gchar *cuda_gst_get_cache_path (void);

/**
 * cuda_gst_get_driver_version:
 * @error:
 *
 * The newest CUDA version that the driver supports, as 1000 × major + 10 × minor: 13000 for 13.0.
 */
gint cuda_gst_get_driver_version (GError **error);

/**
 * cuda_gst_get_include_paths:
 * @error:
 *
 * The folders of CUDA's headers, which every compilation searches. There are none if they are not installed.
 *
 * Returns: (transfer full) (array zero-terminated=1):
 */
gchar **cuda_gst_get_include_paths (GError **error);

/**
 * cuda_gst_get_nccl_version:
 * @error:
 *
 * NCCL's version, as 10000 × major + 100 × minor + patch. This loads it.
 */
gint cuda_gst_get_nccl_version (GError **error);

/**
 * cuda_gst_get_nvrtc_path:
 * @error:
 *
 * The NVRTC library that compiles kernels.
 *
 * Returns: (transfer full) (type filename):
 */
gchar *cuda_gst_get_nvrtc_path (GError **error);

/**
 * cuda_gst_get_nvrtc_version:
 * @error:
 *
 * NVRTC's version, as 1000 × major + 10 × minor: 13000 for 13.0.
 */
gint cuda_gst_get_nvrtc_version (GError **error);

/**
 * cuda_gst_get_version:
 *
 * This library's version, such as "0.1.0".
 *
 * Returns: (transfer full):
 */
gchar *cuda_gst_get_version (void);

/**
 * cuda_gst_is_available:
 *
 * Whether there is a driver with a GPU. When there is not, `Device.list()` says why.
 */
gboolean cuda_gst_is_available (void);

/**
 * cuda_gst_array_copy_from:
 * @self:
 * @stream:
 * @source:
 * @error:
 *
 * Copies all of `source` here, in `stream`'s order. The two have the same format and extent, and do not overlap.
 */
gboolean cuda_gst_array_copy_from (CudaGstArray *self, CudaGstStream *stream, CudaGstArray *source, GError **error);

/**
 * cuda_gst_array_copy_from_buffer:
 * @self:
 * @stream:
 * @source:
 * @pitch:
 * @error:
 *
 * Sets the texels from the start of `source`, in `stream`'s order.
 *
 * `pitch` is the step from one row to the next, in bytes, or 0 if they are packed. Slices follow with no gap.
 */
gboolean cuda_gst_array_copy_from_buffer (CudaGstArray *self, CudaGstStream *stream, CudaGstBuffer *source, guint64 pitch, GError **error);

/**
 * cuda_gst_array_copy_from_tensor:
 * @self:
 * @stream:
 * @source:
 * @error:
 *
 * Sets the texels from a tensor of `get_dtype()` and `get_shape()`, with any strides, in `stream`'s order.
 */
gboolean cuda_gst_array_copy_from_tensor (CudaGstArray *self, CudaGstStream *stream, CudaGstTensor *source, GError **error);

/**
 * cuda_gst_array_copy_to_buffer:
 * @self:
 * @stream:
 * @destination:
 * @pitch:
 * @error:
 *
 * The reverse of `copy_from_buffer()`.
 */
gboolean cuda_gst_array_copy_to_buffer (CudaGstArray *self, CudaGstStream *stream, CudaGstBuffer *destination, guint64 pitch, GError **error);

/**
 * cuda_gst_array_copy_to_tensor:
 * @self:
 * @stream:
 * @destination:
 * @error:
 *
 * The reverse of `copy_from_tensor()`.
 */
gboolean cuda_gst_array_copy_to_tensor (CudaGstArray *self, CudaGstStream *stream, CudaGstTensor *destination, GError **error);

/**
 * cuda_gst_array_get_channels:
 * @self:
 *
 * The number of channels in a texel.
 */
guint cuda_gst_array_get_channels (CudaGstArray *self);

/**
 * cuda_gst_array_get_dtype:
 * @self:
 *
 * The element type of a tensor that it can be copied to.
 */
CudaGstDataType cuda_gst_array_get_dtype (CudaGstArray *self);

/**
 * cuda_gst_array_get_extent:
 * @self:
 *
 * The size in texels.
 *
 * Returns: (transfer full) (nullable):
 */
CudaGstExtent *cuda_gst_array_get_extent (CudaGstArray *self);

/**
 * cuda_gst_array_get_flags:
 * @self:
 *
 * Its `ArrayFlags`.
 */
guint cuda_gst_array_get_flags (CudaGstArray *self);

/**
 * cuda_gst_array_get_format:
 * @self:
 *
 * The format of the texels. Once it is closed, `MAX`.
 */
CUarray_format cuda_gst_array_get_format (CudaGstArray *self);

/**
 * cuda_gst_array_get_handle:
 * @self:
 *
 * The raw `CUarray`. A slice has that of the whole.
 */
guint64 cuda_gst_array_get_handle (CudaGstArray *self);

/**
 * cuda_gst_array_get_shape:
 * @self:
 * @length: (out) (optional):
 *
 * The shape of such a tensor: depth, height, width and channels, less any that it lacks or a single channel.
 *
 * For a compressed format it counts blocks, and ends with their bytes.
 *
 * Returns: (transfer full) (array length=length):
 */
guint64 *cuda_gst_array_get_shape (CudaGstArray *self, gsize *length);

/**
 * cuda_gst_array_get_size:
 * @self:
 *
 * The size of all the texels together, packed, in bytes.
 */
guint64 cuda_gst_array_get_size (CudaGstArray *self);

/**
 * cuda_gst_array_is_read_only:
 * @self:
 *
 * Whether writing to it is refused.
 */
gboolean cuda_gst_array_is_read_only (CudaGstArray *self);

/**
 * cuda_gst_array_new:
 * @context:
 * @format:
 * @channels:
 * @extent:
 * @flags:
 * @error:
 *
 * Allocates an image, not cleared, of texels with 1, 2 or 4 `channels`. `flags` are `ArrayFlags`.
 *
 * Mind that the formats `INT8` and `INT16` are unsigned.
 *
 * Returns: (transfer full):
 */
CudaGstArray *cuda_gst_array_new (CudaGstContext *context, CUarray_format format, guint channels, const CudaGstExtent *extent, guint flags, GError **error);

/**
 * cuda_gst_array_new_wrapped:
 * @context:
 * @handle:
 * @release: (nullable) (scope async) (closure user_data):
 * @user_data:
 * @error:
 *
 * Borrows a `CUarray` of `context`, and never destroys it.
 *
 * The handle must stay valid until `release` is called: when its last view is gone and the work on it is done.
 *
 * Returns: (transfer full):
 */
CudaGstArray *cuda_gst_array_new_wrapped (CudaGstContext *context, guint64 handle, CudaGstReleaseFunc release, gpointer user_data, GError **error);

/**
 * cuda_gst_array_read:
 * @self:
 * @stream:
 * @error:
 *
 * Waits for `stream`, and returns the texels, packed.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_array_read (CudaGstArray *self, CudaGstStream *stream, GError **error);

/**
 * cuda_gst_array_read_into: (skip)
 * @self:
 * @stream:
 * @destination:
 * @destination_size:
 * @error:
 *
 * Waits for `stream`, and packs the texels into `destination`, which must be exactly their size.
 */
gboolean cuda_gst_array_read_into (CudaGstArray *self, CudaGstStream *stream, gpointer destination, gsize destination_size, GError **error);

/**
 * cuda_gst_array_slice:
 * @self:
 * @x:
 * @y:
 * @z:
 * @extent:
 * @error:
 *
 * A view, for copies, of the box that starts at the texel `x`, `y`, `z`.
 *
 * A height or a depth of 0 takes one row or slice and leaves that axis out, as for one face of a cube map.
 *
 * Returns: (transfer full):
 */
CudaGstArray *cuda_gst_array_slice (CudaGstArray *self, guint64 x, guint64 y, guint64 z, const CudaGstExtent *extent, GError **error);

/**
 * cuda_gst_array_write:
 * @self:
 * @stream:
 * @bytes:
 * @error:
 *
 * Sets the texels from packed `bytes`, which must be exactly their size, as `Buffer.write()` would.
 */
gboolean cuda_gst_array_write (CudaGstArray *self, CudaGstStream *stream, GBytes *bytes, GError **error);

/**
 * cuda_gst_buffer_copy_2d_from:
 * @self:
 * @stream:
 * @pitch:
 * @source:
 * @source_pitch:
 * @width:
 * @height:
 * @error:
 *
 * Copies `height` rows of `width` bytes from `source`, in `stream`'s order.
 *
 * A pitch is the step from one row to the next, in bytes. Slice a buffer to start further in.
 */
gboolean cuda_gst_buffer_copy_2d_from (CudaGstBuffer *self, CudaGstStream *stream, guint64 pitch, CudaGstBuffer *source, guint64 source_pitch, guint64 width, guint64 height, GError **error);

/**
 * cuda_gst_buffer_copy_3d_from:
 * @self:
 * @stream:
 * @pitch:
 * @slice_pitch:
 * @source:
 * @source_pitch:
 * @source_slice_pitch:
 * @width:
 * @height:
 * @depth:
 * @error:
 *
 * Copies `depth` slices of `height` rows of `width` bytes from `source`, in `stream`'s order.
 *
 * A pitch is the step from one row to the next, and a slice pitch from one slice to the next, both in bytes.
 */
gboolean cuda_gst_buffer_copy_3d_from (CudaGstBuffer *self, CudaGstStream *stream, guint64 pitch, guint64 slice_pitch, CudaGstBuffer *source, guint64 source_pitch, guint64 source_slice_pitch, guint64 width, guint64 height, guint64 depth, GError **error);

/**
 * cuda_gst_buffer_copy_from:
 * @self:
 * @stream:
 * @source:
 * @error:
 *
 * Copies all of `source` here, in `stream`'s order. The two must be the same size, and must not overlap.
 */
gboolean cuda_gst_buffer_copy_from (CudaGstBuffer *self, CudaGstStream *stream, CudaGstBuffer *source, GError **error);

/**
 * cuda_gst_buffer_export_ipc:
 * @self:
 * @error:
 *
 * A descriptor of this buffer, or this slice of one, for `new_from_ipc()`. It must be from `new_shareable()`.
 *
 * From now on collection does not free the memory. Once each importer has closed its buffer and
 * synchronized its context, close this view or the buffer that `new_shareable()` returned.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_buffer_export_ipc (CudaGstBuffer *self, GError **error);

/**
 * cuda_gst_buffer_fill:
 * @self:
 * @stream:
 * @byte:
 * @error:
 *
 * Sets every byte to `byte`, in `stream`'s order.
 */
gboolean cuda_gst_buffer_fill (CudaGstBuffer *self, CudaGstStream *stream, guint8 byte, GError **error);

/**
 * cuda_gst_buffer_fill16:
 * @self:
 * @stream:
 * @value:
 * @error:
 *
 * Sets every 16 bits to `value`, in `stream`'s order. The address and the size must be even.
 */
gboolean cuda_gst_buffer_fill16 (CudaGstBuffer *self, CudaGstStream *stream, guint16 value, GError **error);

/**
 * cuda_gst_buffer_fill32:
 * @self:
 * @stream:
 * @value:
 * @error:
 *
 * Sets every 32 bits to `value`, in `stream`'s order. The address and the size must be multiples of 4.
 */
gboolean cuda_gst_buffer_fill32 (CudaGstBuffer *self, CudaGstStream *stream, guint value, GError **error);

/**
 * cuda_gst_buffer_get_address:
 * @self:
 *
 * The device address of the first byte.
 */
guint64 cuda_gst_buffer_get_address (CudaGstBuffer *self);

/**
 * cuda_gst_buffer_get_host_address:
 * @self:
 *
 * Where the host can read and write the bytes, or 0 if it cannot. It must not while queued work uses them.
 */
guint64 cuda_gst_buffer_get_host_address (CudaGstBuffer *self);

/**
 * cuda_gst_buffer_get_memory_type:
 * @self:
 *
 * Where the bytes are: `DEVICE`, `HOST`, or for managed memory `UNIFIED`. Once it is closed, `DEVICE`.
 */
CUmemorytype cuda_gst_buffer_get_memory_type (CudaGstBuffer *self);

/**
 * cuda_gst_buffer_get_size:
 * @self:
 *
 * The size in bytes.
 */
guint64 cuda_gst_buffer_get_size (CudaGstBuffer *self);

/**
 * cuda_gst_buffer_grow:
 * @self:
 * @size:
 * @error:
 *
 * Makes a buffer from `new_growable()` at least `size` bytes long. Its address and its bytes stay.
 *
 * Queued work is not disturbed, and views that were made earlier keep their size.
 */
gboolean cuda_gst_buffer_grow (CudaGstBuffer *self, guint64 size, GError **error);

/**
 * cuda_gst_buffer_is_read_only:
 * @self:
 *
 * Whether writing through this view is refused.
 */
gboolean cuda_gst_buffer_is_read_only (CudaGstBuffer *self);

/**
 * cuda_gst_buffer_new:
 * @stream:
 * @size:
 * @error:
 *
 * Allocates `size` bytes on the GPU, not cleared, in `stream`'s order.
 *
 * Another stream must be ordered after this call before it uses them, as it must be after a write.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new (CudaGstStream *stream, guint64 size, GError **error);

/**
 * cuda_gst_buffer_new_from_ipc:
 * @context:
 * @bytes:
 * @error:
 *
 * Opens what `export_ipc()` described.
 *
 * The exporter must keep its buffer open until this one is closed, and a `Context.synchronize()` has followed.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_from_ipc (CudaGstContext *context, GBytes *bytes, GError **error);

/**
 * cuda_gst_buffer_new_from_ipc_full:
 * @context:
 * @bytes:
 * @flags:
 * @error:
 *
 * Like `new_from_ipc()`, with `ipcMem_flags`. Without `LAZY_ENABLE_PEER_ACCESS`, another GPU's memory is refused.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_from_ipc_full (CudaGstContext *context, GBytes *bytes, guint flags, GError **error);

/**
 * cuda_gst_buffer_new_growable:
 * @context:
 * @size:
 * @max_size:
 * @error:
 *
 * Allocates `size` bytes, not cleared, that `grow()` can extend to `max_size` without moving them.
 *
 * Only addresses are set aside for the rest, so `max_size` can be generous. Only `context` can use the buffer.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_growable (CudaGstContext *context, guint64 size, guint64 max_size, GError **error);

/**
 * cuda_gst_buffer_new_managed:
 * @context:
 * @size:
 * @error:
 *
 * Allocates `size` bytes of managed memory, not cleared. The host and any context's streams can use it.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_managed (CudaGstContext *context, guint64 size, GError **error);

/**
 * cuda_gst_buffer_new_on_loan: (skip)
 * @stream:
 * @address:
 * @size:
 * @read_only:
 * @release: (nullable) (scope async) (closure user_data):
 * @user_data:
 * @error:
 *
 * Like `new_wrapped()`, for memory that its owner is waiting to have back, such as a decoder's frame.
 *
 * It counts as used on `stream`. `release` is called as soon as the last view and the last work are gone, from a
 * thread of the library's if the program makes no call. So this is for C alone.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_on_loan (CudaGstStream *stream, guint64 address, guint64 size, gboolean read_only, CudaGstReleaseFunc release, gpointer user_data, GError **error);

/**
 * cuda_gst_buffer_new_pinned:
 * @context:
 * @size:
 * @error:
 *
 * Allocates `size` bytes of pinned host memory, not cleared. The host and any context's streams can use it.
 *
 * Copies to and from it run at the speed of the bus, with no staging.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_pinned (CudaGstContext *context, guint64 size, GError **error);

/**
 * cuda_gst_buffer_new_registered:
 * @context:
 * @bytes:
 * @error:
 *
 * Pins `bytes` where they are, and keeps them. The buffer is read-only, since they are.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_registered (CudaGstContext *context, GBytes *bytes, GError **error);

/**
 * cuda_gst_buffer_new_registered_at:
 * @context:
 * @address:
 * @size:
 * @read_only:
 * @release: (nullable) (scope async) (closure user_data):
 * @user_data:
 * @error:
 *
 * Pins `size` bytes of host memory at `address`, which must stay allocated until `release` is called.
 *
 * Unpinning waits for the GPU, so it is left to the next `Context.synchronize()`, `trim()` or registration that
 * finds all streams idle.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_registered_at (CudaGstContext *context, guint64 address, guint64 size, gboolean read_only, CudaGstReleaseFunc release, gpointer user_data, GError **error);

/**
 * cuda_gst_buffer_new_shareable:
 * @context:
 * @size:
 * @error:
 *
 * Allocates `size` bytes, not cleared, that `export_ipc()` can share. The GPU gives up a multiple of 2 MiB.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_shareable (CudaGstContext *context, guint64 size, GError **error);

/**
 * cuda_gst_buffer_new_wrapped:
 * @context:
 * @address:
 * @size:
 * @release: (nullable) (scope async) (closure user_data):
 * @user_data:
 * @error:
 *
 * Borrows `size` bytes of device, pinned or managed memory at `address`, and never frees them.
 *
 * The driver is asked whether they lie in one allocation that `context` can use. They must stay allocated until
 * `release` is called, which is when the last view is gone and the last work on them is done.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_new_wrapped (CudaGstContext *context, guint64 address, guint64 size, CudaGstReleaseFunc release, gpointer user_data, GError **error);

/**
 * cuda_gst_buffer_precede_handle:
 * @self:
 * @handle:
 * @error:
 *
 * Makes later work on another library's `CUstream` wait for the work on this memory, whichever streams have that.
 *
 * 0 and 1 are the legacy default stream. If it is that or an open `Stream`, the memory outlasts its work too.
 */
gboolean cuda_gst_buffer_precede_handle (CudaGstBuffer *self, guint64 handle, GError **error);

/**
 * cuda_gst_buffer_prefetch:
 * @self:
 * @stream:
 * @device: (nullable):
 * @error:
 *
 * Moves managed memory to `device`, or with none to the host, in `stream`'s order. That saves page faults later.
 */
gboolean cuda_gst_buffer_prefetch (CudaGstBuffer *self, CudaGstStream *stream, CudaGstDevice *device, GError **error);

/**
 * cuda_gst_buffer_read:
 * @self:
 * @stream:
 * @offset:
 * @size:
 * @error:
 *
 * Waits for `stream`, and returns `size` bytes from `offset`.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_buffer_read (CudaGstBuffer *self, CudaGstStream *stream, guint64 offset, guint64 size, GError **error);

/**
 * cuda_gst_buffer_read_async:
 * @self:
 * @stream:
 * @offset:
 * @size:
 * @cancellable: (nullable):
 * @callback: (nullable) (scope async) (closure user_data):
 * @user_data:
 *
 * Completes with the `size` bytes from `offset`, as they are at this point in `stream`'s order.
 */
void cuda_gst_buffer_read_async (CudaGstBuffer *self, CudaGstStream *stream, guint64 offset, guint64 size, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/**
 * cuda_gst_buffer_read_finish:
 * @self:
 * @result:
 * @error:
 *
 * The outcome of `read_async()`. If that was cancelled, it is `G_IO_ERROR_CANCELLED`.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_buffer_read_finish (CudaGstBuffer *self, GAsyncResult *result, GError **error);

/**
 * cuda_gst_buffer_read_into: (skip)
 * @self:
 * @stream:
 * @offset:
 * @destination:
 * @destination_size:
 * @error:
 *
 * Waits for `stream`, and fills `destination` with the bytes from `offset`.
 */
gboolean cuda_gst_buffer_read_into (CudaGstBuffer *self, CudaGstStream *stream, guint64 offset, gpointer destination, gsize destination_size, GError **error);

/**
 * cuda_gst_buffer_slice:
 * @self:
 * @offset:
 * @size:
 * @error:
 *
 * A view of `size` bytes from `offset`.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_slice (CudaGstBuffer *self, guint64 offset, guint64 size, GError **error);

/**
 * cuda_gst_buffer_view_read_only:
 * @self:
 * @error:
 *
 * A view that cannot be written to, and that a kernel can take only as a pointer to `const`.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_buffer_view_read_only (CudaGstBuffer *self, GError **error);

/**
 * cuda_gst_buffer_write:
 * @self:
 * @stream:
 * @offset:
 * @bytes:
 * @error:
 *
 * Copies `bytes` to `offset`, in `stream`'s order. Ordinary ones have been read when this returns.
 *
 * It waits for the stream only when queued uploads fill the 64 MiB of staging space. Bytes that lie in a pinned,
 * registered or managed buffer are not staged: that buffer is kept, and read in the stream's order.
 */
gboolean cuda_gst_buffer_write (CudaGstBuffer *self, CudaGstStream *stream, guint64 offset, GBytes *bytes, GError **error);

/**
 * cuda_gst_buffer_write_async:
 * @self:
 * @stream:
 * @offset:
 * @bytes:
 * @cancellable: (nullable):
 * @callback: (nullable) (scope async) (closure user_data):
 * @user_data:
 *
 * Copies `bytes` to `offset`, in `stream`'s order, and completes when they are there. It keeps them until then.
 *
 * Cancelling ends the wait, not the copy.
 */
void cuda_gst_buffer_write_async (CudaGstBuffer *self, CudaGstStream *stream, guint64 offset, GBytes *bytes, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/**
 * cuda_gst_buffer_write_finish:
 * @self:
 * @result:
 * @error:
 *
 * The outcome of `write_async()`. If that was cancelled, it is `G_IO_ERROR_CANCELLED`.
 */
gboolean cuda_gst_buffer_write_finish (CudaGstBuffer *self, GAsyncResult *result, GError **error);

/**
 * cuda_gst_channel_format_desc_get_kind:
 * @self:
 *
 * What the bits mean.
 */
CudaGstChannelFormatKind cuda_gst_channel_format_desc_get_kind (const CudaGstChannelFormatDesc *self);

/**
 * cuda_gst_channel_format_desc_get_w:
 * @self:
 *
 * The bits of the fourth channel.
 */
gint cuda_gst_channel_format_desc_get_w (const CudaGstChannelFormatDesc *self);

/**
 * cuda_gst_channel_format_desc_get_x:
 * @self:
 *
 * The bits of the first channel.
 */
gint cuda_gst_channel_format_desc_get_x (const CudaGstChannelFormatDesc *self);

/**
 * cuda_gst_channel_format_desc_get_y:
 * @self:
 *
 * The bits of the second channel.
 */
gint cuda_gst_channel_format_desc_get_y (const CudaGstChannelFormatDesc *self);

/**
 * cuda_gst_channel_format_desc_get_z:
 * @self:
 *
 * The bits of the third channel.
 */
gint cuda_gst_channel_format_desc_get_z (const CudaGstChannelFormatDesc *self);

/**
 * cuda_gst_channel_format_desc_new:
 * @x:
 * @y:
 * @z:
 * @w:
 * @kind:
 * @error:
 *
 * A channel that the texel lacks has 0 bits. The values are checked when they are used.
 *
 * Returns: (transfer full):
 */
CudaGstChannelFormatDesc *cuda_gst_channel_format_desc_new (gint x, gint y, gint z, gint w, CudaGstChannelFormatKind kind, GError **error);

/**
 * cuda_gst_channel_format_desc_set_kind:
 * @self:
 * @kind:
 * @error:
 *
 * Sets what the bits mean.
 */
gboolean cuda_gst_channel_format_desc_set_kind (CudaGstChannelFormatDesc *self, CudaGstChannelFormatKind kind, GError **error);

/**
 * cuda_gst_channel_format_desc_set_w:
 * @self:
 * @w:
 *
 * Sets the bits of the fourth channel.
 */
void cuda_gst_channel_format_desc_set_w (CudaGstChannelFormatDesc *self, gint w);

/**
 * cuda_gst_channel_format_desc_set_x:
 * @self:
 * @x:
 *
 * Sets the bits of the first channel.
 */
void cuda_gst_channel_format_desc_set_x (CudaGstChannelFormatDesc *self, gint x);

/**
 * cuda_gst_channel_format_desc_set_y:
 * @self:
 * @y:
 *
 * Sets the bits of the second channel.
 */
void cuda_gst_channel_format_desc_set_y (CudaGstChannelFormatDesc *self, gint y);

/**
 * cuda_gst_channel_format_desc_set_z:
 * @self:
 * @z:
 *
 * Sets the bits of the third channel.
 */
void cuda_gst_channel_format_desc_set_z (CudaGstChannelFormatDesc *self, gint z);

/**
 * cuda_gst_channel_format_desc_to_array_format:
 * @self:
 * @error:
 *
 * The driver's name for the format. If CUDA cannot hold it, the error says why.
 */
CUarray_format cuda_gst_channel_format_desc_to_array_format (const CudaGstChannelFormatDesc *self, GError **error);

/**
 * cuda_gst_communicator_all_gather:
 * @self:
 * @stream:
 * @source:
 * @destination:
 * @error:
 *
 * Gives every rank's `destination` all ranks' `source`, stacked on a new first axis or joined along the first.
 */
gboolean cuda_gst_communicator_all_gather (CudaGstCommunicator *self, CudaGstStream *stream, CudaGstTensor *source, CudaGstTensor *destination, GError **error);

/**
 * cuda_gst_communicator_all_reduce:
 * @self:
 * @stream:
 * @source:
 * @destination:
 * @op:
 * @error:
 *
 * Gives every rank's `destination` the reduction of all ranks' `source`. The two may be the same tensor.
 */
gboolean cuda_gst_communicator_all_reduce (CudaGstCommunicator *self, CudaGstStream *stream, CudaGstTensor *source, CudaGstTensor *destination, CudaGstReduceOp op, GError **error);

/**
 * cuda_gst_communicator_begin_group:
 * @self:
 * @error:
 *
 * From now on this communicator's calls, on any thread, are only checked. `end_group()` queues them together.
 */
gboolean cuda_gst_communicator_begin_group (CudaGstCommunicator *self, GError **error);

/**
 * cuda_gst_communicator_broadcast:
 * @self:
 * @stream:
 * @source: (nullable):
 * @destination:
 * @root:
 * @error:
 *
 * Copies the `source` of `root` to every rank's `destination`. The others need no `source`.
 */
gboolean cuda_gst_communicator_broadcast (CudaGstCommunicator *self, CudaGstStream *stream, CudaGstTensor *source, CudaGstTensor *destination, guint root, GError **error);

/**
 * cuda_gst_communicator_check:
 * @self:
 * @error:
 *
 * Fails with the reason if the communicator has failed, for a program that waits in another library.
 */
gboolean cuda_gst_communicator_check (CudaGstCommunicator *self, GError **error);

/**
 * cuda_gst_communicator_create_id:
 * @error:
 *
 * A new id, which one rank makes and the launcher hands to all. It is NCCL's own 128 bytes.
 *
 * The others reach this process to join, so it must be running then. Each id serves one communicator.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_communicator_create_id (GError **error);

/**
 * cuda_gst_communicator_end_group:
 * @self:
 * @error:
 *
 * Queues the group's calls, so that none waits for another. Even if that fails, the group is over.
 */
gboolean cuda_gst_communicator_end_group (CudaGstCommunicator *self, GError **error);

/**
 * cuda_gst_communicator_get_handle:
 * @self:
 *
 * The raw `ncclComm_t`, which is non-blocking, or 0 once it has been aborted.
 */
guint64 cuda_gst_communicator_get_handle (CudaGstCommunicator *self);

/**
 * cuda_gst_communicator_get_rank:
 * @self:
 *
 * This rank's number, from 0.
 */
guint cuda_gst_communicator_get_rank (CudaGstCommunicator *self);

/**
 * cuda_gst_communicator_get_size:
 * @self:
 *
 * The number of ranks.
 */
guint cuda_gst_communicator_get_size (CudaGstCommunicator *self);

/**
 * cuda_gst_communicator_get_timeout_ms:
 * @self:
 *
 * How long a collective may take once its stream has reached it, in milliseconds. 0 is no limit.
 */
guint cuda_gst_communicator_get_timeout_ms (CudaGstCommunicator *self);

/**
 * cuda_gst_communicator_new:
 * @context:
 * @id:
 * @rank:
 * @size:
 * @error:
 *
 * Joins as `rank` of `size`, and waits until all have. `context` is a primary one. The timeout is five minutes.
 *
 * Returns: (transfer full):
 */
CudaGstCommunicator *cuda_gst_communicator_new (CudaGstContext *context, GBytes *id, guint rank, guint size, GError **error);

/**
 * cuda_gst_communicator_new_full:
 * @context:
 * @id:
 * @rank:
 * @size:
 * @timeout_ms:
 * @error:
 *
 * Like `new()`, with a time limit for joining and for each collective. 0 is none.
 *
 * Returns: (transfer full):
 */
CudaGstCommunicator *cuda_gst_communicator_new_full (CudaGstContext *context, GBytes *id, guint rank, guint size, guint timeout_ms, GError **error);

/**
 * cuda_gst_communicator_receive:
 * @self:
 * @stream:
 * @destination:
 * @peer:
 * @error:
 *
 * Receives what `peer` sends.
 */
gboolean cuda_gst_communicator_receive (CudaGstCommunicator *self, CudaGstStream *stream, CudaGstTensor *destination, guint peer, GError **error);

/**
 * cuda_gst_communicator_reduce:
 * @self:
 * @stream:
 * @source:
 * @destination: (nullable):
 * @op:
 * @root:
 * @error:
 *
 * Like `all_reduce()`, but only `root` gets the result. The others need no `destination`.
 */
gboolean cuda_gst_communicator_reduce (CudaGstCommunicator *self, CudaGstStream *stream, CudaGstTensor *source, CudaGstTensor *destination, CudaGstReduceOp op, guint root, GError **error);

/**
 * cuda_gst_communicator_reduce_scatter:
 * @self:
 * @stream:
 * @source:
 * @destination:
 * @op:
 * @error:
 *
 * Reduces all ranks' `source`, and gives each rank its own part. The shapes are as in `all_gather()`, swapped.
 */
gboolean cuda_gst_communicator_reduce_scatter (CudaGstCommunicator *self, CudaGstStream *stream, CudaGstTensor *source, CudaGstTensor *destination, CudaGstReduceOp op, GError **error);

/**
 * cuda_gst_communicator_send:
 * @self:
 * @stream:
 * @source:
 * @peer:
 * @error:
 *
 * Sends to `peer`, which must `receive()` as many bytes. Ranks that do both at once need a group.
 */
gboolean cuda_gst_communicator_send (CudaGstCommunicator *self, CudaGstStream *stream, CudaGstTensor *source, guint peer, GError **error);

/**
 * cuda_gst_communicator_set_timeout_ms:
 * @self:
 * @timeout_ms:
 * @error:
 *
 * Changes the time limit, for queued collectives too.
 */
gboolean cuda_gst_communicator_set_timeout_ms (CudaGstCommunicator *self, guint timeout_ms, GError **error);

/**
 * cuda_gst_context_enable_peer_access:
 * @self:
 * @peer:
 * @error:
 *
 * Lets work in this context use memory of `peer`, from now on. The other direction needs a call of its own.
 *
 * A `MemoryPool` or a `Mapping` has its own `set_access()` instead.
 */
gboolean cuda_gst_context_enable_peer_access (CudaGstContext *self, CudaGstContext *peer, GError **error);

/**
 * cuda_gst_context_get_default:
 * @error:
 *
 * The primary context of device 0.
 *
 * Returns: (transfer full):
 */
CudaGstContext *cuda_gst_context_get_default (GError **error);

/**
 * cuda_gst_context_get_device:
 * @self:
 *
 * The device that the context is on.
 *
 * Returns: (transfer full) (nullable):
 */
CudaGstDevice *cuda_gst_context_get_device (CudaGstContext *self);

/**
 * cuda_gst_context_get_free_memory:
 * @self:
 * @error:
 *
 * How many bytes the device has free. Memory that is kept for reuse counts as used until `trim()`.
 */
guint64 cuda_gst_context_get_free_memory (CudaGstContext *self, GError **error);

/**
 * cuda_gst_context_get_granularity:
 * @self:
 * @kind:
 * @error:
 *
 * The unit of virtual memory's sizes and offsets, in bytes: the least that works, or the one that is fastest.
 */
guint64 cuda_gst_context_get_granularity (CudaGstContext *self, CUmemAllocationGranularity_flags kind, GError **error);

/**
 * cuda_gst_context_get_greatest_stream_priority:
 * @self:
 * @error:
 *
 * The priority of the most urgent streams. It is the lowest number.
 */
gint cuda_gst_context_get_greatest_stream_priority (CudaGstContext *self, GError **error);

/**
 * cuda_gst_context_get_handle:
 * @self:
 *
 * The raw `CUcontext`.
 */
guint64 cuda_gst_context_get_handle (CudaGstContext *self);

/**
 * cuda_gst_context_get_least_stream_priority:
 * @self:
 * @error:
 *
 * The priority of the least urgent streams, which is the default.
 */
gint cuda_gst_context_get_least_stream_priority (CudaGstContext *self, GError **error);

/**
 * cuda_gst_context_get_limit:
 * @self:
 * @limit:
 * @error:
 *
 * The value of one of the context's limits.
 */
guint64 cuda_gst_context_get_limit (CudaGstContext *self, CUlimit limit, GError **error);

/**
 * cuda_gst_context_new_wrapped:
 * @handle:
 * @release: (nullable) (scope async) (closure user_data):
 * @user_data:
 * @error:
 *
 * Borrows a `CUcontext`, and never destroys it.
 *
 * The handle must stay valid until `release` is called: when this object and all that is made in it are closed
 * or dropped, and the library's threads have finished with its asynchronous calls.
 *
 * Returns: (transfer full):
 */
CudaGstContext *cuda_gst_context_new_wrapped (guint64 handle, CudaGstReleaseFunc release, gpointer user_data, GError **error);

/**
 * cuda_gst_context_set_limit:
 * @self:
 * @limit:
 * @value:
 * @error:
 *
 * Changes a limit. The driver may round the value, and may wait for the GPU.
 */
gboolean cuda_gst_context_set_limit (CudaGstContext *self, CUlimit limit, guint64 value, GError **error);

/**
 * cuda_gst_context_synchronize:
 * @self:
 * @error:
 *
 * Waits for all work in the context, other libraries' too.
 */
gboolean cuda_gst_context_synchronize (CudaGstContext *self, GError **error);

/**
 * cuda_gst_context_trim:
 * @self:
 * @error:
 *
 * Gives memory that is kept for reuse back to the driver. What unfinished work needs is left alone, and so is
 * all pinned memory while any stream is at work.
 */
gboolean cuda_gst_context_trim (CudaGstContext *self, GError **error);

/**
 * cuda_gst_device_can_access_peer:
 * @self:
 * @peer:
 * @error:
 *
 * Whether kernels on this device could use memory of `peer`, after `Context.enable_peer_access()`.
 */
gboolean cuda_gst_device_can_access_peer (CudaGstDevice *self, CudaGstDevice *peer, GError **error);

/**
 * cuda_gst_device_get_arch:
 * @self:
 *
 * The architecture to compile for, such as "sm_90".
 *
 * Returns: (transfer full) (nullable):
 */
gchar *cuda_gst_device_get_arch (CudaGstDevice *self);

/**
 * cuda_gst_device_get_attribute:
 * @self:
 * @attribute:
 * @error:
 *
 * Asks the driver for one of the device's attributes.
 */
gint cuda_gst_device_get_attribute (CudaGstDevice *self, CUdevice_attribute attribute, GError **error);

/**
 * cuda_gst_device_get_context:
 * @self:
 * @error:
 *
 * The device's primary context, which PyTorch and other users of CUDA's runtime share.
 *
 * The whole process shares the object too, so closing it does nothing.
 *
 * Returns: (transfer full):
 */
CudaGstContext *cuda_gst_device_get_context (CudaGstDevice *self, GError **error);

/**
 * cuda_gst_device_get_name:
 * @self:
 *
 * The product name, such as "NVIDIA H200".
 *
 * Returns: (transfer full) (nullable):
 */
gchar *cuda_gst_device_get_name (CudaGstDevice *self);

/**
 * cuda_gst_device_get_ordinal:
 * @self:
 *
 * The device's position in `Device.list()`.
 */
gint cuda_gst_device_get_ordinal (CudaGstDevice *self);

/**
 * cuda_gst_device_get_total_memory:
 * @self:
 *
 * The device's memory, in bytes.
 */
guint64 cuda_gst_device_get_total_memory (CudaGstDevice *self);

/**
 * cuda_gst_device_list:
 * @error:
 *
 * Every device. Having none is an error, whose message says why.
 *
 * Returns: (transfer full) (element-type CudaGstDevice):
 */
GList *cuda_gst_device_list (GError **error);

/**
 * cuda_gst_device_list_for_gl:
 * @which:
 * @error:
 *
 * The devices that this thread's OpenGL context runs on. Having none is an error, whose message says why.
 *
 * Returns: (transfer full) (element-type CudaGstDevice):
 */
GList *cuda_gst_device_list_for_gl (CudaGstGLDeviceList which, GError **error);

/**
 * cuda_gst_device_new:
 * @ordinal:
 * @error:
 *
 * The device with this ordinal, counted from 0 among those that `CUDA_VISIBLE_DEVICES` allows.
 *
 * Returns: (transfer full):
 */
CudaGstDevice *cuda_gst_device_new (gint ordinal, GError **error);

/**
 * cuda_gst_event_export_ipc:
 * @self:
 * @error:
 *
 * A descriptor for `new_from_ipc()`. The event must have been made with `INTERPROCESS`.
 *
 * From now on collection does not destroy it. Close it once no other process needs it.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_event_export_ipc (CudaGstEvent *self, GError **error);

/**
 * cuda_gst_event_get_elapsed_ms:
 * @self:
 * @since:
 * @error:
 *
 * The GPU's time from `since` to this event, in milliseconds. Both must be done.
 */
gdouble cuda_gst_event_get_elapsed_ms (CudaGstEvent *self, CudaGstEvent *since, GError **error);

/**
 * cuda_gst_event_get_flags:
 * @self:
 *
 * The `event_flags` that it was made with.
 */
guint cuda_gst_event_get_flags (CudaGstEvent *self);

/**
 * cuda_gst_event_get_handle:
 * @self:
 *
 * The raw `CUevent`.
 */
guint64 cuda_gst_event_get_handle (CudaGstEvent *self);

/**
 * cuda_gst_event_is_done:
 * @self:
 * @error:
 *
 * Whether the work that it stands for has finished.
 */
gboolean cuda_gst_event_is_done (CudaGstEvent *self, GError **error);

/**
 * cuda_gst_event_new:
 * @context:
 * @flags:
 * @error:
 *
 * An event with any combination of `event_flags`. Until it is recorded, it counts as done.
 *
 * Returns: (transfer full):
 */
CudaGstEvent *cuda_gst_event_new (CudaGstContext *context, guint flags, GError **error);

/**
 * cuda_gst_event_new_from_ipc:
 * @context:
 * @bytes:
 * @error:
 *
 * Opens what `export_ipc()` described. Either process can record the event, and either can wait for it.
 *
 * Returns: (transfer full):
 */
CudaGstEvent *cuda_gst_event_new_from_ipc (CudaGstContext *context, GBytes *bytes, GError **error);

/**
 * cuda_gst_event_record:
 * @self:
 * @stream:
 * @error:
 *
 * Makes the event stand for the work that is queued on `stream` now.
 */
gboolean cuda_gst_event_record (CudaGstEvent *self, CudaGstStream *stream, GError **error);

/**
 * cuda_gst_event_synchronize:
 * @self:
 * @error:
 *
 * Waits for the work that it stands for.
 */
gboolean cuda_gst_event_synchronize (CudaGstEvent *self, GError **error);

/**
 * cuda_gst_event_synchronize_async:
 * @self:
 * @cancellable: (nullable):
 * @callback: (nullable) (scope async) (closure user_data):
 * @user_data:
 *
 * Completes when the work that the event stands for now is done, even if it is recorded again meanwhile.
 *
 * That does not hold for an `INTERPROCESS` event, or for a recording through the raw handle.
 */
void cuda_gst_event_synchronize_async (CudaGstEvent *self, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/**
 * cuda_gst_event_synchronize_finish:
 * @self:
 * @result:
 * @error:
 *
 * The outcome of `synchronize_async()`. If that was cancelled, it is `G_IO_ERROR_CANCELLED`.
 */
gboolean cuda_gst_event_synchronize_finish (CudaGstEvent *self, GAsyncResult *result, GError **error);

/**
 * cuda_gst_extent_get_depth:
 * @self:
 *
 * The slices or the layers, or 0. Each face of a cube map is a layer.
 */
guint64 cuda_gst_extent_get_depth (const CudaGstExtent *self);

/**
 * cuda_gst_extent_get_height:
 * @self:
 *
 * The rows, or 0.
 */
guint64 cuda_gst_extent_get_height (const CudaGstExtent *self);

/**
 * cuda_gst_extent_get_width:
 * @self:
 *
 * The texels in a row.
 */
guint64 cuda_gst_extent_get_width (const CudaGstExtent *self);

/**
 * cuda_gst_extent_new:
 * @width:
 * @height:
 * @depth:
 *
 * For a 2D image, `depth` is 0, and for a 1D image so is `height`. For a layered one, `depth` counts the layers.
 *
 * Returns: (transfer full):
 */
CudaGstExtent *cuda_gst_extent_new (guint64 width, guint64 height, guint64 depth);

/**
 * cuda_gst_extent_set_depth:
 * @self:
 * @depth:
 *
 * Sets the slices or the layers.
 */
void cuda_gst_extent_set_depth (CudaGstExtent *self, guint64 depth);

/**
 * cuda_gst_extent_set_height:
 * @self:
 * @height:
 *
 * Sets the rows.
 */
void cuda_gst_extent_set_height (CudaGstExtent *self, guint64 height);

/**
 * cuda_gst_extent_set_width:
 * @self:
 * @width:
 *
 * Sets the texels in a row.
 */
void cuda_gst_extent_set_width (CudaGstExtent *self, guint64 width);

/**
 * cuda_gst_external_memory_get_buffer:
 * @self:
 * @offset:
 * @size:
 * @error:
 *
 * A view of `size` bytes from `offset`.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_external_memory_get_buffer (CudaGstExternalMemory *self, guint64 offset, guint64 size, GError **error);

/**
 * cuda_gst_external_memory_get_handle:
 * @self:
 *
 * The raw `CUexternalMemory`.
 */
guint64 cuda_gst_external_memory_get_handle (CudaGstExternalMemory *self);

/**
 * cuda_gst_external_memory_get_handle_type:
 * @self:
 *
 * The type of handle that it was imported from. Once it is closed, `OPAQUE_FD`.
 */
CUexternalMemoryHandleType cuda_gst_external_memory_get_handle_type (CudaGstExternalMemory *self);

/**
 * cuda_gst_external_memory_get_mipmapped_array:
 * @self:
 * @desc:
 * @error:
 *
 * Maps an image. The exporter's must have optimal tiling; one with linear tiling is a buffer of rows.
 *
 * Returns: (transfer full):
 */
CudaGstMipmappedArray *cuda_gst_external_memory_get_mipmapped_array (CudaGstExternalMemory *self, const CudaGstExternalMemoryMipmappedArrayDesc *desc, GError **error);

/**
 * cuda_gst_external_memory_get_size:
 * @self:
 *
 * The size that was imported, in bytes.
 */
guint64 cuda_gst_external_memory_get_size (CudaGstExternalMemory *self);

/**
 * cuda_gst_external_memory_is_dedicated:
 * @self:
 *
 * Whether it was imported as dedicated.
 */
gboolean cuda_gst_external_memory_is_dedicated (CudaGstExternalMemory *self);

/**
 * cuda_gst_external_memory_new_from_fd:
 * @context:
 * @handle_type:
 * @fd:
 * @size:
 * @dedicated:
 * @error:
 *
 * Imports `size` bytes from a descriptor of the type `OPAQUE_FD` or `DMABUF_FD`. The caller keeps `fd`.
 *
 * `size` is that of the whole allocation, and `dedicated` says whether it was made for one image or buffer.
 *
 * Returns: (transfer full):
 */
CudaGstExternalMemory *cuda_gst_external_memory_new_from_fd (CudaGstContext *context, CUexternalMemoryHandleType handle_type, gint fd, guint64 size, gboolean dedicated, GError **error);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_get_extent:
 * @self:
 *
 * A copy of the first level's size.
 *
 * Returns: (transfer full):
 */
CudaGstExtent *cuda_gst_external_memory_mipmapped_array_desc_get_extent (const CudaGstExternalMemoryMipmappedArrayDesc *self);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_get_flags:
 * @self:
 *
 * The `ArrayFlags`.
 */
guint cuda_gst_external_memory_mipmapped_array_desc_get_flags (const CudaGstExternalMemoryMipmappedArrayDesc *self);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_get_format_desc:
 * @self:
 *
 * A copy of the texels' format.
 *
 * Returns: (transfer full):
 */
CudaGstChannelFormatDesc *cuda_gst_external_memory_mipmapped_array_desc_get_format_desc (const CudaGstExternalMemoryMipmappedArrayDesc *self);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_get_num_levels:
 * @self:
 *
 * The number of levels.
 */
guint cuda_gst_external_memory_mipmapped_array_desc_get_num_levels (const CudaGstExternalMemoryMipmappedArrayDesc *self);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_get_offset:
 * @self:
 *
 * How far into the memory the image starts, in bytes.
 */
guint64 cuda_gst_external_memory_mipmapped_array_desc_get_offset (const CudaGstExternalMemoryMipmappedArrayDesc *self);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_new:
 *
 * One level at offset 0, with no flags. The format and the extent are left to be set.
 *
 * Returns: (transfer full):
 */
CudaGstExternalMemoryMipmappedArrayDesc *cuda_gst_external_memory_mipmapped_array_desc_new (void);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_set_extent:
 * @self:
 * @extent:
 * @error:
 *
 * Sets the first level's size.
 */
gboolean cuda_gst_external_memory_mipmapped_array_desc_set_extent (CudaGstExternalMemoryMipmappedArrayDesc *self, const CudaGstExtent *extent, GError **error);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_set_flags:
 * @self:
 * @flags:
 *
 * Sets the `ArrayFlags`. An image that the exporter can render to needs `COLOR_ATTACHMENT`.
 */
void cuda_gst_external_memory_mipmapped_array_desc_set_flags (CudaGstExternalMemoryMipmappedArrayDesc *self, guint flags);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_set_format_desc:
 * @self:
 * @format_desc:
 * @error:
 *
 * Sets the texels' format.
 */
gboolean cuda_gst_external_memory_mipmapped_array_desc_set_format_desc (CudaGstExternalMemoryMipmappedArrayDesc *self, const CudaGstChannelFormatDesc *format_desc, GError **error);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_set_num_levels:
 * @self:
 * @num_levels:
 *
 * Sets the number of levels, which must be all that the exporter's image has.
 */
void cuda_gst_external_memory_mipmapped_array_desc_set_num_levels (CudaGstExternalMemoryMipmappedArrayDesc *self, guint num_levels);

/**
 * cuda_gst_external_memory_mipmapped_array_desc_set_offset:
 * @self:
 * @offset:
 *
 * Sets how far into the memory the image starts: for Vulkan, the offset that it was bound at.
 */
void cuda_gst_external_memory_mipmapped_array_desc_set_offset (CudaGstExternalMemoryMipmappedArrayDesc *self, guint64 offset);

/**
 * cuda_gst_external_semaphore_get_handle:
 * @self:
 *
 * The raw `CUexternalSemaphore`.
 */
guint64 cuda_gst_external_semaphore_get_handle (CudaGstExternalSemaphore *self);

/**
 * cuda_gst_external_semaphore_get_handle_type:
 * @self:
 *
 * The type of handle that it was imported from. Once it is closed, `OPAQUE_FD`.
 */
CUexternalSemaphoreHandleType cuda_gst_external_semaphore_get_handle_type (CudaGstExternalSemaphore *self);

/**
 * cuda_gst_external_semaphore_new_from_fd:
 * @context:
 * @handle_type:
 * @fd:
 * @error:
 *
 * Imports a binary semaphore as `OPAQUE_FD`, or a timeline as `TIMELINE_SEMAPHORE_FD`. The caller keeps `fd`.
 *
 * The driver cannot tell whether that is what the descriptor was exported as.
 *
 * Returns: (transfer full):
 */
CudaGstExternalSemaphore *cuda_gst_external_semaphore_new_from_fd (CudaGstContext *context, CUexternalSemaphoreHandleType handle_type, gint fd, GError **error);

/**
 * cuda_gst_external_semaphore_signal:
 * @self:
 * @stream:
 * @params: (nullable):
 * @error:
 *
 * Signals a binary semaphore, or sets a timeline to the fence value, once the work that `stream` has is done.
 *
 * A binary semaphore needs no `params`. A timeline must only ever rise.
 */
gboolean cuda_gst_external_semaphore_signal (CudaGstExternalSemaphore *self, CudaGstStream *stream, const CudaGstExternalSemaphoreSignalParams *params, GError **error);

/**
 * cuda_gst_external_semaphore_wait:
 * @self:
 * @stream:
 * @params: (nullable):
 * @error:
 *
 * Makes later work on `stream` wait until a binary semaphore is signalled, or a timeline reaches the fence value.
 *
 * The caller does not wait. A binary semaphore needs no `params`, and each of its signals ends one wait.
 */
gboolean cuda_gst_external_semaphore_wait (CudaGstExternalSemaphore *self, CudaGstStream *stream, const CudaGstExternalSemaphoreWaitParams *params, GError **error);

/**
 * cuda_gst_external_semaphore_signal_params_get_fence_value:
 * @self:
 *
 * The value that the timeline is set to.
 */
guint64 cuda_gst_external_semaphore_signal_params_get_fence_value (const CudaGstExternalSemaphoreSignalParams *self);

/**
 * cuda_gst_external_semaphore_signal_params_get_flags:
 * @self:
 *
 * The flags.
 */
guint cuda_gst_external_semaphore_signal_params_get_flags (const CudaGstExternalSemaphoreSignalParams *self);

/**
 * cuda_gst_external_semaphore_signal_params_get_keyed_mutex_key:
 * @self:
 *
 * The key that a keyed mutex is released with.
 */
guint64 cuda_gst_external_semaphore_signal_params_get_keyed_mutex_key (const CudaGstExternalSemaphoreSignalParams *self);

/**
 * cuda_gst_external_semaphore_signal_params_get_nv_sci_sync_fence:
 * @self:
 *
 * The address of an `NvSciSyncFence`.
 */
guint64 cuda_gst_external_semaphore_signal_params_get_nv_sci_sync_fence (const CudaGstExternalSemaphoreSignalParams *self);

/**
 * cuda_gst_external_semaphore_signal_params_get_nv_sci_sync_reserved:
 * @self:
 *
 * The field that shares its place with the fence's address.
 */
guint64 cuda_gst_external_semaphore_signal_params_get_nv_sci_sync_reserved (const CudaGstExternalSemaphoreSignalParams *self);

/**
 * cuda_gst_external_semaphore_signal_params_new:
 *
 * Every field is 0.
 *
 * Returns: (transfer full):
 */
CudaGstExternalSemaphoreSignalParams *cuda_gst_external_semaphore_signal_params_new (void);

/**
 * cuda_gst_external_semaphore_signal_params_set_fence_value:
 * @self:
 * @fence_value:
 *
 * Sets the value that the timeline is set to. From JavaScript, one of 2^53 or more must be a BigInt.
 */
void cuda_gst_external_semaphore_signal_params_set_fence_value (CudaGstExternalSemaphoreSignalParams *self, guint64 fence_value);

/**
 * cuda_gst_external_semaphore_signal_params_set_flags:
 * @self:
 * @flags:
 *
 * Sets the flags. CUDA has some only for NvSciSync, and the driver refuses them on any other semaphore.
 */
void cuda_gst_external_semaphore_signal_params_set_flags (CudaGstExternalSemaphoreSignalParams *self, guint flags);

/**
 * cuda_gst_external_semaphore_signal_params_set_keyed_mutex_key:
 * @self:
 * @keyed_mutex_key:
 *
 * Sets the key that a keyed mutex is released with.
 */
void cuda_gst_external_semaphore_signal_params_set_keyed_mutex_key (CudaGstExternalSemaphoreSignalParams *self, guint64 keyed_mutex_key);

/**
 * cuda_gst_external_semaphore_signal_params_set_nv_sci_sync_fence:
 * @self:
 * @nv_sci_sync_fence:
 *
 * Sets the address of an `NvSciSyncFence`. That shares its place with the reserved field.
 */
void cuda_gst_external_semaphore_signal_params_set_nv_sci_sync_fence (CudaGstExternalSemaphoreSignalParams *self, guint64 nv_sci_sync_fence);

/**
 * cuda_gst_external_semaphore_signal_params_set_nv_sci_sync_reserved:
 * @self:
 * @nv_sci_sync_reserved:
 *
 * Sets the reserved field, and with it the fence's address.
 */
void cuda_gst_external_semaphore_signal_params_set_nv_sci_sync_reserved (CudaGstExternalSemaphoreSignalParams *self, guint64 nv_sci_sync_reserved);

/**
 * cuda_gst_external_semaphore_signal_params_to_bytes:
 * @self:
 *
 * The 144 bytes of its `CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS`. JavaScript can read exact values from them.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_external_semaphore_signal_params_to_bytes (const CudaGstExternalSemaphoreSignalParams *self);

/**
 * cuda_gst_external_semaphore_wait_params_get_fence_value:
 * @self:
 *
 * The value that the timeline must reach.
 */
guint64 cuda_gst_external_semaphore_wait_params_get_fence_value (const CudaGstExternalSemaphoreWaitParams *self);

/**
 * cuda_gst_external_semaphore_wait_params_get_flags:
 * @self:
 *
 * The flags.
 */
guint cuda_gst_external_semaphore_wait_params_get_flags (const CudaGstExternalSemaphoreWaitParams *self);

/**
 * cuda_gst_external_semaphore_wait_params_get_keyed_mutex_key:
 * @self:
 *
 * The key that a keyed mutex is taken with.
 */
guint64 cuda_gst_external_semaphore_wait_params_get_keyed_mutex_key (const CudaGstExternalSemaphoreWaitParams *self);

/**
 * cuda_gst_external_semaphore_wait_params_get_keyed_mutex_timeout_ms:
 * @self:
 *
 * How long to wait for a keyed mutex, in milliseconds.
 */
guint cuda_gst_external_semaphore_wait_params_get_keyed_mutex_timeout_ms (const CudaGstExternalSemaphoreWaitParams *self);

/**
 * cuda_gst_external_semaphore_wait_params_get_nv_sci_sync_fence:
 * @self:
 *
 * The address of an `NvSciSyncFence`.
 */
guint64 cuda_gst_external_semaphore_wait_params_get_nv_sci_sync_fence (const CudaGstExternalSemaphoreWaitParams *self);

/**
 * cuda_gst_external_semaphore_wait_params_get_nv_sci_sync_reserved:
 * @self:
 *
 * The field that shares its place with the fence's address.
 */
guint64 cuda_gst_external_semaphore_wait_params_get_nv_sci_sync_reserved (const CudaGstExternalSemaphoreWaitParams *self);

/**
 * cuda_gst_external_semaphore_wait_params_new:
 *
 * Every field is 0.
 *
 * Returns: (transfer full):
 */
CudaGstExternalSemaphoreWaitParams *cuda_gst_external_semaphore_wait_params_new (void);

/**
 * cuda_gst_external_semaphore_wait_params_set_fence_value:
 * @self:
 * @fence_value:
 *
 * Sets the value that the timeline must reach. From JavaScript, one of 2^53 or more must be a BigInt.
 */
void cuda_gst_external_semaphore_wait_params_set_fence_value (CudaGstExternalSemaphoreWaitParams *self, guint64 fence_value);

/**
 * cuda_gst_external_semaphore_wait_params_set_flags:
 * @self:
 * @flags:
 *
 * Sets the flags. CUDA has some only for NvSciSync, and the driver refuses them on any other semaphore.
 */
void cuda_gst_external_semaphore_wait_params_set_flags (CudaGstExternalSemaphoreWaitParams *self, guint flags);

/**
 * cuda_gst_external_semaphore_wait_params_set_keyed_mutex_key:
 * @self:
 * @keyed_mutex_key:
 *
 * Sets the key that a keyed mutex is taken with.
 */
void cuda_gst_external_semaphore_wait_params_set_keyed_mutex_key (CudaGstExternalSemaphoreWaitParams *self, guint64 keyed_mutex_key);

/**
 * cuda_gst_external_semaphore_wait_params_set_keyed_mutex_timeout_ms:
 * @self:
 * @keyed_mutex_timeout_ms:
 *
 * Sets how long to wait for a keyed mutex. A wait for any other semaphore has no limit.
 */
void cuda_gst_external_semaphore_wait_params_set_keyed_mutex_timeout_ms (CudaGstExternalSemaphoreWaitParams *self, guint keyed_mutex_timeout_ms);

/**
 * cuda_gst_external_semaphore_wait_params_set_nv_sci_sync_fence:
 * @self:
 * @nv_sci_sync_fence:
 *
 * Sets the address of an `NvSciSyncFence`. That shares its place with the reserved field.
 */
void cuda_gst_external_semaphore_wait_params_set_nv_sci_sync_fence (CudaGstExternalSemaphoreWaitParams *self, guint64 nv_sci_sync_fence);

/**
 * cuda_gst_external_semaphore_wait_params_set_nv_sci_sync_reserved:
 * @self:
 * @nv_sci_sync_reserved:
 *
 * Sets the reserved field, and with it the fence's address.
 */
void cuda_gst_external_semaphore_wait_params_set_nv_sci_sync_reserved (CudaGstExternalSemaphoreWaitParams *self, guint64 nv_sci_sync_reserved);

/**
 * cuda_gst_external_semaphore_wait_params_to_bytes:
 * @self:
 *
 * The 144 bytes of its `CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS`. JavaScript can read exact values from them.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_external_semaphore_wait_params_to_bytes (const CudaGstExternalSemaphoreWaitParams *self);

/**
 * cuda_gst_foreign_tensor_make_read_only:
 * @self:
 *
 * Has writes to it refused, whatever DLPack's flags said.
 */
void cuda_gst_foreign_tensor_make_read_only (CudaGstForeignTensor *self);

/**
 * cuda_gst_foreign_tensor_new:
 * @managed:
 * @error:
 *
 * Takes over the `DLManagedTensorVersioned` at this address.
 *
 * Its deleter is called, on any thread, once nothing needs the memory. That is at once if this fails.
 *
 * Returns: (transfer full):
 */
CudaGstForeignTensor *cuda_gst_foreign_tensor_new (guint64 managed, GError **error);

/**
 * cuda_gst_foreign_tensor_new_legacy:
 * @managed:
 * @error:
 *
 * Like `new()`, for a `DLManagedTensor`.
 *
 * Returns: (transfer full):
 */
CudaGstForeignTensor *cuda_gst_foreign_tensor_new_legacy (guint64 managed, GError **error);

/**
 * cuda_gst_foreign_tensor_set_producer_stream:
 * @self:
 * @handle:
 *
 * Names the `CUstream` that makes the elements, for a producer that has not made our stream wait for it.
 */
void cuda_gst_foreign_tensor_set_producer_stream (CudaGstForeignTensor *self, guint64 handle);

/**
 * cuda_gst_foreign_tensor_to_tensor:
 * @self:
 * @stream:
 * @error:
 *
 * A view of the same memory, for work on `stream` or behind it. The driver is asked whether the memory is there.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_foreign_tensor_to_tensor (const CudaGstForeignTensor *self, CudaGstStream *stream, GError **error);

/**
 * cuda_gst_graph_add_batch_mem_op:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @ops: (array length=n_ops) (nullable):
 * @n_ops:
 * @error:
 *
 * Adds what `Stream.batch_mem_op()` does. More than 255 become a chain of nodes, and the last is returned.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_batch_mem_op (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstMemOp **ops, gsize n_ops, GError **error);

/**
 * cuda_gst_graph_add_child:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @child:
 * @error:
 *
 * Adds a copy of `child`, as it is now, as one node.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_child (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstGraph *child, GError **error);

/**
 * cuda_gst_graph_add_copy:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @destination:
 * @source:
 * @error:
 *
 * Adds a copy of all of `source` to `destination`. They must be the same size, and must not overlap.
 *
 * From host to host it is two nodes, through as much device memory, and the second is returned.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_copy (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstBuffer *destination, CudaGstBuffer *source, GError **error);

/**
 * cuda_gst_graph_add_empty:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @error:
 *
 * Adds a node that does nothing, for others to wait for in place of all those in `after`.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_empty (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, GError **error);

/**
 * cuda_gst_graph_add_event_record:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @event:
 * @error:
 *
 * Adds a recording of `event`, which work outside the graph can wait for once the graph has been launched.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_event_record (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstEvent *event, GError **error);

/**
 * cuda_gst_graph_add_event_wait:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @event:
 * @error:
 *
 * Adds a wait for the work that `event` stands for at each launch.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_event_wait (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstEvent *event, GError **error);

/**
 * cuda_gst_graph_add_fill:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @buffer:
 * @byte:
 * @error:
 *
 * Adds what `Buffer.fill()` does.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_fill (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstBuffer *buffer, guint8 byte, GError **error);

/**
 * cuda_gst_graph_add_fill16:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @buffer:
 * @value:
 * @error:
 *
 * Adds what `Buffer.fill16()` does.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_fill16 (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstBuffer *buffer, guint16 value, GError **error);

/**
 * cuda_gst_graph_add_fill32:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @buffer:
 * @value:
 * @error:
 *
 * Adds what `Buffer.fill32()` does.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_fill32 (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstBuffer *buffer, guint value, GError **error);

/**
 * cuda_gst_graph_add_kernel:
 * @self:
 * @after: (array length=n_after) (nullable):
 * @n_after:
 * @kernel:
 * @config:
 * @args: (array length=n_args):
 * @n_args:
 * @error:
 *
 * Adds a launch, with the checks of `Kernel.launch()`. It runs once the nodes in `after` are done.
 *
 * Returns: (transfer full):
 */
CudaGstGraphNode *cuda_gst_graph_add_kernel (CudaGstGraph *self, CudaGstGraphNode **after, gsize n_after, CudaGstKernel *kernel, const CudaGstLaunchConfig *config, const GValue *args, gsize n_args, GError **error);

/**
 * cuda_gst_graph_get_handle:
 * @self:
 *
 * The raw `CUgraph`, to be read and not changed.
 */
guint64 cuda_gst_graph_get_handle (CudaGstGraph *self);

/**
 * cuda_gst_graph_launch:
 * @self:
 * @stream:
 * @error:
 *
 * Queues all of the graph's work on `stream`. Until a node is added, its launches never overlap, on any streams.
 *
 * The first launch after a node was added takes longer; see `prepare()`.
 */
gboolean cuda_gst_graph_launch (CudaGstGraph *self, CudaGstStream *stream, GError **error);

/**
 * cuda_gst_graph_list_nodes:
 * @self:
 * @error:
 *
 * Its nodes, in the order that they were captured or added. Those within a child are not among them.
 *
 * Returns: (transfer full) (element-type CudaGstGraphNode):
 */
GList *cuda_gst_graph_list_nodes (CudaGstGraph *self, GError **error);

/**
 * cuda_gst_graph_new:
 * @context:
 * @error:
 *
 * A graph with no nodes.
 *
 * Returns: (transfer full):
 */
CudaGstGraph *cuda_gst_graph_new (CudaGstContext *context, GError **error);

/**
 * cuda_gst_graph_prepare:
 * @self:
 * @error:
 *
 * Does now what the first launch would have to: checks the graph, and has the driver make it ready to run.
 */
gboolean cuda_gst_graph_prepare (CudaGstGraph *self, GError **error);

/**
 * cuda_gst_graph_to_dot:
 * @self:
 * @error:
 *
 * The graph in Graphviz's DOT language.
 *
 * Returns: (transfer full):
 */
gchar *cuda_gst_graph_to_dot (CudaGstGraph *self, GError **error);

/**
 * cuda_gst_graph_node_get_handle:
 * @self:
 *
 * The raw `CUgraphNode`, or 0 once the graph is gone.
 */
guint64 cuda_gst_graph_node_get_handle (CudaGstGraphNode *self);

/**
 * cuda_gst_graph_node_get_kernel_name:
 * @self:
 *
 * The name of its kernel, if it is a launch of a `Kernel`.
 *
 * Returns: (transfer full) (nullable):
 */
gchar *cuda_gst_graph_node_get_kernel_name (CudaGstGraphNode *self);

/**
 * cuda_gst_graph_node_get_node_type:
 * @self:
 *
 * What it does. One that has nothing to do, such as a copy of no bytes, is `EMPTY`.
 */
CUgraphNodeType cuda_gst_graph_node_get_node_type (CudaGstGraphNode *self);

/**
 * cuda_gst_graph_node_set_arg:
 * @self:
 * @index:
 * @value:
 * @error:
 *
 * Replaces the kernel's argument at `index`, counted from 0, with the checks of a launch.
 *
 * Launches that are queued already keep the old one, and so does the node if the new one is refused.
 */
gboolean cuda_gst_graph_node_set_arg (CudaGstGraphNode *self, guint index, const GValue *value, GError **error);

/**
 * cuda_gst_graphics_resource_get_array:
 * @self:
 * @layer:
 * @level:
 * @error:
 *
 * A view of one level of the mapped image. `layer` picks a layer or a cube map's face, and is 0 otherwise.
 *
 * Returns: (transfer full):
 */
CudaGstArray *cuda_gst_graphics_resource_get_array (CudaGstGraphicsResource *self, guint layer, guint level, GError **error);

/**
 * cuda_gst_graphics_resource_get_buffer:
 * @self:
 * @error:
 *
 * A view of the mapped buffer.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_graphics_resource_get_buffer (CudaGstGraphicsResource *self, GError **error);

/**
 * cuda_gst_graphics_resource_get_flags:
 * @self:
 *
 * The `graphicsRegisterFlags` that it was made with.
 */
guint cuda_gst_graphics_resource_get_flags (CudaGstGraphicsResource *self);

/**
 * cuda_gst_graphics_resource_get_handle:
 * @self:
 *
 * The raw `CUgraphicsResource`.
 */
guint64 cuda_gst_graphics_resource_get_handle (CudaGstGraphicsResource *self);

/**
 * cuda_gst_graphics_resource_get_mipmapped_array:
 * @self:
 * @error:
 *
 * A view of all the levels and layers of the mapped image, which is no cube map.
 *
 * If it has more than one level, the driver counts all that it could have. Those that OpenGL lacks hold rubbish.
 *
 * Returns: (transfer full):
 */
CudaGstMipmappedArray *cuda_gst_graphics_resource_get_mipmapped_array (CudaGstGraphicsResource *self, GError **error);

/**
 * cuda_gst_graphics_resource_is_mapped:
 * @self:
 *
 * Whether it is between `map()` and `unmap()`.
 */
gboolean cuda_gst_graphics_resource_is_mapped (CudaGstGraphicsResource *self);

/**
 * cuda_gst_graphics_resource_map:
 * @self:
 * @stream:
 * @flags:
 * @error:
 *
 * Takes it from OpenGL. Later work on `stream` follows what OpenGL has been given so far.
 *
 * With `NONE`, the flag that it was registered with holds. With `READ_ONLY`, its views refuse to be written.
 */
gboolean cuda_gst_graphics_resource_map (CudaGstGraphicsResource *self, CudaGstStream *stream, CUgraphicsMapResourceFlags flags, GError **error);

/**
 * cuda_gst_graphics_resource_new_from_gl_buffer:
 * @context:
 * @name:
 * @flags:
 * @error:
 *
 * Registers the buffer `name` of the current OpenGL context, with `graphicsRegisterFlags`.
 *
 * It waits for all of the context's streams. Register it again after giving it new storage.
 *
 * Returns: (transfer full):
 */
CudaGstGraphicsResource *cuda_gst_graphics_resource_new_from_gl_buffer (CudaGstContext *context, guint name, guint flags, GError **error);

/**
 * cuda_gst_graphics_resource_new_from_gl_image:
 * @context:
 * @name:
 * @target:
 * @flags:
 * @error:
 *
 * Like `new_from_gl_buffer()`, for a texture or a renderbuffer. `target` is such as `GL_TEXTURE_2D`.
 *
 * Returns: (transfer full):
 */
CudaGstGraphicsResource *cuda_gst_graphics_resource_new_from_gl_image (CudaGstContext *context, guint name, guint target, guint flags, GError **error);

/**
 * cuda_gst_graphics_resource_unmap:
 * @self:
 * @stream:
 * @error:
 *
 * Gives it back. OpenGL's later work follows that on `stream`, and on every other stream that used a view.
 *
 * From now on, work on those views, or on anything made from them, is refused with `ERROR_NOT_MAPPED`.
 * It waits for no stream, but for any call with a view that another thread is in, such as a `read()`.
 */
gboolean cuda_gst_graphics_resource_unmap (CudaGstGraphicsResource *self, CudaGstStream *stream, GError **error);

/**
 * cuda_gst_kernel_bind:
 * @self:
 * @config:
 * @args: (array length=n_args):
 * @n_args:
 * @error:
 *
 * Checks a launch now, and keeps it to be run later. That saves converting the arguments each time.
 *
 * Returns: (transfer full):
 */
CudaGstLaunch *cuda_gst_kernel_bind (CudaGstKernel *self, const CudaGstLaunchConfig *config, const GValue *args, gsize n_args, GError **error);

/**
 * cuda_gst_kernel_get_attribute:
 * @self:
 * @attribute:
 * @error:
 *
 * Asks the driver for one of the kernel's attributes.
 */
gint cuda_gst_kernel_get_attribute (CudaGstKernel *self, CUfunction_attribute attribute, GError **error);

/**
 * cuda_gst_kernel_get_handle:
 * @self:
 *
 * The raw `CUfunction`.
 */
guint64 cuda_gst_kernel_get_handle (CudaGstKernel *self);

/**
 * cuda_gst_kernel_get_max_active_blocks:
 * @self:
 * @block_size:
 * @shared_memory:
 * @error:
 *
 * How many blocks of this size, with this much dynamic shared memory, fit on one multiprocessor at once.
 */
guint cuda_gst_kernel_get_max_active_blocks (CudaGstKernel *self, guint block_size, guint64 shared_memory, GError **error);

/**
 * cuda_gst_kernel_get_max_block_size:
 * @self:
 *
 * The most threads that a block of this kernel can have.
 */
guint cuda_gst_kernel_get_max_block_size (CudaGstKernel *self);

/**
 * cuda_gst_kernel_get_name:
 * @self:
 *
 * The name, as `Module.list_kernels()` has it.
 *
 * Returns: (transfer full) (nullable):
 */
gchar *cuda_gst_kernel_get_name (CudaGstKernel *self);

/**
 * cuda_gst_kernel_get_parameter_names:
 * @self:
 *
 * The name of each parameter, as the source has it.
 *
 * A name is empty where there is none to be sure of: in precompiled code, behind a macro, or among overloads.
 *
 * Returns: (transfer full) (array zero-terminated=1):
 */
gchar **cuda_gst_kernel_get_parameter_names (CudaGstKernel *self);

/**
 * cuda_gst_kernel_get_signature:
 * @self:
 *
 * The type of each parameter, such as "const float*". One that is not known reads "<4 bytes>".
 *
 * Returns: (transfer full) (array zero-terminated=1):
 */
gchar **cuda_gst_kernel_get_signature (CudaGstKernel *self);

/**
 * cuda_gst_kernel_launch:
 * @self:
 * @stream:
 * @config:
 * @args: (array length=n_args):
 * @n_args:
 * @error:
 *
 * Queues the kernel on `stream`.
 *
 * Each argument is converted to the type that the kernel declares. If one cannot be, nothing is launched.
 */
gboolean cuda_gst_kernel_launch (CudaGstKernel *self, CudaGstStream *stream, const CudaGstLaunchConfig *config, const GValue *args, gsize n_args, GError **error);

/**
 * cuda_gst_kernel_set_attribute:
 * @self:
 * @attribute:
 * @value:
 * @error:
 *
 * Changes an attribute, for every object that stands for this kernel.
 */
gboolean cuda_gst_kernel_set_attribute (CudaGstKernel *self, CUfunction_attribute attribute, gint value, GError **error);

/**
 * cuda_gst_kernel_set_signature:
 * @self:
 * @types: (array zero-terminated=1):
 * @error:
 *
 * Declares the parameter types of precompiled code, one for each parameter, such as "const float*".
 *
 * Their number and sizes are checked, and a type that the code does state cannot be contradicted.
 * A name that is not built in is taken for a struct; declare an enum by its integer type.
 */
gboolean cuda_gst_kernel_set_signature (CudaGstKernel *self, const gchar *const *types, GError **error);

/**
 * cuda_gst_kernel_suggest_block_size:
 * @self:
 * @shared_memory:
 * @error:
 *
 * The block size that keeps the most threads at work, with this much dynamic shared memory in each block.
 */
guint cuda_gst_kernel_suggest_block_size (CudaGstKernel *self, guint64 shared_memory, GError **error);

/**
 * cuda_gst_launch_get_config:
 * @self:
 *
 * The configuration that it runs with.
 *
 * Returns: (transfer full) (nullable):
 */
CudaGstLaunchConfig *cuda_gst_launch_get_config (CudaGstLaunch *self);

/**
 * cuda_gst_launch_get_kernel_name:
 * @self:
 *
 * The name of the kernel.
 *
 * Returns: (transfer full) (nullable):
 */
gchar *cuda_gst_launch_get_kernel_name (CudaGstLaunch *self);

/**
 * cuda_gst_launch_run:
 * @self:
 * @stream:
 * @error:
 *
 * Queues the kernel on `stream`.
 */
gboolean cuda_gst_launch_run (CudaGstLaunch *self, CudaGstStream *stream, GError **error);

/**
 * cuda_gst_launch_set_arg:
 * @self:
 * @index:
 * @value:
 * @error:
 *
 * Replaces the argument at `index`, counted from 0, for later runs. If it is refused, the old one stays.
 */
gboolean cuda_gst_launch_set_arg (CudaGstLaunch *self, guint index, const GValue *value, GError **error);

/**
 * cuda_gst_launch_config_for_elements:
 * @count:
 * @error:
 *
 * At least `count` threads along x, so the kernel must check its index. With 0, nothing is launched.
 *
 * A block has 256 threads, or fewer for a kernel that cannot have so many.
 *
 * Returns: (transfer full):
 */
CudaGstLaunchConfig *cuda_gst_launch_config_for_elements (guint64 count, GError **error);

/**
 * cuda_gst_launch_config_get_block:
 * @self:
 * @length: (out) (optional):
 *
 * The number of threads in a block along x, y and z.
 *
 * Returns: (transfer full) (array length=length):
 */
guint *cuda_gst_launch_config_get_block (const CudaGstLaunchConfig *self, gsize *length);

/**
 * cuda_gst_launch_config_get_cluster:
 * @self:
 * @length: (out) (optional):
 *
 * The number of blocks in a cluster along x, y and z, or an empty list if none was set.
 *
 * Returns: (transfer full) (array length=length):
 */
guint *cuda_gst_launch_config_get_cluster (const CudaGstLaunchConfig *self, gsize *length);

/**
 * cuda_gst_launch_config_get_grid:
 * @self:
 * @length: (out) (optional):
 *
 * The number of blocks along x, y and z.
 *
 * Returns: (transfer full) (array length=length):
 */
guint *cuda_gst_launch_config_get_grid (const CudaGstLaunchConfig *self, gsize *length);

/**
 * cuda_gst_launch_config_get_shared_memory:
 * @self:
 *
 * The dynamic shared memory of each block, in bytes.
 */
guint64 cuda_gst_launch_config_get_shared_memory (const CudaGstLaunchConfig *self);

/**
 * cuda_gst_launch_config_is_cooperative:
 * @self:
 *
 * Whether the launch is cooperative.
 */
gboolean cuda_gst_launch_config_is_cooperative (const CudaGstLaunchConfig *self);

/**
 * cuda_gst_launch_config_new:
 * @grid: (array length=n_grid):
 * @n_grid:
 * @block: (array length=n_block):
 * @n_block:
 * @error:
 *
 * A grid of blocks and a block of threads, each of 1 to 3 dimensions.
 *
 * Returns: (transfer full):
 */
CudaGstLaunchConfig *cuda_gst_launch_config_new (const guint *grid, gsize n_grid, const guint *block, gsize n_block, GError **error);

/**
 * cuda_gst_launch_config_with_cluster:
 * @self:
 * @cluster: (array length=n_cluster):
 * @n_cluster:
 * @error:
 *
 * A copy whose blocks form clusters of this shape, which must divide the grid. It needs sm_90 or later.
 *
 * Returns: (transfer full):
 */
CudaGstLaunchConfig *cuda_gst_launch_config_with_cluster (const CudaGstLaunchConfig *self, const guint *cluster, gsize n_cluster, GError **error);

/**
 * cuda_gst_launch_config_with_cooperative:
 * @self:
 * @cooperative:
 *
 * A copy whose blocks all run at once, or need not, so that the kernel can synchronize its grid.
 *
 * Returns: (transfer full):
 */
CudaGstLaunchConfig *cuda_gst_launch_config_with_cooperative (const CudaGstLaunchConfig *self, gboolean cooperative);

/**
 * cuda_gst_launch_config_with_shared_memory:
 * @self:
 * @size:
 * @error:
 *
 * A copy that gives each block `size` bytes of dynamic shared memory. More than 48 KiB needs no further step.
 *
 * Returns: (transfer full):
 */
CudaGstLaunchConfig *cuda_gst_launch_config_with_shared_memory (const CudaGstLaunchConfig *self, guint64 size, GError **error);

/**
 * cuda_gst_mapping_get_access:
 * @self:
 * @device:
 * @error:
 *
 * What `device` may do with the memory.
 */
CUmemAccess_flags cuda_gst_mapping_get_access (CudaGstMapping *self, CudaGstDevice *device, GError **error);

/**
 * cuda_gst_mapping_get_address:
 * @self:
 *
 * The first address.
 */
guint64 cuda_gst_mapping_get_address (CudaGstMapping *self);

/**
 * cuda_gst_mapping_get_buffer:
 * @self:
 * @error:
 *
 * A new view of all the memory, which keeps it mapped.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_mapping_get_buffer (CudaGstMapping *self, GError **error);

/**
 * cuda_gst_mapping_get_size:
 * @self:
 *
 * The size in bytes.
 */
guint64 cuda_gst_mapping_get_size (CudaGstMapping *self);

/**
 * cuda_gst_mapping_set_access:
 * @self:
 * @device:
 * @access:
 * @error:
 *
 * Sets what `device` may do, also through buffers made earlier. Taking access away first waits for its work.
 */
gboolean cuda_gst_mapping_set_access (CudaGstMapping *self, CudaGstDevice *device, CUmemAccess_flags access, GError **error);

/**
 * cuda_gst_mem_op_get_address:
 * @self:
 *
 * The word's device address, or 0 if it has none.
 */
guint64 cuda_gst_mem_op_get_address (const CudaGstMemOp *self);

/**
 * cuda_gst_mem_op_get_alias:
 * @self:
 *
 * The field that is the driver's own. It stays 0, since the driver gets a copy.
 */
guint64 cuda_gst_mem_op_get_alias (const CudaGstMemOp *self);

/**
 * cuda_gst_mem_op_get_flags:
 * @self:
 *
 * The flags that it was made with.
 */
guint cuda_gst_mem_op_get_flags (const CudaGstMemOp *self);

/**
 * cuda_gst_mem_op_get_operation:
 * @self:
 *
 * What it does.
 */
CUstreamBatchMemOpType cuda_gst_mem_op_get_operation (const CudaGstMemOp *self);

/**
 * cuda_gst_mem_op_get_value:
 * @self:
 *
 * The low 32 bits of the value.
 */
guint cuda_gst_mem_op_get_value (const CudaGstMemOp *self);

/**
 * cuda_gst_mem_op_get_value64:
 * @self:
 *
 * The whole value.
 */
guint64 cuda_gst_mem_op_get_value64 (const CudaGstMemOp *self);

/**
 * cuda_gst_mem_op_new_flush_remote_writes:
 * @flags:
 * @error:
 *
 * Makes what other devices have written to the GPU visible to later work. `flags` must be 0.
 *
 * Returns: (transfer full):
 */
CudaGstMemOp *cuda_gst_mem_op_new_flush_remote_writes (guint flags, GError **error);

/**
 * cuda_gst_mem_op_new_memory_barrier:
 * @flags:
 * @error:
 *
 * Orders earlier writes before later ones, as seen by the whole system or by the GPU: `streamMemoryBarrier_flags`.
 *
 * Returns: (transfer full):
 */
CudaGstMemOp *cuda_gst_mem_op_new_memory_barrier (guint flags, GError **error);

/**
 * cuda_gst_mem_op_new_wait_value32:
 * @buffer:
 * @offset:
 * @value:
 * @flags:
 * @error:
 *
 * Holds the stream until the 32 bits at `offset` compare with `value` as the `streamWaitValue_flags` say.
 *
 * `GEQ` goes by the sign of the difference, so a counter may wrap round.
 *
 * Returns: (transfer full):
 */
CudaGstMemOp *cuda_gst_mem_op_new_wait_value32 (CudaGstBuffer *buffer, guint64 offset, guint value, guint flags, GError **error);

/**
 * cuda_gst_mem_op_new_wait_value64:
 * @buffer:
 * @offset:
 * @value:
 * @flags:
 * @error:
 *
 * Like `new_wait_value32()`, for 64 bits.
 *
 * Returns: (transfer full):
 */
CudaGstMemOp *cuda_gst_mem_op_new_wait_value64 (CudaGstBuffer *buffer, guint64 offset, guint64 value, guint flags, GError **error);

/**
 * cuda_gst_mem_op_new_write_value32:
 * @buffer:
 * @offset:
 * @value:
 * @flags:
 * @error:
 *
 * Writes `value` to the 32 bits at `offset`, once the stream's earlier writes can be seen everywhere.
 *
 * `flags` are `streamWriteValue_flags`. Today's drivers keep that order even with `NO_MEMORY_BARRIER`.
 *
 * Returns: (transfer full):
 */
CudaGstMemOp *cuda_gst_mem_op_new_write_value32 (CudaGstBuffer *buffer, guint64 offset, guint value, guint flags, GError **error);

/**
 * cuda_gst_mem_op_new_write_value64:
 * @buffer:
 * @offset:
 * @value:
 * @flags:
 * @error:
 *
 * Like `new_write_value32()`, for 64 bits.
 *
 * Returns: (transfer full):
 */
CudaGstMemOp *cuda_gst_mem_op_new_write_value64 (CudaGstBuffer *buffer, guint64 offset, guint64 value, guint flags, GError **error);

/**
 * cuda_gst_mem_op_to_bytes:
 * @self:
 *
 * The 48 bytes of its `CUstreamBatchMemOpParams`. JavaScript can read an exact value from them, at offset 16.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_mem_op_to_bytes (const CudaGstMemOp *self);

/**
 * cuda_gst_mem_pool_props_get_alloc_type:
 * @self:
 *
 * The kind of allocation.
 */
CUmemAllocationType cuda_gst_mem_pool_props_get_alloc_type (const CUmemPoolProps *self);

/**
 * cuda_gst_mem_pool_props_get_handle_types:
 * @self:
 *
 * The `memAllocationHandleType` flags that the pool can be exported as.
 */
guint cuda_gst_mem_pool_props_get_handle_types (const CUmemPoolProps *self);

/**
 * cuda_gst_mem_pool_props_get_location_id:
 * @self:
 *
 * The ordinal of the device, or the number of the NUMA node, that the memory is in.
 */
gint cuda_gst_mem_pool_props_get_location_id (const CUmemPoolProps *self);

/**
 * cuda_gst_mem_pool_props_get_location_type:
 * @self:
 *
 * What kind of place the memory is in.
 */
CUmemLocationType cuda_gst_mem_pool_props_get_location_type (const CUmemPoolProps *self);

/**
 * cuda_gst_mem_pool_props_get_max_size:
 * @self:
 *
 * The most bytes that the pool's buffers may have together, or 0 for no limit.
 */
guint64 cuda_gst_mem_pool_props_get_max_size (const CUmemPoolProps *self);

/**
 * cuda_gst_mem_pool_props_get_usage:
 * @self:
 *
 * CUDA's `CU_MEM_POOL_CREATE_USAGE` flags.
 */
guint16 cuda_gst_mem_pool_props_get_usage (const CUmemPoolProps *self);

/**
 * cuda_gst_mem_pool_props_get_win32_security_attributes:
 * @self:
 *
 * The address of the security attributes for a Win32 handle.
 */
guint64 cuda_gst_mem_pool_props_get_win32_security_attributes (const CUmemPoolProps *self);

/**
 * cuda_gst_mem_pool_props_new:
 * @device:
 * @error:
 *
 * The properties of a pool of ordinary memory on `device`, with no limit, that cannot be exported.
 *
 * Returns: (transfer full):
 */
CUmemPoolProps *cuda_gst_mem_pool_props_new (CudaGstDevice *device, GError **error);

/**
 * cuda_gst_mem_pool_props_set_alloc_type:
 * @self:
 * @alloc_type:
 * @error:
 *
 * Sets the kind of allocation: `PINNED`, or from CUDA 13 `MANAGED`.
 */
gboolean cuda_gst_mem_pool_props_set_alloc_type (CUmemPoolProps *self, CUmemAllocationType alloc_type, GError **error);

/**
 * cuda_gst_mem_pool_props_set_handle_types:
 * @self:
 * @handle_types:
 *
 * Sets the `memAllocationHandleType` flags. `MemoryPool.export_fd()` needs `POSIX_FILE_DESCRIPTOR`.
 */
void cuda_gst_mem_pool_props_set_handle_types (CUmemPoolProps *self, guint handle_types);

/**
 * cuda_gst_mem_pool_props_set_location_id:
 * @self:
 * @location_id:
 *
 * Sets the ordinal of the device, or the number of the NUMA node.
 */
void cuda_gst_mem_pool_props_set_location_id (CUmemPoolProps *self, gint location_id);

/**
 * cuda_gst_mem_pool_props_set_location_type:
 * @self:
 * @location_type:
 * @error:
 *
 * Sets what kind of place the memory is in.
 */
gboolean cuda_gst_mem_pool_props_set_location_type (CUmemPoolProps *self, CUmemLocationType location_type, GError **error);

/**
 * cuda_gst_mem_pool_props_set_max_size:
 * @self:
 * @max_size:
 *
 * Sets the most bytes that the pool's buffers may have together. 0 is no limit.
 */
void cuda_gst_mem_pool_props_set_max_size (CUmemPoolProps *self, guint64 max_size);

/**
 * cuda_gst_mem_pool_props_set_usage:
 * @self:
 * @usage:
 *
 * Sets the usage flags, which need CUDA 12.8.
 */
void cuda_gst_mem_pool_props_set_usage (CUmemPoolProps *self, guint16 usage);

/**
 * cuda_gst_mem_pool_props_set_win32_security_attributes:
 * @self:
 * @address:
 *
 * Sets the address of the security attributes. It is passed on to the driver, which on Linux has no use for it.
 */
void cuda_gst_mem_pool_props_set_win32_security_attributes (CUmemPoolProps *self, guint64 address);

/**
 * cuda_gst_memory_pool_alloc:
 * @self:
 * @stream:
 * @size:
 * @error:
 *
 * Allocates `size` bytes, not cleared, in `stream`'s order.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_memory_pool_alloc (CudaGstMemoryPool *self, CudaGstStream *stream, guint64 size, GError **error);

/**
 * cuda_gst_memory_pool_export_buffer:
 * @self:
 * @stream:
 * @buffer:
 * @error:
 *
 * Waits for `stream`, and describes one of the pool's buffers, or a slice of one, for `import_buffer()`.
 *
 * `stream` must be ordered after the allocation. From now on collection does not free the memory. Once no
 * other process has it open, close this view or the buffer that `alloc()` returned.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_memory_pool_export_buffer (CudaGstMemoryPool *self, CudaGstStream *stream, CudaGstBuffer *buffer, GError **error);

/**
 * cuda_gst_memory_pool_export_fd:
 * @self:
 * @error:
 *
 * A new file descriptor for `new_from_fd()`, which the caller must close.
 */
gint cuda_gst_memory_pool_export_fd (CudaGstMemoryPool *self, GError **error);

/**
 * cuda_gst_memory_pool_get_access:
 * @self:
 * @device:
 * @error:
 *
 * What `device` may do with the pool's buffers.
 */
CUmemAccess_flags cuda_gst_memory_pool_get_access (CudaGstMemoryPool *self, CudaGstDevice *device, GError **error);

/**
 * cuda_gst_memory_pool_get_attribute:
 * @self:
 * @attribute:
 * @error:
 *
 * An attribute's value. The `REUSE` ones are 0 or 1, and the others are bytes.
 */
guint64 cuda_gst_memory_pool_get_attribute (CudaGstMemoryPool *self, CUmemPool_attribute attribute, GError **error);

/**
 * cuda_gst_memory_pool_get_handle:
 * @self:
 *
 * The raw `CUmemoryPool`.
 */
guint64 cuda_gst_memory_pool_get_handle (CudaGstMemoryPool *self);

/**
 * cuda_gst_memory_pool_import_buffer:
 * @self:
 * @bytes:
 * @error:
 *
 * Opens what `export_buffer()` described, on a pool from `new_from_fd()`.
 *
 * The exporter must keep its buffer open until this one is closed, and a `Context.synchronize()` has followed.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_memory_pool_import_buffer (CudaGstMemoryPool *self, GBytes *bytes, GError **error);

/**
 * cuda_gst_memory_pool_is_imported:
 * @self:
 *
 * Whether it came from `new_from_fd()`.
 */
gboolean cuda_gst_memory_pool_is_imported (CudaGstMemoryPool *self);

/**
 * cuda_gst_memory_pool_new:
 * @context:
 * @props:
 * @error:
 *
 * Makes a pool. A location on a device must be on `context`'s.
 *
 * As in CUDA, it gives freed memory back at each wait, unless its `RELEASE_THRESHOLD` is raised.
 *
 * Returns: (transfer full):
 */
CudaGstMemoryPool *cuda_gst_memory_pool_new (CudaGstContext *context, const CUmemPoolProps *props, GError **error);

/**
 * cuda_gst_memory_pool_new_from_fd:
 * @context:
 * @fd:
 * @error:
 *
 * Imports another process's pool, to import its buffers from. The caller keeps `fd`.
 *
 * Returns: (transfer full):
 */
CudaGstMemoryPool *cuda_gst_memory_pool_new_from_fd (CudaGstContext *context, gint fd, GError **error);

/**
 * cuda_gst_memory_pool_set_access:
 * @self:
 * @device:
 * @access:
 * @error:
 *
 * Sets what `device` may do with all the pool's buffers. Taking access away first waits for the device's work.
 */
gboolean cuda_gst_memory_pool_set_access (CudaGstMemoryPool *self, CudaGstDevice *device, CUmemAccess_flags access, GError **error);

/**
 * cuda_gst_memory_pool_set_attribute:
 * @self:
 * @attribute:
 * @value:
 * @error:
 *
 * Sets an attribute. The `HIGH` marks can only be reset, with 0, and the `CURRENT` sizes cannot be set.
 */
gboolean cuda_gst_memory_pool_set_attribute (CudaGstMemoryPool *self, CUmemPool_attribute attribute, guint64 value, GError **error);

/**
 * cuda_gst_memory_pool_trim:
 * @self:
 * @keep:
 * @error:
 *
 * Gives unused memory back to the driver, until the pool has no more than `keep` bytes or none is left to give.
 */
gboolean cuda_gst_memory_pool_trim (CudaGstMemoryPool *self, guint64 keep, GError **error);

/**
 * cuda_gst_mipmapped_array_get_channels:
 * @self:
 *
 * The number of channels in a texel.
 */
guint cuda_gst_mipmapped_array_get_channels (CudaGstMipmappedArray *self);

/**
 * cuda_gst_mipmapped_array_get_extent:
 * @self:
 *
 * The size of the first level, in texels.
 *
 * Returns: (transfer full) (nullable):
 */
CudaGstExtent *cuda_gst_mipmapped_array_get_extent (CudaGstMipmappedArray *self);

/**
 * cuda_gst_mipmapped_array_get_flags:
 * @self:
 *
 * Its `ArrayFlags`.
 */
guint cuda_gst_mipmapped_array_get_flags (CudaGstMipmappedArray *self);

/**
 * cuda_gst_mipmapped_array_get_format:
 * @self:
 *
 * The format of the texels. Once it is closed, `MAX`.
 */
CUarray_format cuda_gst_mipmapped_array_get_format (CudaGstMipmappedArray *self);

/**
 * cuda_gst_mipmapped_array_get_handle:
 * @self:
 *
 * The raw `CUmipmappedArray`.
 */
guint64 cuda_gst_mipmapped_array_get_handle (CudaGstMipmappedArray *self);

/**
 * cuda_gst_mipmapped_array_get_level:
 * @self:
 * @level:
 * @error:
 *
 * A view of one level, counted from 0, which keeps all of them.
 *
 * Returns: (transfer full):
 */
CudaGstArray *cuda_gst_mipmapped_array_get_level (CudaGstMipmappedArray *self, guint level, GError **error);

/**
 * cuda_gst_mipmapped_array_get_num_levels:
 * @self:
 *
 * The number of levels.
 */
guint cuda_gst_mipmapped_array_get_num_levels (CudaGstMipmappedArray *self);

/**
 * cuda_gst_mipmapped_array_new:
 * @context:
 * @format:
 * @channels:
 * @extent:
 * @flags:
 * @num_levels:
 * @error:
 *
 * Allocates `num_levels` levels, not cleared. The first is as `Array.new()` would make it.
 *
 * Returns: (transfer full):
 */
CudaGstMipmappedArray *cuda_gst_mipmapped_array_new (CudaGstContext *context, CUarray_format format, guint channels, const CudaGstExtent *extent, guint flags, guint num_levels, GError **error);

/**
 * cuda_gst_module_compile_async:
 * @context:
 * @source:
 * @options: (array zero-terminated=1) (nullable):
 * @cancellable: (nullable):
 * @callback: (nullable) (scope async) (closure user_data):
 * @user_data:
 *
 * Compiles and loads CUDA C++, as `new_from_source()` does, on another thread.
 *
 * Loading waits for the work on all of the context's streams, so it is put off until that has been done.
 */
void cuda_gst_module_compile_async (CudaGstContext *context, const gchar *source, const gchar *const *options, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/**
 * cuda_gst_module_compile_finish:
 * @result:
 * @error:
 *
 * The outcome of `compile_async()`. If that was cancelled, it is `G_IO_ERROR_CANCELLED`.
 *
 * Returns: (transfer full):
 */
CudaGstModule *cuda_gst_module_compile_finish (GAsyncResult *result, GError **error);

/**
 * cuda_gst_module_get_global:
 * @self:
 * @name:
 * @error:
 *
 * The memory of a `__device__` or `__constant__` variable.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_module_get_global (CudaGstModule *self, const gchar *name, GError **error);

/**
 * cuda_gst_module_get_handle:
 * @self:
 *
 * The raw `CUmodule`.
 */
guint64 cuda_gst_module_get_handle (CudaGstModule *self);

/**
 * cuda_gst_module_get_kernel:
 * @self:
 * @name:
 * @error:
 *
 * The kernel with this name, such as "scale", "image::blur" or "sum<float, 256>".
 *
 * In a module made from source, a template is compiled and loaded when it is first asked for.
 *
 * Returns: (transfer full):
 */
CudaGstKernel *cuda_gst_module_get_kernel (CudaGstModule *self, const gchar *name, GError **error);

/**
 * cuda_gst_module_list_kernels:
 * @self:
 *
 * The names of the kernels that it was loaded with, sorted.
 *
 * Returns: (transfer full) (array zero-terminated=1):
 */
gchar **cuda_gst_module_list_kernels (CudaGstModule *self);

/**
 * cuda_gst_module_new:
 * @context:
 * @program:
 * @error:
 *
 * Loads a compiled program.
 *
 * Returns: (transfer full):
 */
CudaGstModule *cuda_gst_module_new (CudaGstContext *context, CudaGstProgram *program, GError **error);

/**
 * cuda_gst_module_new_from_bytes:
 * @context:
 * @bytes:
 * @error:
 *
 * Loads PTX, a cubin or a fatbin. Its `extern "C"` kernels have no types until `Kernel.set_signature()`.
 *
 * Returns: (transfer full):
 */
CudaGstModule *cuda_gst_module_new_from_bytes (CudaGstContext *context, GBytes *bytes, GError **error);

/**
 * cuda_gst_module_new_from_file:
 * @context:
 * @path: (type filename):
 * @options: (array zero-terminated=1) (nullable):
 * @error:
 *
 * Loads a file of CUDA C++, PTX, a cubin or a fatbin, told apart by content. `options` are for C++ alone.
 *
 * Returns: (transfer full):
 */
CudaGstModule *cuda_gst_module_new_from_file (CudaGstContext *context, const gchar *path, const gchar *const *options, GError **error);

/**
 * cuda_gst_module_new_from_source:
 * @context:
 * @source:
 * @options: (array zero-terminated=1) (nullable):
 * @error:
 *
 * Compiles CUDA C++ for the context's device, as `Program.compile()` does, and loads it.
 *
 * Returns: (transfer full):
 */
CudaGstModule *cuda_gst_module_new_from_source (CudaGstContext *context, const gchar *source, const gchar *const *options, GError **error);

/**
 * cuda_gst_physical_memory_export_fd:
 * @self:
 * @error:
 *
 * A new file descriptor, which the caller must close. It keeps the memory alive, and so does each import.
 */
gint cuda_gst_physical_memory_export_fd (CudaGstPhysicalMemory *self, GError **error);

/**
 * cuda_gst_physical_memory_get_handle:
 * @self:
 *
 * The raw `CUmemGenericAllocationHandle`.
 */
guint64 cuda_gst_physical_memory_get_handle (CudaGstPhysicalMemory *self);

/**
 * cuda_gst_physical_memory_get_size:
 * @self:
 *
 * The size in bytes.
 */
guint64 cuda_gst_physical_memory_get_size (CudaGstPhysicalMemory *self);

/**
 * cuda_gst_physical_memory_new:
 * @context:
 * @size:
 * @handle_types:
 * @error:
 *
 * Allocates `size` bytes, not cleared, which must be a multiple of `Context.get_granularity()`.
 *
 * `handle_types` are `memAllocationHandleType` flags. `export_fd()` needs `POSIX_FILE_DESCRIPTOR`.
 *
 * Returns: (transfer full):
 */
CudaGstPhysicalMemory *cuda_gst_physical_memory_new (CudaGstContext *context, guint64 size, guint handle_types, GError **error);

/**
 * cuda_gst_physical_memory_new_from_fd:
 * @context:
 * @fd:
 * @size:
 * @error:
 *
 * Imports what `export_fd()` gave. `size` must be the exporter's, or mapping fails. The caller keeps `fd`.
 *
 * Returns: (transfer full):
 */
CudaGstPhysicalMemory *cuda_gst_physical_memory_new_from_fd (CudaGstContext *context, gint fd, guint64 size, GError **error);

/**
 * cuda_gst_program_compile:
 * @source:
 * @arch:
 * @options: (array zero-terminated=1) (nullable):
 * @error:
 *
 * Compiles CUDA C++ of at most 16 MiB, or takes the result from the cache.
 *
 * `arch` is such as "sm_90" for a cubin, or "compute_90" for PTX. `options` are NVRTC's.
 *
 * Returns: (transfer full):
 */
CudaGstProgram *cuda_gst_program_compile (const gchar *source, const gchar *arch, const gchar *const *options, GError **error);

/**
 * cuda_gst_program_compile_file:
 * @path: (type filename):
 * @arch:
 * @options: (array zero-terminated=1) (nullable):
 * @error:
 *
 * Like `compile()`, for a file. It may include others by their path from its own folder.
 *
 * Returns: (transfer full):
 */
CudaGstProgram *cuda_gst_program_compile_file (const gchar *path, const gchar *arch, const gchar *const *options, GError **error);

/**
 * cuda_gst_program_get_image:
 * @self:
 *
 * The cubin or the PTX, which `Module.new_from_bytes()` can load.
 *
 * Returns: (transfer full) (nullable):
 */
GBytes *cuda_gst_program_get_image (CudaGstProgram *self);

/**
 * cuda_gst_program_get_log:
 * @self:
 *
 * The compiler's warnings.
 *
 * Returns: (transfer full) (nullable):
 */
gchar *cuda_gst_program_get_log (CudaGstProgram *self);

/**
 * cuda_gst_program_get_signature:
 * @self:
 * @name:
 * @error:
 *
 * The type of each of a kernel's parameters, such as "const float*". A template is instantiated if need be.
 *
 * Returns: (transfer full) (array zero-terminated=1):
 */
gchar **cuda_gst_program_get_signature (CudaGstProgram *self, const gchar *name, GError **error);

/**
 * cuda_gst_program_instantiate:
 * @self:
 * @names: (array zero-terminated=1):
 * @error:
 *
 * A program that also has these instances of template kernels, such as "scale<float>".
 *
 * Returns: (transfer full):
 */
CudaGstProgram *cuda_gst_program_instantiate (CudaGstProgram *self, const gchar *const *names, GError **error);

/**
 * cuda_gst_program_is_cached:
 * @self:
 *
 * Whether it came from the cache, with no compiling.
 */
gboolean cuda_gst_program_is_cached (CudaGstProgram *self);

/**
 * cuda_gst_program_list_kernels:
 * @self:
 *
 * The kernels' names, sorted. A template is listed only by the instances that the program has.
 *
 * Returns: (transfer full) (array zero-terminated=1):
 */
gchar **cuda_gst_program_list_kernels (CudaGstProgram *self);

/**
 * cuda_gst_reservation_get_address:
 * @self:
 *
 * The first address.
 */
guint64 cuda_gst_reservation_get_address (CudaGstReservation *self);

/**
 * cuda_gst_reservation_get_buffer:
 * @self:
 * @offset:
 * @size:
 * @error:
 *
 * A buffer of `size` bytes from `offset`, which may span several mappings. All of it must be mapped.
 *
 * Returns: (transfer full):
 */
CudaGstBuffer *cuda_gst_reservation_get_buffer (CudaGstReservation *self, guint64 offset, guint64 size, GError **error);

/**
 * cuda_gst_reservation_get_size:
 * @self:
 *
 * The size in bytes.
 */
guint64 cuda_gst_reservation_get_size (CudaGstReservation *self);

/**
 * cuda_gst_reservation_map:
 * @self:
 * @offset:
 * @memory:
 * @access:
 * @error:
 *
 * Maps all of `memory` at `offset`, with `access` for the reservation's device. It may be another GPU's.
 *
 * The result keeps both alive. The memory is unmapped when it, and every buffer made from it, is gone.
 *
 * Returns: (transfer full):
 */
CudaGstMapping *cuda_gst_reservation_map (CudaGstReservation *self, guint64 offset, CudaGstPhysicalMemory *memory, CUmemAccess_flags access, GError **error);

/**
 * cuda_gst_reservation_new:
 * @context:
 * @size:
 * @alignment:
 * @error:
 *
 * Reserves `size` bytes of addresses, a multiple of `Context.get_granularity()`.
 *
 * `alignment` is a power of two, or 0 for the granularity.
 *
 * Returns: (transfer full):
 */
CudaGstReservation *cuda_gst_reservation_new (CudaGstContext *context, guint64 size, guint64 alignment, GError **error);

/**
 * cuda_gst_resource_close:
 * @self:
 *
 * Lets go of what this object holds. Any later use of it is an error, and closing it again does nothing.
 *
 * Objects that were made from it, such as a slice or a kernel, keep their own hold and go on working.
 */
void cuda_gst_resource_close (CudaGstResource *self);

/**
 * cuda_gst_resource_get_context:
 * @self:
 *
 * The context that the object belongs to, until it is closed.
 *
 * Returns: (transfer full) (nullable):
 */
CudaGstContext *cuda_gst_resource_get_context (CudaGstResource *self);

/**
 * cuda_gst_resource_is_closed:
 * @self:
 *
 * Whether the object has been closed.
 */
gboolean cuda_gst_resource_is_closed (CudaGstResource *self);

/**
 * cuda_gst_resource_open: (skip)
 * @self:
 * @context:
 * @release: (nullable) (scope async) (closure user_data):
 * @user_data:
 * @error:
 *
 * Puts a new object of another library's subclass into `context`. `release` is called when it is closed or dropped.
 *
 * The instance and class structures that such a subclass extends are those of `GObject`.
 */
gboolean cuda_gst_resource_open (CudaGstResource *self, CudaGstContext *context, CudaGstReleaseFunc release, gpointer user_data, GError **error);

/**
 * cuda_gst_resource_view_desc_get_format:
 * @self:
 *
 * The format.
 */
CUresourceViewFormat cuda_gst_resource_view_desc_get_format (const CudaGstResourceViewDesc *self);

/**
 * cuda_gst_resource_view_desc_get_layer_range:
 * @self:
 * @length: (out) (optional):
 *
 * The first layer and the last. `G_MAXUINT` stands for the array's last.
 *
 * Returns: (transfer full) (array length=length):
 */
guint *cuda_gst_resource_view_desc_get_layer_range (const CudaGstResourceViewDesc *self, gsize *length);

/**
 * cuda_gst_resource_view_desc_get_level_range:
 * @self:
 * @length: (out) (optional):
 *
 * The first level and the last. `G_MAXUINT` stands for the array's last.
 *
 * Returns: (transfer full) (array length=length):
 */
guint *cuda_gst_resource_view_desc_get_level_range (const CudaGstResourceViewDesc *self, gsize *length);

/**
 * cuda_gst_resource_view_desc_new:
 * @format:
 * @error:
 *
 * A view of all levels and layers. `NONE` keeps the array's format; any other must have texels of the same size.
 *
 * A compressed format takes each texel of the array for a block of 4 × 4.
 *
 * Returns: (transfer full):
 */
CudaGstResourceViewDesc *cuda_gst_resource_view_desc_new (CUresourceViewFormat format, GError **error);

/**
 * cuda_gst_resource_view_desc_set_format:
 * @self:
 * @format:
 * @error:
 *
 * Sets the format.
 */
gboolean cuda_gst_resource_view_desc_set_format (CudaGstResourceViewDesc *self, CUresourceViewFormat format, GError **error);

/**
 * cuda_gst_resource_view_desc_set_layer_range:
 * @self:
 * @first:
 * @last:
 *
 * Keeps to the layers from `first` to `last`, both included. A kernel counts from `first`.
 */
void cuda_gst_resource_view_desc_set_layer_range (CudaGstResourceViewDesc *self, guint first, guint last);

/**
 * cuda_gst_resource_view_desc_set_level_range:
 * @self:
 * @first:
 * @last:
 *
 * Keeps to the levels from `first` to `last`, both included. A kernel counts from `first`.
 */
void cuda_gst_resource_view_desc_set_level_range (CudaGstResourceViewDesc *self, guint first, guint last);

/**
 * cuda_gst_stream_batch_mem_op:
 * @self:
 * @ops: (array length=n_ops) (nullable):
 * @n_ops:
 * @error:
 *
 * Queues any number of memory operations, in order. If one is refused, none is queued.
 *
 * CUDA cannot see the order that they make. While a wait holds the stream, whatever waits for all streams, such
 * as loading a module, waits for that too.
 */
gboolean cuda_gst_stream_batch_mem_op (CudaGstStream *self, CudaGstMemOp **ops, gsize n_ops, GError **error);

/**
 * cuda_gst_stream_begin_capture:
 * @self:
 * @error:
 *
 * From now on, work on the stream goes into a graph, and does not run.
 *
 * Another stream joins by waiting for an event that was recorded here, and this one must wait for it in turn
 * before the end. A call that a graph could not repeat is refused, and the capture goes on.
 */
gboolean cuda_gst_stream_begin_capture (CudaGstStream *self, GError **error);

/**
 * cuda_gst_stream_end_capture:
 * @self:
 * @error:
 *
 * Ends the capture, and returns its graph. If that fails, the streams still work again.
 *
 * Returns: (transfer full):
 */
CudaGstGraph *cuda_gst_stream_end_capture (CudaGstStream *self, GError **error);

/**
 * cuda_gst_stream_get_flags:
 * @self:
 *
 * The stream's `stream_flags`.
 */
guint cuda_gst_stream_get_flags (CudaGstStream *self);

/**
 * cuda_gst_stream_get_handle:
 * @self:
 *
 * The raw `CUstream`.
 */
guint64 cuda_gst_stream_get_handle (CudaGstStream *self);

/**
 * cuda_gst_stream_get_priority:
 * @self:
 *
 * The stream's priority. A lower number is more urgent.
 */
gint cuda_gst_stream_get_priority (CudaGstStream *self);

/**
 * cuda_gst_stream_is_capturing:
 * @self:
 * @error:
 *
 * Whether work on the stream would go into a graph, ours or another library's.
 */
gboolean cuda_gst_stream_is_capturing (CudaGstStream *self, GError **error);

/**
 * cuda_gst_stream_is_done:
 * @self:
 * @error:
 *
 * Whether all the work that is queued on the stream has finished.
 */
gboolean cuda_gst_stream_is_done (CudaGstStream *self, GError **error);

/**
 * cuda_gst_stream_new:
 * @context:
 * @error:
 *
 * A stream of the default priority that does not synchronize with the legacy default stream.
 *
 * Returns: (transfer full):
 */
CudaGstStream *cuda_gst_stream_new (CudaGstContext *context, GError **error);

/**
 * cuda_gst_stream_new_full:
 * @context:
 * @flags:
 * @priority:
 * @error:
 *
 * A stream with the given `stream_flags` and priority. A lower number is more urgent.
 *
 * Returns: (transfer full):
 */
CudaGstStream *cuda_gst_stream_new_full (CudaGstContext *context, guint flags, gint priority, GError **error);

/**
 * cuda_gst_stream_new_wrapped:
 * @context:
 * @handle:
 * @release: (nullable) (scope async) (closure user_data):
 * @user_data:
 * @error:
 *
 * Borrows a `CUstream` of `context`, and never destroys it. 0 and 1 are the legacy default stream.
 *
 * The handle must stay valid until `release` is called: when this object is closed or dropped, the
 * asynchronous calls on it have queued their work, and the tensors that were exported to it are given back.
 *
 * Returns: (transfer full):
 */
CudaGstStream *cuda_gst_stream_new_wrapped (CudaGstContext *context, guint64 handle, CudaGstReleaseFunc release, gpointer user_data, GError **error);

/**
 * cuda_gst_stream_precede_handle:
 * @self:
 * @handle:
 * @error:
 *
 * Makes later work on another library's `CUstream` wait for the work that the stream has now.
 *
 * 0 and 1 are the legacy default stream, and 2 is this thread's own. It cannot be part of a capture.
 */
gboolean cuda_gst_stream_precede_handle (CudaGstStream *self, guint64 handle, GError **error);

/**
 * cuda_gst_stream_signal_semaphores:
 * @self:
 * @semaphores: (array length=n_semaphores) (nullable):
 * @n_semaphores:
 * @params: (array length=n_params) (nullable):
 * @n_params:
 * @error:
 *
 * Does `ExternalSemaphore.signal()` for several in one call. If one is refused, none is queued.
 *
 * `params` has an entry for each, or none if all are binary.
 */
gboolean cuda_gst_stream_signal_semaphores (CudaGstStream *self, CudaGstExternalSemaphore **semaphores, gsize n_semaphores, CudaGstExternalSemaphoreSignalParams **params, gsize n_params, GError **error);

/**
 * cuda_gst_stream_synchronize:
 * @self:
 * @error:
 *
 * Waits for the work that is queued on the stream.
 */
gboolean cuda_gst_stream_synchronize (CudaGstStream *self, GError **error);

/**
 * cuda_gst_stream_synchronize_async:
 * @self:
 * @cancellable: (nullable):
 * @callback: (nullable) (scope async) (closure user_data):
 * @user_data:
 *
 * Completes when the work that is queued on the stream now is done. Later work does not delay it.
 */
void cuda_gst_stream_synchronize_async (CudaGstStream *self, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/**
 * cuda_gst_stream_synchronize_finish:
 * @self:
 * @result:
 * @error:
 *
 * The outcome of `synchronize_async()`. If that was cancelled, it is `G_IO_ERROR_CANCELLED`.
 */
gboolean cuda_gst_stream_synchronize_finish (CudaGstStream *self, GAsyncResult *result, GError **error);

/**
 * cuda_gst_stream_wait_event:
 * @self:
 * @event:
 * @error:
 *
 * Makes later work on the stream wait for `event`, which may be of another context. The caller does not wait.
 *
 * If the event was recorded in a capture, the stream joins that capture.
 */
gboolean cuda_gst_stream_wait_event (CudaGstStream *self, CudaGstEvent *event, GError **error);

/**
 * cuda_gst_stream_wait_for_handle:
 * @self:
 * @handle:
 * @error:
 *
 * Makes later work on the stream wait for the work that another library's `CUstream` has now.
 *
 * 0 and 1 are the legacy default stream, and 2 is this thread's own. During a capture it does nothing.
 */
gboolean cuda_gst_stream_wait_for_handle (CudaGstStream *self, guint64 handle, GError **error);

/**
 * cuda_gst_stream_wait_semaphores:
 * @self:
 * @semaphores: (array length=n_semaphores) (nullable):
 * @n_semaphores:
 * @params: (array length=n_params) (nullable):
 * @n_params:
 * @error:
 *
 * Does `ExternalSemaphore.wait()` for several in one call. If one is refused, none is queued.
 *
 * `params` has an entry for each, or none if all are binary.
 */
gboolean cuda_gst_stream_wait_semaphores (CudaGstStream *self, CudaGstExternalSemaphore **semaphores, gsize n_semaphores, CudaGstExternalSemaphoreWaitParams **params, gsize n_params, GError **error);

/**
 * cuda_gst_surface_get_handle:
 * @self:
 *
 * The raw `CUsurfObject`. Nothing keeps the surface for a kernel that gets this within a struct.
 */
guint64 cuda_gst_surface_get_handle (CudaGstSurface *self);

/**
 * cuda_gst_surface_new:
 * @array:
 * @error:
 *
 * The array must have `SURFACE_LOAD_STORE` among its flags.
 *
 * Returns: (transfer full):
 */
CudaGstSurface *cuda_gst_surface_new (CudaGstArray *array, GError **error);

/**
 * cuda_gst_tensor_copy_from:
 * @self:
 * @stream:
 * @source:
 * @error:
 *
 * Copies the elements of `source`, which has the same type and shape and any strides, in `stream`'s order.
 *
 * The two may overlap.
 */
gboolean cuda_gst_tensor_copy_from (CudaGstTensor *self, CudaGstStream *stream, CudaGstTensor *source, GError **error);

/**
 * cuda_gst_tensor_get_address:
 * @self:
 *
 * The device address of the first element.
 */
guint64 cuda_gst_tensor_get_address (CudaGstTensor *self);

/**
 * cuda_gst_tensor_get_buffer:
 * @self:
 *
 * The buffer that this is a view of. Closing one of the two leaves the other working.
 *
 * Returns: (transfer full) (nullable):
 */
CudaGstBuffer *cuda_gst_tensor_get_buffer (CudaGstTensor *self);

/**
 * cuda_gst_tensor_get_dlpack_device_id:
 * @self:
 *
 * The device's number that it is exported with.
 */
gint cuda_gst_tensor_get_dlpack_device_id (CudaGstTensor *self);

/**
 * cuda_gst_tensor_get_dlpack_device_type:
 * @self:
 *
 * The `DLDeviceType` that it is exported with.
 */
gint cuda_gst_tensor_get_dlpack_device_type (CudaGstTensor *self);

/**
 * cuda_gst_tensor_get_dtype:
 * @self:
 *
 * The type of the elements.
 */
CudaGstDataType cuda_gst_tensor_get_dtype (CudaGstTensor *self);

/**
 * cuda_gst_tensor_get_offset:
 * @self:
 *
 * How far into the buffer the first element is, in bytes.
 */
guint64 cuda_gst_tensor_get_offset (CudaGstTensor *self);

/**
 * cuda_gst_tensor_get_shape:
 * @self:
 * @length: (out) (optional):
 *
 * The length of each dimension.
 *
 * Returns: (transfer full) (array length=length):
 */
guint64 *cuda_gst_tensor_get_shape (CudaGstTensor *self, gsize *length);

/**
 * cuda_gst_tensor_get_size:
 * @self:
 *
 * The size of all the elements together, in bytes.
 */
guint64 cuda_gst_tensor_get_size (CudaGstTensor *self);

/**
 * cuda_gst_tensor_get_strides:
 * @self:
 * @length: (out) (optional):
 *
 * The step along each dimension, in bytes.
 *
 * Returns: (transfer full) (array length=length):
 */
gint64 *cuda_gst_tensor_get_strides (CudaGstTensor *self, gsize *length);

/**
 * cuda_gst_tensor_is_packed:
 * @self:
 *
 * Whether the elements follow one another in row-major order, with no gaps.
 */
gboolean cuda_gst_tensor_is_packed (CudaGstTensor *self);

/**
 * cuda_gst_tensor_is_read_only:
 * @self:
 *
 * Whether writing through this view is refused.
 */
gboolean cuda_gst_tensor_is_read_only (CudaGstTensor *self);

/**
 * cuda_gst_tensor_new:
 * @stream:
 * @dtype:
 * @shape: (array length=n_shape):
 * @n_shape:
 * @error:
 *
 * Allocates a packed tensor, not cleared, in `stream`'s order. An empty shape is one element.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_new (CudaGstStream *stream, CudaGstDataType dtype, const guint64 *shape, gsize n_shape, GError **error);

/**
 * cuda_gst_tensor_new_from_buffer:
 * @buffer:
 * @dtype:
 * @shape: (array length=n_shape):
 * @n_shape:
 * @strides: (array length=n_strides) (nullable):
 * @n_strides:
 * @offset:
 * @error:
 *
 * A view of `buffer`, whose first element is `offset` bytes in. Without `strides` it is packed.
 *
 * Strides are in bytes and may be negative. Every element must lie inside the buffer.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_new_from_buffer (CudaGstBuffer *buffer, CudaGstDataType dtype, const guint64 *shape, gsize n_shape, const gint64 *strides, gsize n_strides, guint64 offset, GError **error);

/**
 * cuda_gst_tensor_new_from_bytes:
 * @stream:
 * @dtype:
 * @shape: (array length=n_shape):
 * @n_shape:
 * @bytes:
 * @error:
 *
 * Allocates a packed tensor and uploads `bytes`, which must be exactly its size, as `Buffer.write()` would.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_new_from_bytes (CudaGstStream *stream, CudaGstDataType dtype, const guint64 *shape, gsize n_shape, GBytes *bytes, GError **error);

/**
 * cuda_gst_tensor_new_from_dlpack:
 * @stream:
 * @managed:
 * @error:
 *
 * Takes over the `DLManagedTensorVersioned` at this address, whose producer has made `stream` wait for it.
 *
 * Its deleter is called, on any thread, once nothing needs the memory. See `ForeignTensor` for other cases.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_new_from_dlpack (CudaGstStream *stream, guint64 managed, GError **error);

/**
 * cuda_gst_tensor_new_pitched:
 * @stream:
 * @dtype:
 * @shape: (array length=n_shape):
 * @n_shape:
 * @axis:
 * @error:
 *
 * Allocates a tensor, not cleared, in `stream`'s order, whose rows are padded to start on aligned addresses.
 *
 * `axis` is the one that counts rows: 0 for an image of shape [height, width, channels], and 1 for a volume of
 * shape [depth, height, width]. Its stride is the pitch, which suits textures and coalesced access.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_new_pitched (CudaGstStream *stream, CudaGstDataType dtype, const guint64 *shape, gsize n_shape, guint axis, GError **error);

/**
 * cuda_gst_tensor_pack:
 * @self:
 * @stream:
 * @error:
 *
 * A new packed tensor on the GPU with these elements, copied in `stream`'s order even if they are packed already.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_pack (CudaGstTensor *self, CudaGstStream *stream, GError **error);

/**
 * cuda_gst_tensor_read:
 * @self:
 * @stream:
 * @error:
 *
 * Waits for `stream`, and returns the elements, packed.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_tensor_read (CudaGstTensor *self, CudaGstStream *stream, GError **error);

/**
 * cuda_gst_tensor_read_async:
 * @self:
 * @stream:
 * @cancellable: (nullable):
 * @callback: (nullable) (scope async) (closure user_data):
 * @user_data:
 *
 * Completes with the elements, packed, as they are at this point in `stream`'s order.
 */
void cuda_gst_tensor_read_async (CudaGstTensor *self, CudaGstStream *stream, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/**
 * cuda_gst_tensor_read_finish:
 * @self:
 * @result:
 * @error:
 *
 * The outcome of `read_async()`. If that was cancelled, it is `G_IO_ERROR_CANCELLED`.
 *
 * Returns: (transfer full):
 */
GBytes *cuda_gst_tensor_read_finish (CudaGstTensor *self, GAsyncResult *result, GError **error);

/**
 * cuda_gst_tensor_read_into: (skip)
 * @self:
 * @stream:
 * @destination:
 * @destination_size:
 * @error:
 *
 * Waits for `stream`, and packs the elements into `destination`, which must be exactly their size.
 */
gboolean cuda_gst_tensor_read_into (CudaGstTensor *self, CudaGstStream *stream, gpointer destination, gsize destination_size, GError **error);

/**
 * cuda_gst_tensor_reshape:
 * @self:
 * @shape: (array length=n_shape):
 * @n_shape:
 * @error:
 *
 * A view of the same elements, in the same order, in another shape. It is refused where that would take a copy.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_reshape (CudaGstTensor *self, const guint64 *shape, gsize n_shape, GError **error);

/**
 * cuda_gst_tensor_select:
 * @self:
 * @axis:
 * @index:
 * @error:
 *
 * A view of one index along `axis`, without that axis.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_select (CudaGstTensor *self, guint axis, guint64 index, GError **error);

/**
 * cuda_gst_tensor_share_with_handle:
 * @self:
 * @handle:
 * @error:
 *
 * Does for a `CUstream` what `to_dlpack()` does, for a library that is given only the address.
 *
 * `handle` must be that of the legacy default stream, or of an open `Stream`.
 */
gboolean cuda_gst_tensor_share_with_handle (CudaGstTensor *self, guint64 handle, GError **error);

/**
 * cuda_gst_tensor_slice:
 * @self:
 * @axis:
 * @start:
 * @stop:
 * @step:
 * @error:
 *
 * A view of the indices from `start` up to but not including `stop` along `axis`, in steps of `step`.
 *
 * Indices do not count from the end. With a negative step, a `stop` of -1 takes the first element too.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_slice (CudaGstTensor *self, guint axis, gint64 start, gint64 stop, gint64 step, GError **error);

/**
 * cuda_gst_tensor_to_dlpack:
 * @self:
 * @stream:
 * @error:
 *
 * The address of a new `DLManagedTensorVersioned`. It keeps the memory until its deleter is called, on any thread.
 *
 * `stream` is the consumer's `CUstream`, which is made to wait for the work on the tensor, and whose own work the
 * memory outlasts. 0 and 1 are the legacy default stream, 2 is this thread's own, and -1 is none. If it is neither
 * the legacy stream nor an open `Stream`, the memory is kept until a wait for every stream.
 */
guint64 cuda_gst_tensor_to_dlpack (CudaGstTensor *self, gint64 stream, GError **error);

/**
 * cuda_gst_tensor_to_dlpack_legacy:
 * @self:
 * @stream:
 * @error:
 *
 * Like `to_dlpack()`, for a `DLManagedTensor`. That cannot be read-only.
 */
guint64 cuda_gst_tensor_to_dlpack_legacy (CudaGstTensor *self, gint64 stream, GError **error);

/**
 * cuda_gst_tensor_transpose:
 * @self:
 * @axes: (array length=n_axes) (nullable):
 * @n_axes:
 * @error:
 *
 * A view whose axis i is this one's `axes[i]`. With no `axes`, they are reversed.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_transpose (CudaGstTensor *self, const guint *axes, gsize n_axes, GError **error);

/**
 * cuda_gst_tensor_view_read_only:
 * @self:
 * @error:
 *
 * A view that cannot be written to, and that a kernel can take only as a pointer to `const`.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_tensor_view_read_only (CudaGstTensor *self, GError **error);

/**
 * cuda_gst_tensor_write:
 * @self:
 * @stream:
 * @bytes:
 * @error:
 *
 * Sets the elements from packed `bytes`, which must be exactly their size, as `Buffer.write()` would.
 */
gboolean cuda_gst_tensor_write (CudaGstTensor *self, CudaGstStream *stream, GBytes *bytes, GError **error);

/**
 * cuda_gst_texture_get_handle:
 * @self:
 *
 * The raw `CUtexObject`. Nothing keeps the texture for a kernel that gets this within a struct.
 */
guint64 cuda_gst_texture_get_handle (CudaGstTexture *self);

/**
 * cuda_gst_texture_get_resource_type:
 * @self:
 *
 * What kind of memory it samples. Once it is closed, `ARRAY`.
 */
CUresourcetype cuda_gst_texture_get_resource_type (CudaGstTexture *self);

/**
 * cuda_gst_texture_new_from_array:
 * @array:
 * @desc: (nullable):
 * @view: (nullable):
 * @error:
 *
 * Samples an array. With a `view`, it takes the texels for another format, or takes only some layers.
 *
 * Returns: (transfer full):
 */
CudaGstTexture *cuda_gst_texture_new_from_array (CudaGstArray *array, const CudaGstTextureDesc *desc, const CudaGstResourceViewDesc *view, GError **error);

/**
 * cuda_gst_texture_new_from_buffer:
 * @buffer:
 * @format:
 * @channels:
 * @desc: (nullable):
 * @error:
 *
 * Takes all of a buffer as a row of texels, for `tex1Dfetch()`. That has no filtering and no address modes.
 *
 * Returns: (transfer full):
 */
CudaGstTexture *cuda_gst_texture_new_from_buffer (CudaGstBuffer *buffer, CUarray_format format, guint channels, const CudaGstTextureDesc *desc, GError **error);

/**
 * cuda_gst_texture_new_from_mipmapped_array:
 * @array:
 * @desc: (nullable):
 * @view: (nullable):
 * @error:
 *
 * Samples the levels of a mipmapped array, which always takes normalized coordinates.
 *
 * Returns: (transfer full):
 */
CudaGstTexture *cuda_gst_texture_new_from_mipmapped_array (CudaGstMipmappedArray *array, const CudaGstTextureDesc *desc, const CudaGstResourceViewDesc *view, GError **error);

/**
 * cuda_gst_texture_new_from_pitched_buffer:
 * @buffer:
 * @format:
 * @channels:
 * @width:
 * @height:
 * @pitch:
 * @desc: (nullable):
 * @error:
 *
 * Samples `height` rows of `width` texels at the start of a buffer. `pitch` is the step between rows, in bytes.
 *
 * Returns: (transfer full):
 */
CudaGstTexture *cuda_gst_texture_new_from_pitched_buffer (CudaGstBuffer *buffer, CUarray_format format, guint channels, guint64 width, guint64 height, guint64 pitch, const CudaGstTextureDesc *desc, GError **error);

/**
 * cuda_gst_texture_new_from_tensor:
 * @tensor:
 * @desc: (nullable):
 * @error:
 *
 * Samples a tensor of shape [height, width] or [height, width, channels], such as `Tensor.new_pitched()` makes.
 *
 * Returns: (transfer full):
 */
CudaGstTexture *cuda_gst_texture_new_from_tensor (CudaGstTensor *tensor, const CudaGstTextureDesc *desc, GError **error);

/**
 * cuda_gst_texture_desc_get_address_mode:
 * @self:
 * @axis:
 * @error:
 *
 * What lies beyond the edge along an axis: 0 for x, 1 for y, 2 for z.
 */
CUaddress_mode cuda_gst_texture_desc_get_address_mode (const CudaGstTextureDesc *self, guint axis, GError **error);

/**
 * cuda_gst_texture_desc_get_border_color:
 * @self:
 * @length: (out) (optional):
 *
 * The red, green, blue and alpha of the `BORDER`.
 *
 * Returns: (transfer full) (array length=length):
 */
gdouble *cuda_gst_texture_desc_get_border_color (const CudaGstTextureDesc *self, gsize *length);

/**
 * cuda_gst_texture_desc_get_filter_mode:
 * @self:
 *
 * How it samples between texels.
 */
CUfilter_mode cuda_gst_texture_desc_get_filter_mode (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_get_max_anisotropy:
 * @self:
 *
 * The greatest ratio of anisotropic filtering.
 */
guint cuda_gst_texture_desc_get_max_anisotropy (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_get_mipmap_filter_mode:
 * @self:
 *
 * How it samples between levels.
 */
CUfilter_mode cuda_gst_texture_desc_get_mipmap_filter_mode (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_get_mipmap_level_bias:
 * @self:
 *
 * What is added to the level that a kernel asks for.
 */
gdouble cuda_gst_texture_desc_get_mipmap_level_bias (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_get_mipmap_level_clamp:
 * @self:
 * @length: (out) (optional):
 *
 * The least and the greatest level that it samples.
 *
 * Returns: (transfer full) (array length=length):
 */
gdouble *cuda_gst_texture_desc_get_mipmap_level_clamp (const CudaGstTextureDesc *self, gsize *length);

/**
 * cuda_gst_texture_desc_get_normalized_coordinates:
 * @self:
 *
 * Whether coordinates run from 0 to 1 across the image.
 */
gboolean cuda_gst_texture_desc_get_normalized_coordinates (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_get_normalized_values:
 * @self:
 *
 * Whether integers are read as fractions.
 */
gboolean cuda_gst_texture_desc_get_normalized_values (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_get_seamless_cubemap:
 * @self:
 *
 * Whether it filters across a cube map's edges.
 */
gboolean cuda_gst_texture_desc_get_seamless_cubemap (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_get_srgb:
 * @self:
 *
 * Whether it converts from sRGB.
 */
gboolean cuda_gst_texture_desc_get_srgb (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_get_trilinear_optimization:
 * @self:
 *
 * Whether the GPU may skip the second level where the first is nearly right.
 */
gboolean cuda_gst_texture_desc_get_trilinear_optimization (const CudaGstTextureDesc *self);

/**
 * cuda_gst_texture_desc_new:
 *
 * Samples the nearest texel at coordinates that count texels, clamps at the edges, and reads values as stored.
 *
 * Returns: (transfer full):
 */
CudaGstTextureDesc *cuda_gst_texture_desc_new (void);

/**
 * cuda_gst_texture_desc_set_address_mode:
 * @self:
 * @mode:
 * @error:
 *
 * Sets what lies beyond every edge. `WRAP` and `MIRROR` need normalized coordinates.
 */
gboolean cuda_gst_texture_desc_set_address_mode (CudaGstTextureDesc *self, CUaddress_mode mode, GError **error);

/**
 * cuda_gst_texture_desc_set_address_modes:
 * @self:
 * @x:
 * @y:
 * @z:
 * @error:
 *
 * Sets what lies beyond the edge along each axis.
 */
gboolean cuda_gst_texture_desc_set_address_modes (CudaGstTextureDesc *self, CUaddress_mode x, CUaddress_mode y, CUaddress_mode z, GError **error);

/**
 * cuda_gst_texture_desc_set_border_color:
 * @self:
 * @red:
 * @green:
 * @blue:
 * @alpha:
 *
 * Sets what a kernel reads in the `BORDER`: integers or floats, as it reads the texels.
 */
void cuda_gst_texture_desc_set_border_color (CudaGstTextureDesc *self, gdouble red, gdouble green, gdouble blue, gdouble alpha);

/**
 * cuda_gst_texture_desc_set_filter_mode:
 * @self:
 * @mode:
 * @error:
 *
 * Sets how it samples between texels. `LINEAR` needs floats or normalized values.
 */
gboolean cuda_gst_texture_desc_set_filter_mode (CudaGstTextureDesc *self, CUfilter_mode mode, GError **error);

/**
 * cuda_gst_texture_desc_set_max_anisotropy:
 * @self:
 * @ratio:
 * @error:
 *
 * Sets the greatest ratio of anisotropic filtering, from 1 for none to 16.
 */
gboolean cuda_gst_texture_desc_set_max_anisotropy (CudaGstTextureDesc *self, guint ratio, GError **error);

/**
 * cuda_gst_texture_desc_set_mipmap_filter_mode:
 * @self:
 * @mode:
 * @error:
 *
 * Sets how it samples between levels. `LINEAR` needs floats or normalized values.
 */
gboolean cuda_gst_texture_desc_set_mipmap_filter_mode (CudaGstTextureDesc *self, CUfilter_mode mode, GError **error);

/**
 * cuda_gst_texture_desc_set_mipmap_level_bias:
 * @self:
 * @bias:
 * @error:
 *
 * Sets what is added to the level that a kernel asks for.
 */
gboolean cuda_gst_texture_desc_set_mipmap_level_bias (CudaGstTextureDesc *self, gdouble bias, GError **error);

/**
 * cuda_gst_texture_desc_set_mipmap_level_clamp:
 * @self:
 * @least:
 * @greatest:
 * @error:
 *
 * Sets the least and the greatest level that it samples. At first it samples all.
 */
gboolean cuda_gst_texture_desc_set_mipmap_level_clamp (CudaGstTextureDesc *self, gdouble least, gdouble greatest, GError **error);

/**
 * cuda_gst_texture_desc_set_normalized_coordinates:
 * @self:
 * @normalized:
 *
 * Sets whether coordinates run from 0 to 1 across the image, or count texels.
 */
void cuda_gst_texture_desc_set_normalized_coordinates (CudaGstTextureDesc *self, gboolean normalized);

/**
 * cuda_gst_texture_desc_set_normalized_values:
 * @self:
 * @normalized:
 *
 * Sets whether 8-bit and 16-bit integers are read as floats from 0 to 1, or if they are signed from -1 to 1.
 */
void cuda_gst_texture_desc_set_normalized_values (CudaGstTextureDesc *self, gboolean normalized);

/**
 * cuda_gst_texture_desc_set_seamless_cubemap:
 * @self:
 * @seamless:
 *
 * Sets whether it filters across a cube map's edges, in place of the address modes.
 */
void cuda_gst_texture_desc_set_seamless_cubemap (CudaGstTextureDesc *self, gboolean seamless);

/**
 * cuda_gst_texture_desc_set_srgb:
 * @self:
 * @srgb:
 *
 * Sets whether unsigned 8-bit colours, read as normalized values, are converted from sRGB to linear light.
 */
void cuda_gst_texture_desc_set_srgb (CudaGstTextureDesc *self, gboolean srgb);

/**
 * cuda_gst_texture_desc_set_trilinear_optimization:
 * @self:
 * @allowed:
 *
 * Sets whether the GPU may skip the second level where the first is nearly right. At first it may.
 */
void cuda_gst_texture_desc_set_trilinear_optimization (CudaGstTextureDesc *self, gboolean allowed);

G_END_DECLS
