/* Memory, all of it the host's, and copies. */

#include <stdlib.h>
#include <string.h>

#include "stand-in.h"

static GList *blocks;
static size_t used[2];

Block *
block_new (Kind kind, size_t size)
{
  int device = current ()->device;
  void *start;
  if ((kind == DEVICE_BLOCK && size > DEVICE_MEMORY - used[device]) || posix_memalign (&start, 256, size) != 0)
    return NULL;
  Block *block = handle_new (kind, sizeof *block);
  block->start = start;
  block->size = size;
  block->device = device;
  used[device] += kind == DEVICE_BLOCK ? size : 0;
  blocks = g_list_prepend (blocks, block);
  return block;
}

Block *
block_at (gconstpointer address, size_t size)
{
  for (GList *link = blocks; link; link = link->next)
    {
      Block *block = link->data;
      guintptr offset = (guintptr) address - (guintptr) block->start;
      if (offset < block->size)
        {
          REQUIRE (size <= block->size - offset);
          return block;
        }
    }
  return NULL;
}

void
block_free (Block *block)
{
  handle_destroy (block);
  used[block->device] -= block->handle.kind == DEVICE_BLOCK ? block->size : 0;
  blocks = g_list_remove (blocks, block);
  free (block->start);
}

static Block *
whole_block (gpointer address, Kind kind)
{
  Block *block = block_at (address, 1);
  REQUIRE (block && block->start == address && block->handle.kind == kind);
  return block;
}

static CUresult
allocate (Kind kind, gpointer *address, size_t size)
{
  CHECK (size > 0, INVALID_VALUE);
  Block *block = block_new (kind, size);
  CHECK (block, OUT_OF_MEMORY);
  *address = block->start;
  return CUDA_SUCCESS;
}

static CUresult
free_after_all_streams (Kind kind, gpointer address)
{
  TRY (refuse_during_captures ());
  wait_for_all_streams ();
  block_free (whole_block (address, kind));
  return CUDA_SUCCESS;
}

CUresult
cuMemGetInfo_v2 (size_t *available, size_t *total)
{
  ENTER_CONTEXT;
  *total = DEVICE_MEMORY;
  *available = DEVICE_MEMORY - used[current ()->device];
  return CUDA_SUCCESS;
}

CUresult
cuMemAlloc_v2 (gpointer *address, size_t size)
{
  ENTER_CONTEXT;
  return allocate (DEVICE_BLOCK, address, size);
}

CUresult
cuMemFree_v2 (gpointer address)
{
  ENTER_CONTEXT;
  return free_after_all_streams (DEVICE_BLOCK, address);
}

CUresult
cuMemHostAlloc (gpointer *address, size_t size, guint flags)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  return allocate (HOST_BLOCK, address, size);
}

CUresult
cuMemFreeHost (gpointer address)
{
  ENTER_CONTEXT;
  return free_after_all_streams (HOST_BLOCK, address);
}

CUresult
cuMemPoolCreate (CUmemoryPool *pool, const CUmemPoolProps *properties)
{
  ENTER_CONTEXT;
  REQUIRE (properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED && properties->location.id == current ()->device);
  *pool = handle_new (POOL, sizeof (Handle));
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolSetAttribute (CUmemoryPool pool, CUmemPool_attribute attribute, gpointer value)
{
  ENTER;
  checked (pool, POOL);
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolSetAccess (CUmemoryPool pool, const CUmemAccessDesc *access, size_t count)
{
  ENTER;
  REQUIRE (((Handle *) checked (pool, POOL))->context->device != access->location.id);
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolTrimTo (CUmemoryPool pool, size_t keep)
{
  ENTER;
  checked (pool, POOL);
  return CUDA_SUCCESS;
}

CUresult
cuMemAllocFromPoolAsync (gpointer *address, size_t size, CUmemoryPool pool, CUstream stream)
{
  ENTER_CONTEXT;
  checked (pool, POOL);
  REQUIRE (!stream_for_work (stream)->capturing);
  run_ready_work ();
  return allocate (DEVICE_BLOCK, address, size);
}

static gboolean
run_free (Work *work)
{
  block_free (work->to);
  return TRUE;
}

CUresult
cuMemFreeAsync (gpointer address, CUstream stream)
{
  ENTER_CONTEXT;
  stream = stream_for_work (stream);
  REQUIRE (!stream->capturing);
  stream_push (stream, (Work) { run_free, .to = whole_block (address, DEVICE_BLOCK) });
  return CUDA_SUCCESS;
}

static gboolean
run_copy (Work *work)
{
  if (work->from)
    memcpy (work->to, work->from, work->size);
  else
    memset (work->to, work->value, work->size);
  return TRUE;
}

/* With ordinary host memory on either side, the call waits for the stream. */
static CUresult
copy (CUstream stream, Work work, gconstpointer device_side)
{
  Block *to = block_at (work.to, work.size), *from = work.from ? block_at (work.from, work.size) : to;
  REQUIRE (block_at (device_side, work.size));
  stream = stream_for_work (stream);
  Work *queued = stream_push (stream, work);
  if (to)
    g_ptr_array_add (queued->needs, to);
  if (from)
    g_ptr_array_add (queued->needs, from);
  if (!to || !from)
    stream_wait (stream);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpyHtoDAsync_v2 (gpointer to, gpointer from, size_t size, CUstream stream)
{
  ENTER_CONTEXT;
  return copy (stream, (Work) { run_copy, .to = to, .from = from, .size = size }, to);
}

CUresult
cuMemcpyDtoHAsync_v2 (gpointer to, gpointer from, size_t size, CUstream stream)
{
  ENTER_CONTEXT;
  return copy (stream, (Work) { run_copy, .to = to, .from = from, .size = size }, from);
}

CUresult
cuMemcpyDtoDAsync_v2 (gpointer to, gpointer from, size_t size, CUstream stream)
{
  ENTER_CONTEXT;
  REQUIRE (block_at (from, size));
  return copy (stream, (Work) { run_copy, .to = to, .from = from, .size = size }, to);
}

CUresult
cuMemsetD8Async (gpointer to, guchar byte, size_t size, CUstream stream)
{
  ENTER_CONTEXT;
  return copy (stream, (Work) { run_copy, .to = to, .value = byte, .size = size }, to);
}
