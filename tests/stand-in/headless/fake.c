/* Takes the place of Vulkan beside the stand-in driver. Memory and semaphores are files, and there is no scene. */

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "exported.h"
#include "headless.h"

typedef struct {
  int fd;
  size_t size;
  gpointer start;
} File;

struct _HeadlessMemory {
  File file;
  /* Where each level starts, and where the last one ends. */
  size_t starts[34];
};

struct _HeadlessSemaphore {
  File file;
};

typedef struct {
  HeadlessSemaphore *first, *next;
  guint64 value, next_value;
} Relay;

static File
file_new (size_t size)
{
  int fd = memfd_create ("fake", MFD_CLOEXEC);
  if (ftruncate (fd, size) != 0)
    g_error ("There is no room for a file.");
  return (File) { fd, size, mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) };
}

static void
file_clear (gpointer file)
{
  munmap (((File *) file)->start, ((File *) file)->size);
  close (((File *) file)->fd);
}

void
headless_memory_unref (HeadlessMemory *self)
{
  g_atomic_rc_box_release_full (self, file_clear);
}

void
headless_semaphore_unref (HeadlessSemaphore *self)
{
  g_atomic_rc_box_release_full (self, file_clear);
}

static HeadlessMemory *
memory_ref (HeadlessMemory *self)
{
  return g_atomic_rc_box_acquire (self);
}

static HeadlessSemaphore *
semaphore_ref (HeadlessSemaphore *self)
{
  return g_atomic_rc_box_acquire (self);
}

G_DEFINE_BOXED_TYPE (HeadlessMemory, headless_memory, memory_ref, headless_memory_unref)
G_DEFINE_BOXED_TYPE (HeadlessSemaphore, headless_semaphore, semaphore_ref, headless_semaphore_unref)

gboolean
headless_vulkan_start (GBytes *uuid, GError **error)
{
  /* The stand-in's first device. */
  g_assert_cmpmem (g_bytes_get_data (uuid, NULL), g_bytes_get_size (uuid), (char[16]) { "GPU" }, 16);
  return TRUE;
}

HeadlessMemory *
headless_memory_new_image (guint texel_size, guint width, guint height, guint depth, guint layers, guint levels,
                           gboolean dedicated, gboolean color_attachment)
{
  HeadlessMemory *self = g_atomic_rc_box_new (HeadlessMemory);
  self->starts[0] = dedicated ? 0 : 3072;
  for (guint i = 0; i < levels; i++)
    self->starts[i + 1] =
      self->starts[i] + (size_t) texel_size * MAX (width >> i, 1) * MAX (height >> i, 1) * MAX (depth >> i, 1) * MAX (layers, 1);
  self->file = file_new (self->starts[levels]);
  return self;
}

HeadlessMemory *
headless_memory_new_buffer (guint64 size, gboolean dedicated)
{
  return headless_memory_new_image (1, size, 1, 0, 0, 1, dedicated, FALSE);
}

guint64
headless_memory_get_size (HeadlessMemory *self)
{
  return self->file.size;
}

guint64
headless_memory_get_offset (HeadlessMemory *self)
{
  return self->starts[0];
}

gint
headless_memory_export_fd (HeadlessMemory *self)
{
  return dup (self->file.fd);
}

void
headless_memory_write (HeadlessMemory *self, guint level, GBytes *bytes)
{
  g_return_if_fail (g_bytes_get_size (bytes) == self->starts[level + 1] - self->starts[level]);
  memcpy (self->file.start + self->starts[level], g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

GBytes *
headless_memory_read (HeadlessMemory *self, guint level)
{
  return g_bytes_new (self->file.start + self->starts[level], self->starts[level + 1] - self->starts[level]);
}

HeadlessSemaphore *
headless_semaphore_new (gboolean timeline)
{
  HeadlessSemaphore *self = g_atomic_rc_box_new (HeadlessSemaphore);
  self->file = file_new (sizeof (ExportedSemaphore));
  ((ExportedSemaphore *) self->file.start)->is_timeline = timeline;
  return self;
}

gint
headless_semaphore_export_fd (HeadlessSemaphore *self)
{
  return dup (self->file.fd);
}

void
headless_semaphore_set (HeadlessSemaphore *self, guint64 value)
{
  exported_semaphore_give (self->file.start, value);
}

gboolean
headless_semaphore_reaches (HeadlessSemaphore *self, guint64 value, guint within_ms)
{
  for (guint waited = 0; !exported_semaphore_take (self->file.start, value); g_usleep (1000))
    if (waited++ >= within_ms)
      return FALSE;
  return TRUE;
}

static gpointer
run_relay (gpointer data)
{
  g_autofree Relay *relay = data;
  if (headless_semaphore_reaches (relay->first, relay->value, G_MAXUINT))
    headless_semaphore_set (relay->next, relay->next_value);
  headless_semaphore_unref (relay->first);
  headless_semaphore_unref (relay->next);
  return NULL;
}

void
headless_semaphore_relay (HeadlessSemaphore *self, guint64 value, HeadlessSemaphore *next, guint64 next_value)
{
  Relay relay = { semaphore_ref (self), semaphore_ref (next), value, next_value };
  g_thread_unref (g_thread_new ("relay", run_relay, g_memdup2 (&relay, sizeof relay)));
}
