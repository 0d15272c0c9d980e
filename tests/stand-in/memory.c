/* Blocks of memory, all of it the host's. What can be shared between processes is a file. */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stand-in.h"

#define REGISTER_READ_ONLY 8

/* The block that starts here acts as a video decoder's surface. */
gpointer standInSurface;
static GList *blocks;
static size_t used[2];

gboolean
take_device_memory (int device, size_t size)
{
  if (size > DEVICE_MEMORY - used[device])
    return FALSE;
  used[device] += size;
  return TRUE;
}

void
return_device_memory (int device, size_t size)
{
  used[device] -= size;
}

int
file_new (size_t size)
{
  int fd = memfd_create ("stand-in", MFD_CLOEXEC);
  REQUIRE (fd >= 0 && ftruncate (fd, size) == 0);
  return fd;
}

gpointer
map_shared (Shared shared)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/fd/%d", shared.pid, shared.fd);
  int fd = open (path, O_RDWR);
  gpointer start = mmap (NULL, shared.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close (fd);
  return start == MAP_FAILED ? NULL : start;
}

Block *
block_adopt (Kind kind, Origin origin, gpointer start, size_t size)
{
  static guint32 count;
  Block *block = handle_new (kind, sizeof *block);
  block->origin = origin;
  block->start = start;
  block->size = size;
  block->device = current () ? current ()->device : 0;
  block->id = (guint64) getpid () << 32 | ++count;
  block->access[0] = block->access[1] = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  blocks = g_list_prepend (blocks, block);
  return block;
}

static gboolean
is_on_device (Kind kind, Origin origin)
{
  return kind == DEVICE_BLOCK && (origin == HEAP || origin == FILE_BACKED);
}

Block *
block_new (Kind kind, Origin origin, size_t size)
{
  void *start;
  int fd = 0;
  if (is_on_device (kind, origin) ? !take_device_memory (current ()->device, size) : size > DEVICE_MEMORY)
    return NULL;
  if (origin == FILE_BACKED)
    REQUIRE ((start = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd = file_new (size), 0)) != MAP_FAILED);
  else
    REQUIRE (posix_memalign (&start, 512, size) == 0);
  Block *block = block_adopt (kind, origin, start, size);
  block->fd = fd;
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

Block *
whole_block (gpointer address)
{
  Block *block = block_at (address, 1);
  REQUIRE (block && block->start == address);
  return block;
}

Block *
block_with_id (guint64 id, Origin origin)
{
  for (GList *link = blocks; link; link = link->next)
    if (((Block *) link->data)->id == id && ((Block *) link->data)->origin == origin)
      return link->data;
  return NULL;
}

CUmemAccess_flags
block_access (Block *block)
{
  return block->pool ? pool_access (block->pool, current ()->device) : block->access[current ()->device];
}

Shared
block_share (Block *block)
{
  REQUIRE (block->origin == FILE_BACKED);
  return (Shared) { .id = block->id, .size = block->size, .pid = getpid (), .fd = block->fd };
}

void
block_free (Block *block)
{
  handle_destroy (block);
  blocks = g_list_remove (blocks, block);
  if (is_on_device (block->handle.kind, block->origin))
    return_device_memory (block->device, block->size);
  if (block->origin == HEAP || block->origin == MANAGED)
    free (block->start);
  if (block->origin == FILE_BACKED || block->origin == IMPORTED)
    munmap (block->start, block->size);
  if (block->fd)
    close (block->fd);
}

static CUresult
allocate (Kind kind, Origin origin, gpointer *address, size_t size)
{
  CHECK (size > 0, INVALID_VALUE);
  Block *block = block_new (kind, origin, size);
  CHECK (block, OUT_OF_MEMORY);
  *address = block->start;
  return CUDA_SUCCESS;
}

static CUresult
free_after_all_streams (Kind kind, guint origins, gpointer address)
{
  wait_for_all_streams ();
  Block *block = whole_block (address);
  REQUIRE (block->handle.kind == kind && origins & 1 << block->origin && !block->pool);
  if (--block->opens <= 0)
    block_free (block);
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
  return allocate (DEVICE_BLOCK, FILE_BACKED, address, size);
}

CUresult
cuMemAllocManaged (gpointer *address, size_t size, guint flags)
{
  ENTER_CONTEXT;
  return allocate (DEVICE_BLOCK, MANAGED, address, size);
}

CUresult
cuMemFree_v2 (gpointer address)
{
  ENTER_CONTEXT;
  return free_after_all_streams (DEVICE_BLOCK, 1 << FILE_BACKED | 1 << MANAGED | 1 << FOREIGN, address);
}

CUresult
cuMemPrefetchAsync (gpointer address, size_t size, CUdevice to, CUstream stream)
{
  ENTER_CONTEXT;
  Block *block = block_at (address, size);
  CHECK (block && block->origin == MANAGED && size > 0, INVALID_VALUE);
  block->prefetched_to = to;
  g_ptr_array_add (stream_push (stream_for_work (stream), (Work) { NULL })->needs, block);
  return CUDA_SUCCESS;
}

CUresult
cuMemAdvise (gpointer address, size_t size, int advice, CUdevice device)
{
  ENTER_CONTEXT;
  Block *block = block_at (address, size);
  CHECK (block && block->origin == MANAGED && size > 0, INVALID_VALUE);
  if (advice <= 2)
    block->is_read_mostly = advice == 1;
  return CUDA_SUCCESS;
}

/* It knows only whether the memory is mostly read, and where the last prefetch went. */
CUresult
cuMemRangeGetAttribute (int *value, size_t value_size, int attribute, gpointer address, size_t size)
{
  ENTER_CONTEXT;
  REQUIRE (attribute == 1 || attribute == 4);
  *value = attribute == 1 ? block_at (address, size)->is_read_mostly : block_at (address, size)->prefetched_to;
  return CUDA_SUCCESS;
}

CUresult
cuMemHostAlloc (gpointer *address, size_t size, guint flags)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  return allocate (HOST_BLOCK, HEAP, address, size);
}

CUresult
cuMemFreeHost (gpointer address)
{
  ENTER_CONTEXT;
  return free_after_all_streams (HOST_BLOCK, 1 << HEAP, address);
}

static gboolean
is_writable (char *address)
{
  int ends[2];
  REQUIRE (pipe (ends) == 0);
  gboolean writable = write (ends[1], address, 1) == 1 && read (ends[0], address, 1) == 1;
  close (ends[0]);
  close (ends[1]);
  return writable;
}

CUresult
cuMemHostRegister_v2 (char *address, size_t size, guint flags)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  for (GList *link = blocks; link; link = link->next)
    {
      Block *block = link->data;
      CHECK (address + size <= block->start || block->start + block->size <= address, HOST_MEMORY_ALREADY_REGISTERED);
    }
  size_t skew = (guintptr) address % getpagesize ();
  CHECK (size > 0 && msync (address - skew, size + skew, MS_ASYNC) == 0, INVALID_VALUE);
  CHECK (flags & REGISTER_READ_ONLY || is_writable (address), INVALID_VALUE);
  Block *block = block_adopt (HOST_BLOCK, REGISTERED, address, size);
  if (flags & REGISTER_READ_ONLY)
    block->access[0] = block->access[1] = CU_MEM_ACCESS_FLAGS_PROT_READ;
  return CUDA_SUCCESS;
}

CUresult
cuMemHostGetDevicePointer_v2 (gpointer *address, gpointer host, guint flags)
{
  ENTER_CONTEXT;
  *address = whole_block (host)->start;
  return CUDA_SUCCESS;
}

CUresult
cuMemHostUnregister (gpointer address)
{
  ENTER_CONTEXT;
  return free_after_all_streams (HOST_BLOCK, 1 << REGISTERED, address);
}

CUresult
cuMemGetAddressRange_v2 (gpointer *start, size_t *size, gpointer address)
{
  ENTER_CONTEXT;
  Block *block = block_at (address, 1);
  CHECK (block, NOT_FOUND);
  *start = block->start;
  *size = block->size;
  return CUDA_SUCCESS;
}

CUresult
cuPointerGetAttributes (guint count, const int *names, gpointer *values, gpointer address)
{
  ENTER_CONTEXT;
  Block *block = block_at (address, 1);
  for (guint i = 0; block && (block->pool || block->reservation || block->handle.context->handle.alive) && i < count; i++)
    switch (names[i])
      {
      case 1: *(gpointer *) values[i] = block->pool || block->reservation ? NULL : block->handle.context; break;
      case 2: *(int *) values[i] = block->handle.kind == HOST_BLOCK ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE; break;
      case 3: *(gpointer *) values[i] = block->start == standInSurface ? NULL : address; break;
      case 4: *(gpointer *) values[i] = block->handle.kind == HOST_BLOCK || block->origin == MANAGED ? address : NULL; break;
      case 8: *(int *) values[i] = block->origin == MANAGED; break;
      case 9: *(int *) values[i] = block->device; break;
      case 11: *(gpointer *) values[i] = block->reservation ? block->reservation : block->start; break;
      case 12: *(size_t *) values[i] = block->size; break;
      case 16: *(int *) values[i] = block_access (block); break;
      case 17: *(gpointer *) values[i] = block->pool; break;
      default: REQUIRE (!"a known attribute");
      }
  return CUDA_SUCCESS;
}

CUresult
cuIpcGetMemHandle (Shared *shared, gpointer address)
{
  ENTER_CONTEXT;
  CHECK (!whole_block (address)->pool, INVALID_VALUE);
  *shared = block_share (whole_block (address));
  return CUDA_SUCCESS;
}

CUresult
cuIpcOpenMemHandle_v2 (gpointer *address, Shared shared, guint flags)
{
  ENTER_CONTEXT;
  CHECK (flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, INVALID_VALUE);
  CHECK (shared.pid != getpid (), INVALID_CONTEXT);
  Block *block = block_with_id (shared.id, IMPORTED);
  if (!block)
    {
      CHECK (*address = map_shared (shared), NOT_PERMITTED);
      block = block_adopt (DEVICE_BLOCK, IMPORTED, *address, shared.size);
      block->id = shared.id;
    }
  block->opens++;
  *address = block->start;
  return CUDA_SUCCESS;
}

CUresult
cuIpcCloseMemHandle (gpointer address)
{
  ENTER_CONTEXT;
  return free_after_all_streams (DEVICE_BLOCK, 1 << IMPORTED, address);
}
