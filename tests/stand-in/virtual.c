/* Virtual memory, by mapping files over reserved addresses. */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stand-in.h"

#define GRANULARITY ((size_t) 2 << 20)
#define RESERVED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

typedef struct {
  Handle handle;
  char *start;
  size_t size;
} Reservation;

typedef struct {
  Handle handle;
  int fd, device, users;
  size_t size;
  gboolean imported, exportable;
} Physical;

static GList *reservations;

CUresult
cuMemGetAllocationGranularity (size_t *size, const CUmemAllocationProp *properties, CUmemAllocationGranularity_flags kind)
{
  ENTER;
  REQUIRE (properties->type == CU_MEM_ALLOCATION_TYPE_PINNED && properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  *size = GRANULARITY;
  return CUDA_SUCCESS;
}

CUresult
cuMemAddressReserve (char **address, size_t size, size_t alignment, gpointer wanted, guint64 flags)
{
  ENTER;
  CHECK (size > 0 && size % GRANULARITY == 0, INVALID_VALUE);
  alignment = MAX (alignment, GRANULARITY);
  char *start = size > G_MAXSIZE - alignment ? MAP_FAILED : mmap (NULL, size + alignment, PROT_NONE, RESERVED, -1, 0);
  CHECK (start != MAP_FAILED, OUT_OF_MEMORY);
  Reservation *reservation = handle_new (RESERVATION, sizeof *reservation);
  *address = reservation->start = start + (-(guintptr) start & (alignment - 1));
  reservation->size = size;
  reservations = g_list_prepend (reservations, reservation);
  return CUDA_SUCCESS;
}

/* None of the addresses may be mapped. */
static Reservation *
unmapped_part (char *address, size_t size)
{
  Reservation *found = NULL;
  for (GList *link = reservations; link; link = link->next)
    if ((size_t) (address - ((Reservation *) link->data)->start) < ((Reservation *) link->data)->size)
      found = link->data;
  REQUIRE (found && address + size <= found->start + found->size);
  for (size_t offset = 0; offset < size; offset += GRANULARITY)
    REQUIRE (!block_at (address + offset, 1));
  return found;
}

CUresult
cuMemAddressFree (char *address, size_t size)
{
  ENTER;
  Reservation *reservation = unmapped_part (address, size);
  REQUIRE (reservation->size == size);
  munmap (address, size);
  reservations = g_list_remove (reservations, reservation);
  handle_destroy (reservation);
  return CUDA_SUCCESS;
}

static Physical *
physical_new (int fd, size_t size)
{
  Physical *physical = handle_new (PHYSICAL, sizeof *physical);
  physical->fd = fd;
  physical->size = size;
  physical->users = 1;
  return physical;
}

static void
physical_unref (Physical *physical)
{
  if (--physical->users > 0)
    return;
  if (!physical->imported)
    return_device_memory (physical->device, physical->size);
  close (physical->fd);
}

CUresult
cuMemCreate (Physical **physical, size_t size, const CUmemAllocationProp *properties, guint64 flags)
{
  ENTER;
  CHECK (size > 0 && size % GRANULARITY == 0, INVALID_VALUE);
  CHECK (take_device_memory (properties->location.id, size), OUT_OF_MEMORY);
  *physical = physical_new (file_new (size), size);
  (*physical)->device = properties->location.id;
  (*physical)->exportable = properties->requestedHandleTypes == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  return CUDA_SUCCESS;
}

CUresult
cuMemRelease (Physical *physical)
{
  ENTER;
  handle_destroy (checked (physical, PHYSICAL));
  physical_unref (physical);
  return CUDA_SUCCESS;
}

CUresult
cuMemExportToShareableHandle (int *fd, Physical *physical, CUmemAllocationHandleType type, guint64 flags)
{
  ENTER;
  CHECK (((Physical *) checked (physical, PHYSICAL))->exportable, INVALID_VALUE);
  *fd = dup (physical->fd);
  return CUDA_SUCCESS;
}

CUresult
cuMemImportFromShareableHandle (Physical **physical, gpointer fd, CUmemAllocationHandleType type)
{
  ENTER;
  struct stat file;
  CHECK (fstat (GPOINTER_TO_INT (fd), &file) == 0 && file.st_size > 0 && file.st_size % GRANULARITY == 0, UNKNOWN);
  *physical = physical_new (fcntl (GPOINTER_TO_INT (fd), F_DUPFD_CLOEXEC, 0), file.st_size);
  (*physical)->imported = TRUE;
  return CUDA_SUCCESS;
}

CUresult
cuMemMap (char *address, size_t size, size_t offset, Physical *physical, guint64 flags)
{
  ENTER;
  CHECK (offset == 0 && size == ((Physical *) checked (physical, PHYSICAL))->size, NOT_SUPPORTED);
  CHECK ((guintptr) address % GRANULARITY == 0, INVALID_VALUE);
  Reservation *reservation = unmapped_part (address, size);
  REQUIRE (mmap (address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, physical->fd, 0) == address);
  Block *block = block_adopt (DEVICE_BLOCK, MAPPED, address, size);
  block->reservation = reservation->start;
  block->physical = physical;
  block->access[0] = block->access[1] = CU_MEM_ACCESS_FLAGS_PROT_NONE;
  physical->users++;
  return CUDA_SUCCESS;
}

static Block *
mapping_at (gpointer address, size_t size)
{
  Block *block = whole_block (address);
  REQUIRE (block->origin == MAPPED && block->size == size);
  return block;
}

CUresult
cuMemSetAccess (gpointer address, size_t size, const CUmemAccessDesc *access, size_t count)
{
  ENTER;
  Block *block = mapping_at (address, size);
  /* Queued work would fault on access that is taken away. */
  REQUIRE (access->flags >= block->access[access->location.id] || !is_needed (block));
  block->access[access->location.id] = access->flags;
  return CUDA_SUCCESS;
}

CUresult
cuMemUnmap (gpointer address, size_t size)
{
  ENTER;
  Block *block = mapping_at (address, size);
  REQUIRE (mmap (address, size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0) == address);
  physical_unref (block->physical);
  block_free (block);
  return CUDA_SUCCESS;
}
