/* Memory pools. They hold no freed memory, but count as a pool that does would. */

#include <string.h>
#include <unistd.h>

#include "stand-in.h"

#define POOL_FILE_MARK 0x9001
/* As measured on driver 580. */
#define LIMIT_UNIT ((size_t) 32 << 20)

struct CUmemPoolHandle_st {
  Handle handle;
  CUmemPoolProps properties;
  guint64 id, attributes[9];
  gboolean imported, exported;
  CUmemAccess_flags access[2];
  /* For each stream, the position of its last free. */
  GHashTable *frees;
};

/* Read by the tests. */
CUmemPoolProps standInLastPoolProps;

static GList *pools;

static CUmemoryPool
pool_new (const CUmemPoolProps *properties)
{
  static guint32 count;
  CUmemoryPool pool = handle_new (POOL, sizeof *pool);
  pool->properties = *properties;
  pool->frees = g_hash_table_new (NULL, NULL);
  pool->id = (guint64) getpid () << 32 | ++count;
  pool->attributes[1] = pool->attributes[2] = pool->attributes[3] = 1;
  for (int device = 0; device < 2; device++)
    if (properties->allocType == CU_MEM_ALLOCATION_TYPE_MANAGED ||
        (properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE && properties->location.id == device))
      pool->access[device] = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  pools = g_list_prepend (pools, pool);
  return pool;
}

CUresult
cuMemPoolCreate (CUmemoryPool *pool, const CUmemPoolProps *properties)
{
  ENTER_CONTEXT;
  standInLastPoolProps = *properties;
  CHECK (properties->handleTypes <= CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, INVALID_VALUE);
  CHECK (properties->location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA, INVALID_VALUE);
  *pool = pool_new (properties);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetDefaultMemPool (CUmemoryPool *pool, CUdevice device)
{
  static CUmemoryPool defaults[2];
  ENTER;
  if (!defaults[device])
    defaults[device] = pool_new (&(CUmemPoolProps) { CU_MEM_ALLOCATION_TYPE_PINNED, 0, { CU_MEM_LOCATION_TYPE_DEVICE, device } });
  *pool = defaults[device];
  return CUDA_SUCCESS;
}

/* Driver 580 crashes in some later wait if such a stream has other work when the pool is destroyed. */
static void
require_waited (gpointer stream, gpointer position, gpointer unused)
{
  REQUIRE (((CUstream) stream)->waited >= GPOINTER_TO_SIZE (position));
}

CUresult
cuMemPoolDestroy (CUmemoryPool pool)
{
  ENTER;
  handle_destroy (checked (pool, POOL));
  g_hash_table_foreach (pool->frees, require_waited, NULL);
  g_clear_pointer (&pool->frees, g_hash_table_unref);
  pools = g_list_remove (pools, pool);
  return CUDA_SUCCESS;
}

#define ENTER_OWN_POOL ENTER; CHECK (!((CUmemoryPool) checked (pool, POOL))->imported, INVALID_VALUE)

CUresult
cuMemPoolGetAttribute (CUmemoryPool pool, CUmemPool_attribute attribute, gpointer value)
{
  ENTER_OWN_POOL;
  if (attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
    *(int *) value = pool->attributes[attribute];
  else
    *(guint64 *) value = pool->attributes[attribute];
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolSetAttribute (CUmemoryPool pool, CUmemPool_attribute attribute, gpointer value)
{
  ENTER_OWN_POOL;
  if (attribute > CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
    pool->attributes[attribute] = pool->attributes[attribute - 1];
  else
    pool->attributes[attribute] = attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? *(guint *) value : *(guint64 *) value;
  return CUDA_SUCCESS;
}

CUmemAccess_flags
pool_access (CUmemoryPool pool, int device)
{
  return pool->access[device];
}

CUresult
cuMemPoolGetAccess (CUmemAccess_flags *flags, CUmemoryPool pool, const CUmemLocation *location)
{
  ENTER;
  *flags = pool_access (checked (pool, POOL), location->id);
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolSetAccess (CUmemoryPool pool, const CUmemAccessDesc *access, size_t count)
{
  ENTER;
  ((CUmemoryPool) checked (pool, POOL))->access[access->location.id] = access->flags;
  return CUDA_SUCCESS;
}

static void
trim (CUmemoryPool pool, guint64 keep)
{
  guint64 *reserved = &pool->attributes[CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT];
  *reserved = MAX (MIN (*reserved, keep), pool->attributes[CU_MEMPOOL_ATTR_USED_MEM_CURRENT]);
}

CUresult
cuMemPoolTrimTo (CUmemoryPool pool, size_t keep)
{
  ENTER_OWN_POOL;
  trim (pool, keep);
  return CUDA_SUCCESS;
}

/* Whatever was written to the block before its stream came to the allocation is lost. */
static gboolean
run_allocation (Work *work)
{
  memset (work->to, 0xa5, work->size);
  return TRUE;
}

CUresult
cuMemAllocFromPoolAsync (gpointer *address, size_t size, CUmemoryPool pool, CUstream stream)
{
  ENTER_OWN_POOL;
  TRY (current ()->fault);
  REQUIRE (!stream_for_work (stream)->capture);
  run_ready_work ();
  CUmemPoolProps *properties = &pool->properties;
  guint64 *attributes = pool->attributes, used = attributes[CU_MEMPOOL_ATTR_USED_MEM_CURRENT] + size;
  CHECK (size > 0, INVALID_VALUE);
  CHECK (!properties->maxSize || used <= (properties->maxSize + LIMIT_UNIT - 1) / LIMIT_UNIT * LIMIT_UNIT, OUT_OF_MEMORY);
  Block *block = block_new (properties->location.type > CU_MEM_LOCATION_TYPE_DEVICE ? HOST_BLOCK : DEVICE_BLOCK,
                            properties->handleTypes ? FILE_BACKED : HEAP, size);
  CHECK (block, OUT_OF_MEMORY);
  block->pool = pool;
  *address = block->start;
  if (is_worst_order ())
    g_ptr_array_add (stream_push (stream_resolve (stream), (Work) { run_allocation, .to = block->start, .size = size })->needs, block);
  for (int attribute = CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT; attribute <= CU_MEMPOOL_ATTR_USED_MEM_HIGH; attribute++)
    attributes[attribute] = MAX (attributes[attribute], used);
  return CUDA_SUCCESS;
}

static gboolean
run_free (Work *work)
{
  Block *block = work->to;
  checked (block->pool, POOL);
  block->pool->attributes[CU_MEMPOOL_ATTR_USED_MEM_CURRENT] -= block->size;
  trim (block->pool, block->pool->attributes[CU_MEMPOOL_ATTR_RELEASE_THRESHOLD]);
  block_free (block);
  return TRUE;
}

CUresult
cuMemFreeAsync (gpointer address, CUstream stream)
{
  ENTER_CONTEXT;
  stream = stream_for_work (stream);
  REQUIRE (!stream->capture && checked (whole_block (address)->pool, POOL));
  Block *block = whole_block (address);
  gboolean is_first = stream->done == stream->queued;
  stream_push (stream, (Work) { run_free, .to = block });
  g_hash_table_insert (block->pool->frees, stream, GSIZE_TO_POINTER (stream->queued));
  /* For a free, the worst order is the earliest. */
  if (is_first && is_worst_order ())
    run_until (stream, stream->queued, FALSE);
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolExportToShareableHandle (int *fd, CUmemoryPool pool, CUmemAllocationHandleType type, guint64 flags)
{
  ENTER_OWN_POOL;
  CHECK (pool->properties.handleTypes == type, INVALID_VALUE);
  guint64 contents[] = { POOL_FILE_MARK, pool->id, pool->properties.location.id };
  int file = file_new (0);
  pool->exported = TRUE;
  REQUIRE (write (file, contents, sizeof contents) == sizeof contents);
  /* Like the real one, it is not closed on exec. */
  *fd = dup (file);
  close (file);
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolImportFromShareableHandle (CUmemoryPool *pool, gpointer fd, CUmemAllocationHandleType type, guint64 flags)
{
  ENTER_CONTEXT;
  guint64 contents[3];
  CHECK (pread (GPOINTER_TO_INT (fd), contents, sizeof contents, 0) == sizeof contents && contents[0] == POOL_FILE_MARK, UNKNOWN);
  for (GList *link = pools; link; link = link->next)
    if ((*pool = link->data)->imported && (*pool)->id == contents[1])
      return CUDA_SUCCESS;
  *pool = pool_new (&(CUmemPoolProps) { CU_MEM_ALLOCATION_TYPE_PINNED, type, { CU_MEM_LOCATION_TYPE_DEVICE, contents[2] } });
  (*pool)->imported = TRUE;
  (*pool)->id = contents[1];
  return CUDA_SUCCESS;
}

CUresult
cuMemPoolExportPointer (Shared *shared, gpointer address)
{
  ENTER_CONTEXT;
  CHECK (whole_block (address)->pool->exported, INVALID_VALUE);
  *shared = block_share (whole_block (address));
  shared->pool = whole_block (address)->pool->id;
  return CUDA_SUCCESS;
}

/* Unlike cuIpcOpenMemHandle, it keeps no count. */
CUresult
cuMemPoolImportPointer (gpointer *address, CUmemoryPool pool, const Shared *shared)
{
  ENTER_CONTEXT;
  CHECK (((CUmemoryPool) checked (pool, POOL))->imported && pool->id == shared->pool, INVALID_VALUE);
  Block *block = block_with_id (shared->id, IMPORTED);
  if (!block)
    {
      CHECK (*address = map_shared (*shared), INVALID_VALUE);
      block = block_adopt (DEVICE_BLOCK, IMPORTED, *address, shared->size);
      block->id = shared->id;
      block->pool = pool;
    }
  *address = block->start;
  return CUDA_SUCCESS;
}
