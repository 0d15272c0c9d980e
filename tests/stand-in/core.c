/* Handles, devices, contexts, and the controls that tests use. */

#include <dlfcn.h>
#include <stdlib.h>

#include "stand-in.h"

#define MAGIC 0x57a4d140u

GMutex lock;
static gboolean started;
static int live[N_KINDS];
static CUcontext primary[2];
static __thread CUcontext stack[64];
static __thread int depth;
static char *failing_function, *slow_function;
static const char *failed_function;
static guint calls_until_failure, slow_ms;
static CUresult failing_code;

int
setting (const char *variable, int otherwise)
{
  return getenv (variable) ? atoi (getenv (variable)) : otherwise;
}

gpointer
handle_new (Kind kind, size_t size)
{
  Handle *handle = g_malloc0 (size);
  *handle = (Handle) { MAGIC, kind, TRUE, current () };
  live[kind]++;
  return handle;
}

gpointer
checked (gconstpointer pointer, Kind kind)
{
  Handle *handle = (Handle *) pointer;
  REQUIRE (handle && handle->magic == MAGIC && handle->kind == kind);
  REQUIRE (handle->alive);
  REQUIRE (kind == CONTEXT || kind == POOL || kind == PHYSICAL || handle->context->handle.alive);
  return handle;
}

void
handle_destroy (gpointer pointer)
{
  Handle *handle = pointer;
  REQUIRE (handle->alive);
  handle->alive = FALSE;
  live[handle->kind]--;
}

CUcontext
current (void)
{
  return depth ? stack[depth - 1] : NULL;
}

static gboolean
is_cudagsts (gpointer code)
{
  Dl_info found;
  return dladdr (code, &found) && strstr (found.dli_fname, "libcudagst.so");
}

CUresult
injected (const char *function, gpointer caller)
{
  if (g_strcmp0 (function, slow_function) == 0)
    {
      g_clear_pointer (&slow_function, g_free);
      g_mutex_unlock (&lock);
      g_usleep (slow_ms * 1000);
      g_mutex_lock (&lock);
    }
  if (g_strcmp0 (function, failing_function) == 0)
    {
      g_clear_pointer (&failing_function, g_free);
      return failing_code;
    }
  if (calls_until_failure > 0 && is_cudagsts (caller) && --calls_until_failure == 0)
    {
      failed_function = function;
      return failing_code;
    }
  CHECK (started || g_str_equal (function, "cuInit"), NOT_INITIALIZED);
  return refuse_during_captures (function);
}

/* Makes the next call of a function return a code. */
void
standInFail (const char *function, CUresult code)
{
  failing_function = g_strdup (function);
  failing_code = code;
}

/* Makes the library's nth call from now return a code; 0 is none. Returns the function that last failed so. */
const char *
standInFailNth (guint n, CUresult code)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  calls_until_failure = n;
  failing_code = code;
  return g_steal_pointer (&failed_function);
}

/* Makes the next call of a function start late, so that another thread's call can come first. */
void
standInDelay (const char *function, guint ms)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  slow_function = g_strdup (function);
  slow_ms = ms;
}

/* Acts as a kernel that faulted. */
void
standInFault (CUcontext context, CUresult code)
{
  context->fault = code;
}

int
standInLive (Kind kind)
{
  return live[kind];
}

CUresult
cuInit (guint flags)
{
  ENTER;
  TRY (setting ("STAND_IN_INIT_RESULT", 0));
  started = TRUE;
  return CUDA_SUCCESS;
}

CUresult
cuDriverGetVersion (int *version)
{
  *version = setting ("STAND_IN_VERSION", 13000);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetCount (int *count)
{
  ENTER;
  *count = setting ("STAND_IN_DEVICES", G_N_ELEMENTS (primary));
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  ENTER;
  CHECK (ordinal == 0 || ordinal == 1, INVALID_DEVICE);
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetName (char *name, int capacity, CUdevice device)
{
  ENTER;
  g_strlcpy (name, "Stand-in GPU", capacity);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetUuid_v2 (CUuuid *uuid, CUdevice device)
{
  ENTER;
  *uuid = (CUuuid) { { 'G', 'P', 'U', device } };
  return CUDA_SUCCESS;
}

static int
attribute_value (CUdevice_attribute attribute)
{
  switch (attribute)
    {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return G_MAXINT;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return 65535;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 4;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return setting ("STAND_IN_MAJOR", 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return setting ("STAND_IN_MINOR", 0);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 232448;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return setting ("STAND_IN_POOLS", 1);
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT: return 512;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT: return 32;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH ... CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH ... CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT: return LARGEST_IMAGE;
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: return setting ("STAND_IN_CONCURRENT_MANAGED", 1);
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED: return setting ("STAND_IN_MEMORY_KINDS", 1);
    case CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR: return setting ("STAND_IN_ALL_MEM_OPS", 1);
    case CU_DEVICE_ATTRIBUTE_CAN_FLUSH_REMOTE_WRITES: return setting ("STAND_IN_FLUSH", 0);
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH: return 1;
    default: return 0;
    }
}

CUresult
cuDeviceGetAttribute (int *value, CUdevice_attribute attribute, CUdevice device)
{
  ENTER;
  *value = attribute_value (attribute);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceTotalMem_v2 (size_t *size, CUdevice device)
{
  ENTER;
  *size = DEVICE_MEMORY;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceCanAccessPeer (int *can, CUdevice device, CUdevice peer)
{
  ENTER;
  *can = device != peer && setting ("STAND_IN_PEERS", 1);
  return CUDA_SUCCESS;
}

static CUcontext
context_new (CUdevice device)
{
  static guint64 ids;
  CUcontext context = handle_new (CONTEXT, sizeof *context);
  context->device = device;
  context->id = ++ids;
  context->legacy = stream_new (0, 0);
  context->legacy->handle.context = context;
  return context;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *context, CUdevice device)
{
  ENTER;
  if (!primary[device])
    primary[device] = context_new (device);
  *context = primary[device];
  return CUDA_SUCCESS;
}

CUresult
cuCtxCreate_v2 (CUcontext *context, guint flags, CUdevice device)
{
  ENTER;
  *context = stack[depth++] = context_new (device);
  return CUDA_SUCCESS;
}

CUresult
cuCtxDestroy_v2 (CUcontext context)
{
  ENTER;
  handle_destroy (checked (context, CONTEXT));
  depth -= current () == context;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetCurrent (CUcontext *context)
{
  ENTER;
  *context = current ();
  return CUDA_SUCCESS;
}

CUresult
cuCtxSetCurrent (CUcontext context)
{
  ENTER;
  depth -= depth > 0;
  if (context)
    stack[depth++] = checked (context, CONTEXT);
  return CUDA_SUCCESS;
}

CUresult
cuCtxPushCurrent_v2 (CUcontext context)
{
  ENTER;
  stack[depth++] = checked (context, CONTEXT);
  return CUDA_SUCCESS;
}

CUresult
cuCtxPopCurrent_v2 (CUcontext *context)
{
  ENTER;
  CHECK (depth > 0, INVALID_CONTEXT);
  depth--;
  if (context)
    *context = stack[depth];
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetId (CUcontext context, guint64 *id)
{
  ENTER;
  *id = ((CUcontext) checked (context, CONTEXT))->id;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetDevice (CUdevice *device)
{
  ENTER_CONTEXT;
  *device = current ()->device;
  return CUDA_SUCCESS;
}

CUresult
cuCtxSynchronize (void)
{
  ENTER_CONTEXT;
  wait_for_all_streams ();
  note_context_waited ();
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetLimit (size_t *value, CUlimit limit)
{
  ENTER_CONTEXT;
  *value = current ()->limits[limit];
  return CUDA_SUCCESS;
}

CUresult
cuCtxSetLimit (CUlimit limit, size_t value)
{
  ENTER_CONTEXT;
  current ()->limits[limit] = value;
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetStreamPriorityRange (int *least, int *greatest)
{
  ENTER_CONTEXT;
  *least = 0;
  *greatest = -5;
  return CUDA_SUCCESS;
}

CUresult
cuCtxEnablePeerAccess (CUcontext peer, guint flags)
{
  ENTER_CONTEXT;
  CHECK (((CUcontext) checked (peer, CONTEXT))->device != current ()->device && setting ("STAND_IN_PEERS", 1), PEER_ACCESS_UNSUPPORTED);
  return CUDA_SUCCESS;
}
