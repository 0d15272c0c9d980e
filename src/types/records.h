/* The handles and structures of GStreamer's CudaGst namespace, laid out as the driver has them.
 * A typelib cannot describe a nested union or structure, so the scanner sees words of the same size. */

#ifdef __GI_SCANNER__
/* GStreamer's typelib has this constant. A compiler that saw it would take it for the toolkit's version. */
#define CUDA_VERSION 10000

typedef gpointer CUarray;
typedef gpointer CUcontext;
typedef gpointer CUevent;
typedef gpointer CUexternalMemory;
typedef gpointer CUexternalSemaphore;
typedef gpointer CUfunction;
typedef gpointer CUgraphicsResource;
typedef gpointer CUmemoryPool;
typedef gpointer CUmipmappedArray;
typedef gpointer CUmodule;
typedef gpointer CUstream;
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

typedef gint CUdevice;
typedef guint64 CUmemGenericAllocationHandle;
typedef guint64 CUtexObject;

#define CU_IPC_HANDLE_SIZE 64
#define CU_TRSF_READ_AS_INTEGER 1

typedef struct { gchar bytes[16]; } CUuuid;
typedef struct { gchar reserved[64]; } CUipcEventHandle;
typedef struct { gchar reserved[64]; } CUipcMemHandle;

typedef struct {
  CUmemLocationType type;
  gint id;
} CUmemLocation;

typedef struct {
  CUmemLocation location;
  CUmemAccess_flags flags;
} CUmemAccessDesc;

typedef struct {
  guchar compressionType, gpuDirectRDMACapable;
  gushort usage;
  guchar reserved[4];
} CUmemAllocationPropAllocFlags;

typedef struct {
  CUmemAllocationType type;
  CUmemAllocationHandleType requestedHandleTypes;
  CUmemLocation location;
  gpointer win32HandleMetaData;
  CUmemAllocationPropAllocFlags allocFlags;
} CUmemAllocationProp;

typedef struct {
  CUmemAllocationType allocType;
  CUmemAllocationHandleType handleTypes;
  CUmemLocation location;
  gpointer win32SecurityAttributes;
  gsize maxSize;
  gushort usage;
  guchar reserved[54];
} CUmemPoolProps;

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

typedef struct {
  gsize Width, Height, Depth;
  CUarray_format Format;
  guint NumChannels, Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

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

typedef struct {
  CUresourceViewFormat format;
  gsize width, height, depth;
  guint firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
  guint reserved[16];
} CUDA_RESOURCE_VIEW_DESC;

typedef struct {
  CUaddress_mode addressMode[3];
  CUfilter_mode filterMode;
  guint flags, maxAnisotropy;
  CUfilter_mode mipmapFilterMode;
  gfloat mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  gfloat borderColor[4];
  gint reserved[12];
} CUDA_TEXTURE_DESC;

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

typedef struct {
  guint64 offset, size;
  guint flags;
  guint reserved[16];
} CUDA_EXTERNAL_MEMORY_BUFFER_DESC;

typedef struct {
  guint64 offset;
  CUDA_ARRAY3D_DESCRIPTOR arrayDesc;
  guint numLevels;
  guint reserved[16];
} CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC;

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
