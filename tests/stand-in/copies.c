/* Copies and fills. */

#include <string.h>

#include "stand-in.h"

/* The range must lie in one block, or in the mappings of one reservation. */
static void
need_range (Work *work, char *start, char *end, CUmemAccess_flags access)
{
  Block *first = block_at (start, 1);
  for (Block *block; start < end; start = block->start + block->size)
    {
      block = block_at (start, 1);
      REQUIRE (block && (block == first || (block->reservation && block->reservation == first->reservation)));
      REQUIRE (block_access (block) >= access);
      g_ptr_array_add (work->needs, block);
    }
}

static void
copy_along (char *to, char *from, size_t run, const Axis *axes, guint n_axes)
{
  if (n_axes == 0)
    memcpy (to, from, run);
  else
    for (gint64 i = 0; i < (gint64) axes[n_axes - 1].length; i++)
      copy_along (to + i * axes[n_axes - 1].to, from + i * axes[n_axes - 1].from, run, axes, n_axes - 1);
}

static gboolean
run_copy (Work *work)
{
  copy_along (work->to, work->from, work->size, work->axes, work->value);
  return TRUE;
}

CUresult
queue_copy (CUstream stream, char *to, char *from, size_t run, const Axis *axes, guint n_axes)
{
  Work copy = { run_copy, .to = to, .from = from, .size = run, .value = n_axes, .axes = g_memdup2 (axes, n_axes * sizeof *axes) };
  capture_start_node (stream = stream_for_work (stream), CU_GRAPH_NODE_TYPE_MEMCPY);
  Work *work = stream_push (stream, copy);
  char *to_end = to + run, *from_end = from + run;
  for (const Axis *axis = axes; axis < axes + n_axes; axis++)
    {
      *(axis->to < 0 ? &to : &to_end) += axis->to * (gint64) (axis->length - 1);
      *(axis->from < 0 ? &from : &from_end) += axis->from * (gint64) (axis->length - 1);
    }
  /* Two boxes of one image may interleave. */
  REQUIRE (to_end <= from || from_end <= to || (n_axes == 2 && axes[0].to == axes[0].from && to != from));
  need_range (work, to, to_end, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  need_range (work, from, from_end, CU_MEM_ACCESS_FLAGS_PROT_READ);
  /* The real driver would wait for the stream, in the call or in a graph's launch. */
  REQUIRE (block_at (to, 1)->handle.kind != HOST_BLOCK || block_at (from, 1)->handle.kind != HOST_BLOCK);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpyAsync (gpointer to, gpointer from, size_t size, CUstream stream)
{
  ENTER_CONTEXT;
  return queue_copy (stream, to, from, size, NULL, 0);
}

#ifndef BEFORE_CUDA_12_4
/* Read by the tests. */
guint standInBatches;

/* The last goes first, since a batch has no order. */
CUresult
cuMemcpyBatchAsync (char **to, char **from, size_t *sizes, size_t count, int *attributes, size_t *starts, size_t n_attributes,
                    size_t *failed, CUstream stream)
{
  ENTER_CONTEXT;
  CHECK ((guintptr) stream > 1 && n_attributes == 1 && attributes[0] == 1, INVALID_VALUE);
  REQUIRE (!stream_resolve (stream)->green);
  TRY (refuse_on_capturing (stream_for_work (stream)));
  for (standInBatches++; count > 0; count--)
    TRY (queue_copy (stream, to[count - 1], from[count - 1], sizes[count - 1], NULL, 0));
  return CUDA_SUCCESS;
}
#endif

CUresult
cuMemcpyPeerAsync (char *to, CUcontext to_context, char *from, CUcontext from_context, size_t size, CUstream stream)
{
  ENTER_CONTEXT;
  TRY (refuse_on_capturing (stream = stream_for_work (stream)));
  Work *work = stream_push (stream, (Work) { run_copy, .to = to, .from = from, .size = size });
  need_range (work, to, to + size, CU_MEM_ACCESS_FLAGS_PROT_NONE);
  need_range (work, from, from + size, CU_MEM_ACCESS_FLAGS_PROT_NONE);
  REQUIRE (block_at (to, 1)->device == to_context->device && block_at (from, 1)->device == from_context->device);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpy3DAsync_v2 (const Copy3D *box, CUstream stream)
{
  ENTER_CONTEXT;
  Copy3D rows = *box;
  Side *to = &rows.to, *from = &rows.from;
  REQUIRE (to->type >= CU_MEMORYTYPE_ARRAY && from->type >= CU_MEMORYTYPE_ARRAY);
  TRY (side_as_rows (to, box));
  TRY (side_as_rows (from, box));
  CHECK (MIN (to->pitch, from->pitch) >= box->width && MAX (to->pitch, from->pitch) <= G_MAXINT, INVALID_VALUE);
  CHECK (MIN (to->height, from->height) >= box->height, INVALID_VALUE);
  Axis axes[] = { { box->height, to->pitch, from->pitch }, { box->depth, to->pitch * to->height, from->pitch * from->height } };
  return queue_copy (stream, to->address, from->address, box->width, axes, 2);
}

/* With ordinary host memory too. */
static CUresult
copy_and_wait (CUstream stream, char *to, char *from, size_t size, char *device_side)
{
  Work *work = stream_push (stream_for_work (stream), (Work) { run_copy, .to = to, .from = from, .size = size });
  need_range (work, device_side, device_side + size, CU_MEM_ACCESS_FLAGS_PROT_READ);
  stream_wait (work->stream);
  return CUDA_SUCCESS;
}

CUresult
cuMemcpyHtoDAsync_v2 (gpointer to, gpointer from, size_t size, CUstream stream)
{
  ENTER_CONTEXT;
  return copy_and_wait (stream, to, from, size, to);
}

CUresult
cuMemcpyDtoHAsync_v2 (gpointer to, gpointer from, size_t size, CUstream stream)
{
  ENTER_CONTEXT;
  return copy_and_wait (stream, to, from, size, from);
}

/* The value is repeated to make 32 bits. */
static gboolean
run_fill (Work *work)
{
  char *to = work->to;
  memcpy (to, &work->value, MIN (work->size, 4));
  for (size_t done = 4; done < work->size; done *= 2)
    memcpy (to + done, to, MIN (done, work->size - done));
  return TRUE;
}

CUresult
queue_fill (CUstream stream, char *to, guint32 value, size_t width, size_t count)
{
  CHECK ((guintptr) to % width == 0, INVALID_VALUE);
  value *= width == 1 ? 0x01010101u : width == 2 ? 0x00010001u : 1;
  capture_start_node (stream = stream_for_work (stream), CU_GRAPH_NODE_TYPE_MEMSET);
  Work *work = stream_push (stream, (Work) { run_fill, .to = to, .value = value, .size = width * count });
  need_range (work, to, to + width * count, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  return CUDA_SUCCESS;
}

CUresult
cuMemsetD8Async (gpointer to, guint8 value, size_t count, CUstream stream)
{
  ENTER_CONTEXT;
  return queue_fill (stream, to, value, 1, count);
}

CUresult
cuMemsetD16Async (gpointer to, guint16 value, size_t count, CUstream stream)
{
  ENTER_CONTEXT;
  return queue_fill (stream, to, value, 2, count);
}

CUresult
cuMemsetD32Async (gpointer to, guint32 value, size_t count, CUstream stream)
{
  ENTER_CONTEXT;
  return queue_fill (stream, to, value, 4, count);
}
