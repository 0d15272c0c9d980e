/* Stream memory operations, refused where driver 580 refuses them. */

#include <string.h>

#include "stand-in.h"

/* Read by the tests. */
MemOp standInLastMemOps[255];

static gboolean
run_wait (Work *work)
{
  guint64 all = work->size == 8 ? G_MAXUINT64 : G_MAXUINT32, wanted = work->value;
  guint64 found = work->size == 8 ? *(volatile guint64 *) work->from : *(volatile guint32 *) work->from;
  switch (work->comparison)
    {
    case CU_STREAM_WAIT_VALUE_GEQ: return ((found - wanted) & all) <= all / 2;
    case CU_STREAM_WAIT_VALUE_EQ: return found == wanted;
    case CU_STREAM_WAIT_VALUE_AND: return (found & wanted) != 0;
    default: return (found | wanted) != all;
    }
}

static gboolean
run_write (Work *work)
{
  memcpy (work->to, &work->value, work->size);
  return TRUE;
}

static size_t
word_size (const MemOp *op)
{
  return (size_t[]) { 0, 4, 4, 0, 8, 8, 0 }[op->operation];
}

static gboolean
is_write (const MemOp *op)
{
  return op->operation == CU_STREAM_MEM_OP_WRITE_VALUE_32 || op->operation == CU_STREAM_MEM_OP_WRITE_VALUE_64;
}

CUresult
queue_mem_ops (CUstream stream, MemOp *ops, guint count)
{
  CHECK (count > 0 && count <= G_N_ELEMENTS (standInLastMemOps), INVALID_VALUE);
  memcpy (standInLastMemOps, ops, count * sizeof *ops);
  for (MemOp *op = ops; op < ops + count; op++)
    {
      Block *block = word_size (op) ? block_at (op->address, word_size (op)) : NULL;
      CHECK (op->operation != CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES || setting ("STAND_IN_FLUSH", 0), NOT_SUPPORTED);
      REQUIRE (!word_size (op) || (block && (guintptr) op->address % word_size (op) == 0));
      CHECK (!block || (block->origin != MANAGED && (!block->pool || setting ("STAND_IN_POOL_MEM_OPS", 0))), INVALID_VALUE);
      CHECK (!is_write (op) || op->flags == 0, INVALID_VALUE);
    }
  capture_start_node (stream = stream_for_work (stream), CU_GRAPH_NODE_TYPE_BATCH_MEM_OP);
  for (MemOp *op = ops; op < ops + count; op++)
    if (word_size (op))
      {
        Work work = { is_write (op) ? run_write : run_wait, .to = op->address, .from = op->address, .size = word_size (op),
                      .value = op->value, .comparison = op->flags & 3 };
        g_ptr_array_add (stream_push (stream, work)->needs, block_at (op->address, 1));
        op->alias = (guintptr) op->address;
      }
  return CUDA_SUCCESS;
}

CUresult
cuStreamBatchMemOp_v2 (CUstream stream, guint count, MemOp *ops, guint flags)
{
  ENTER_CONTEXT;
  return queue_mem_ops (stream, ops, count);
}

CUresult
cuStreamWaitValue32_v2 (CUstream stream, gpointer address, guint32 value, guint flags)
{
  ENTER_CONTEXT;
  return queue_mem_ops (stream, &(MemOp) { CU_STREAM_MEM_OP_WAIT_VALUE_32, .address = address, .value = value, .flags = flags }, 1);
}
