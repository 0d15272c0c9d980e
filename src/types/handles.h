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
