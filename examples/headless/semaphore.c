/* Semaphores that can be exported. */

#include "device.h"

#define OPAQUE_FD VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT

static HeadlessSemaphore *
semaphore_ref (HeadlessSemaphore *self)
{
  return g_rc_box_acquire (self);
}

static void
semaphore_clear (gpointer self)
{
  vkDestroySemaphore (device, ((HeadlessSemaphore *) self)->semaphore, NULL);
}

void
headless_semaphore_unref (HeadlessSemaphore *self)
{
  g_rc_box_release_full (self, semaphore_clear);
}

G_DEFINE_BOXED_TYPE (HeadlessSemaphore, headless_semaphore, semaphore_ref, headless_semaphore_unref)

HeadlessSemaphore *
headless_semaphore_new (gboolean timeline)
{
  HeadlessSemaphore *self = g_rc_box_new (HeadlessSemaphore);
  VkExportSemaphoreCreateInfo export = { VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, NULL, OPAQUE_FD };
  VkSemaphoreTypeCreateInfo type = {
    VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, &export, timeline ? VK_SEMAPHORE_TYPE_TIMELINE : VK_SEMAPHORE_TYPE_BINARY,
  };
  VkSemaphoreCreateInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type };
  MUST (vkCreateSemaphore (device, &info, NULL, &self->semaphore));
  return self;
}

gint
headless_semaphore_export_fd (HeadlessSemaphore *self)
{
  VkSemaphoreGetFdInfoKHR info = { VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL, self->semaphore, OPAQUE_FD };
  int fd;
  MUST (EXTENSION (vkGetSemaphoreFdKHR) (device, &info, &fd));
  return fd;
}

void
headless_semaphore_set (HeadlessSemaphore *self, guint64 value)
{
  VkSemaphoreSignalInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, self->semaphore, value };
  MUST (vkSignalSemaphore (device, &info));
}

gboolean
headless_semaphore_reaches (HeadlessSemaphore *self, guint64 value, guint within_ms)
{
  VkSemaphoreWaitInfo info = { VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &self->semaphore, &value };
  VkResult result = vkWaitSemaphores (device, &info, within_ms * G_GUINT64_CONSTANT (1000000));
  if (result != VK_TIMEOUT)
    MUST (result);
  return result == VK_SUCCESS;
}

void
headless_semaphore_relay (HeadlessSemaphore *self, guint64 value, HeadlessSemaphore *next, guint64 next_value)
{
  submit (NULL, self, value, next, next_value);
}
