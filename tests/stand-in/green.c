/* Green contexts, which only count their multiprocessors. */

#include "stand-in.h"

#ifndef BEFORE_CUDA_12_4
typedef struct {
  int type;
  char padding[92];
  guint count;
} Resource;

CUresult
cuDeviceGetDevResource (CUdevice device, Resource *resource, int type)
{
  ENTER;
  *resource = (Resource) { type, .count = MULTIPROCESSORS };
  return CUDA_SUCCESS;
}

CUresult
cuDevSmResourceSplitByCount (Resource *part, guint *count, const Resource *whole, Resource *rest, guint flags, guint least)
{
  ENTER;
  REQUIRE (*count == 1 && least <= whole->count);
  *part = (Resource) { whole->type, .count = least };
  *rest = (Resource) { whole->type, .count = whole->count - part->count };
  return CUDA_SUCCESS;
}

/* A description and a green context are both that number. */
CUresult
cuDevResourceGenerateDesc (guintptr *description, const Resource *resources, guint count)
{
  ENTER;
  *description = resources->count;
  return CUDA_SUCCESS;
}

CUresult
cuGreenCtxCreate (guintptr *green, guintptr description, CUdevice device, guint flags)
{
  ENTER;
  static guintptr made;
  *green = ++made << 8 | description;
  return CUDA_SUCCESS;
}

CUresult
cuGreenCtxDestroy (guintptr green)
{
  return CUDA_SUCCESS;
}

CUresult
cuGreenCtxGetDevResource (guintptr green, Resource *resource, int type)
{
  ENTER;
  *resource = (Resource) { type, .count = green & 0xff };
  return CUDA_SUCCESS;
}

CUresult
cuGreenCtxStreamCreate (CUstream *stream, guintptr green, guint flags, int priority)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  CHECK (flags == CU_STREAM_NON_BLOCKING, INVALID_VALUE);
  *stream = stream_new (flags, priority);
  (*stream)->green = green;
  return CUDA_SUCCESS;
}

CUresult
cuStreamGetCtx_v2 (CUstream stream, CUcontext *context, guintptr *green)
{
  ENTER;
  CHECK (current () || (guintptr) stream > 2, INVALID_CONTEXT);
  *context = stream_resolve (stream)->handle.context;
  *green = stream_resolve (stream)->green;
  return CUDA_SUCCESS;
}
#endif
