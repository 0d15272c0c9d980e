/* What GStreamer's CUDA library needs besides. It will not load without those at the end, which do nothing. */

#include <string.h>

#include "stand-in.h"

#define PITCH_ALIGNMENT 512

CUresult cuMemAlloc_v2 (gpointer *address, size_t size);
CUresult cuMemHostAlloc (gpointer *address, size_t size, guint flags);
CUresult cuStreamCreateWithPriority (CUstream *stream, guint flags, int priority);
CUresult cuStreamDestroy_v2 (CUstream stream);
CUresult cuStreamSynchronize (CUstream stream);

/* It knows no code. */
CUresult
cuGetErrorName (CUresult code, const char **name)
{
  *name = NULL;
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString (CUresult code, const char **text) __attribute__ ((alias ("cuGetErrorName")));

CUresult
cuStreamCreate (CUstream *stream, guint flags)
{
  return cuStreamCreateWithPriority (stream, flags, 0);
}

CUresult
cuStreamDestroy (CUstream stream)
{
  return cuStreamDestroy_v2 (stream);
}

CUresult
cuMemAllocHost_v2 (gpointer *address, size_t size)
{
  return cuMemHostAlloc (address, size, 0);
}

CUresult
cuMemAllocPitch_v2 (gpointer *address, size_t *pitch, size_t width, size_t height, guint element_size)
{
  *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  return cuMemAlloc_v2 (address, *pitch * height);
}

CUresult
cuMemcpy2DAsync_v2 (const CUDA_MEMCPY2D *rows, CUstream stream)
{
  ENTER_CONTEXT;
  char *to = rows->dstMemoryType == CU_MEMORYTYPE_HOST ? rows->dstHost : (char *) rows->dstDevice;
  char *from = rows->srcMemoryType == CU_MEMORYTYPE_HOST ? (char *) rows->srcHost : (char *) rows->srcDevice;
  REQUIRE (!(rows->srcXInBytes | rows->srcY | rows->dstXInBytes | rows->dstY));
  CHECK (MIN (rows->srcPitch, rows->dstPitch) >= rows->WidthInBytes, INVALID_VALUE);
  if (block_at (to, 1) && block_at (from, 1))
    return queue_copy (stream, to, from, rows->WidthInBytes, &(Axis) { rows->Height, rows->dstPitch, rows->srcPitch }, 1);

  /* With ordinary host memory, the call waits. */
  stream_wait (stream_push (stream_for_work (stream), (Work) { NULL })->stream);
  for (size_t row = 0; row < rows->Height; row++)
    memcpy (to + row * rows->dstPitch, from + row * rows->srcPitch, rows->WidthInBytes);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpy2D_v2 (const CUDA_MEMCPY2D *rows)
{
  TRY (cuMemcpy2DAsync_v2 (rows, NULL));
  return cuStreamSynchronize (NULL);
}

UNSUPPORTED (cuCtxDisablePeerAccess)
UNSUPPORTED (cuDeviceGetUuid)
UNSUPPORTED (cuIpcOpenMemHandle)
UNSUPPORTED (cuMemcpyDtoDAsync_v2)
UNSUPPORTED (cuMemcpyDtoD_v2)
UNSUPPORTED (cuMemcpyDtoH_v2)
UNSUPPORTED (cuMemcpyHtoD_v2)
UNSUPPORTED (cuMemsetD2D16Async)
UNSUPPORTED (cuMemsetD2D16_v2)
UNSUPPORTED (cuMemsetD2D32Async)
UNSUPPORTED (cuMemsetD2D32_v2)
UNSUPPORTED (cuMemsetD2D8Async)
UNSUPPORTED (cuMemsetD2D8_v2)
UNSUPPORTED (cuModuleLoadData)
