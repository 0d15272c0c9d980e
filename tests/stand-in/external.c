/* External memory and semaphores, which are the files that headless/fake.c exports. */

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "headless/exported.h"
#include "stand-in.h"

typedef struct {
  Handle handle;
  char *start;
  size_t size, file_size;
  Block *mapped;
} Memory;

typedef struct {
  Handle handle;
  ExportedSemaphore *shared;
} Semaphore;

/* Read by the tests. */
CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS standInLastSemaphoreParams[8];
CUDA_EXTERNAL_MEMORY_HANDLE_DESC standInLastMemoryHandle;
CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC standInLastMipmappedDesc;

static gpointer
map_file (int fd, size_t *size)
{
  struct stat file;
  gpointer start = fstat (fd, &file) ? MAP_FAILED : mmap (NULL, *size = file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  return start == MAP_FAILED ? NULL : start;
}

CUresult
cuImportExternalMemory (Memory **memory, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *handle)
{
  ENTER_CONTEXT;
  size_t size;
  standInLastMemoryHandle = *handle;
  CHECK (handle->type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD || setting ("STAND_IN_DMABUF", 0), NOT_SUPPORTED);
  CHECK (handle->size > 0, INVALID_VALUE);
  char *start = map_file (handle->handle.fd, &size);
  /* From here on, driver 580 closes it even if the import fails. A dma-buf is the importer's to close. */
  if (handle->type != CU_EXTERNAL_MEMORY_HANDLE_TYPE_DMABUF_FD)
    close (handle->handle.fd);
  CHECK (start, UNKNOWN);
  *memory = handle_new (EXTERNAL, sizeof **memory);
  **memory = (Memory) { (*memory)->handle, start, handle->size, size };
  return CUDA_SUCCESS;
}

CUresult
cuExternalMemoryGetMappedBuffer (gpointer *address, Memory *memory, const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *range)
{
  ENTER_CONTEXT;
  REQUIRE (!((Memory *) checked (memory, EXTERNAL))->mapped && range->offset == 0 && range->size == memory->size);
  CHECK (range->size <= memory->file_size, INVALID_VALUE);
  memory->mapped = block_adopt (DEVICE_BLOCK, FOREIGN, *address = memory->start, range->size);
  return CUDA_SUCCESS;
}

CUresult
cuExternalMemoryGetMappedMipmappedArray (Image **image, Memory *memory, const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC *desc)
{
  ENTER_CONTEXT;
  standInLastMipmappedDesc = *desc;
  REQUIRE (checked (memory, EXTERNAL) && desc->numLevels > 0);
  CHECK (desc->offset + image_size (&desc->arrayDesc, desc->numLevels) <= memory->size, INVALID_VALUE);
  *image = image_over (memory->mapped, memory->start + desc->offset, &desc->arrayDesc, desc->numLevels);
  return CUDA_SUCCESS;
}

CUresult
cuDestroyExternalMemory (Memory *memory)
{
  ENTER_CONTEXT;
  handle_destroy (checked (memory, EXTERNAL));
  REQUIRE (!memory->mapped || !memory->mapped->handle.alive);
  munmap (memory->start, memory->file_size);
  return CUDA_SUCCESS;
}

/* The exporter cannot ask this driver to do its work. */
static gpointer
keep_streams_going (gpointer unused)
{
  for (;; g_usleep (1000))
    {
      g_mutex_lock (&lock);
      if (standInLive (SEMAPHORE))
        run_ready_work ();
      g_mutex_unlock (&lock);
    }
  return NULL;
}

CUresult
cuImportExternalSemaphore (Semaphore **semaphore, const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC *handle)
{
  ENTER_CONTEXT;
  static GThread *thread;
  size_t size;
  ExportedSemaphore *shared = map_file (handle->handle.fd, &size);
  CHECK (shared, UNKNOWN);
  REQUIRE (handle->type == (shared->is_timeline ? CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD : 1));
  close (handle->handle.fd);
  *semaphore = handle_new (SEMAPHORE, sizeof **semaphore);
  (*semaphore)->shared = shared;
  if (!thread)
    thread = g_thread_new ("stand-in", keep_streams_going, NULL);
  return CUDA_SUCCESS;
}

CUresult
cuDestroyExternalSemaphore (Semaphore *semaphore)
{
  ENTER_CONTEXT;
  wait_for_all_streams ();
  handle_destroy (checked (semaphore, SEMAPHORE));
  munmap (semaphore->shared, sizeof *semaphore->shared);
  return CUDA_SUCCESS;
}

static gboolean
run_wait (Work *work)
{
  return exported_semaphore_take (work->to, work->value);
}

static gboolean
run_signal (Work *work)
{
  exported_semaphore_give (work->to, work->value);
  return TRUE;
}

static CUresult
queue_steps (Semaphore **semaphores, const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *params, guint count, CUstream stream, gboolean waits)
{
  CHECK (count > 0, INVALID_VALUE);
  CHECK (!stream_resolve (stream)->green, INVALID_HANDLE);
  memcpy (standInLastSemaphoreParams, params, MIN (count * sizeof *params, sizeof standInLastSemaphoreParams));
  for (guint i = 0; i < count; i++)
    CHECK (params[i].flags == 0, INVALID_VALUE);
  capture_start_node (stream = stream_for_work (stream), waits ? CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT : CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL);
  for (guint i = 0; i < count; i++)
    {
      Semaphore *semaphore = checked (semaphores[i], SEMAPHORE);
      Work step = { waits ? run_wait : run_signal, .to = semaphore->shared, .value = params[i].params.fence.value };
      g_ptr_array_add (stream_push (stream, step)->needs, semaphore);
    }
  return CUDA_SUCCESS;
}

CUresult
cuWaitExternalSemaphoresAsync (Semaphore **semaphores, gconstpointer params, guint count, CUstream stream)
{
  ENTER_CONTEXT;
  return queue_steps (semaphores, params, count, stream, TRUE);
}

CUresult
cuSignalExternalSemaphoresAsync (Semaphore **semaphores, gconstpointer params, guint count, CUstream stream)
{
  ENTER_CONTEXT;
  return queue_steps (semaphores, params, count, stream, FALSE);
}
