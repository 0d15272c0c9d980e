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
