/* What the Vulkan files share. */

#pragma once

#include <vulkan/vulkan.h>

#include "headless.h"

#define MUST(call) G_STMT_START { VkResult result_ = (call); if (result_ != VK_SUCCESS) g_error ("%s gave %d", #call, result_); } G_STMT_END
#define EXTENSION(name) ((PFN_##name) vkGetDeviceProcAddr (device, #name))

extern VkDevice device;

struct _HeadlessMemory {
  VkDeviceMemory memory;
  guint64 size, offset;
  /* It has one of these two. A buffer counts as a row of bytes. */
  VkBuffer buffer;
  VkImage image;
  guint64 texel_size;
  VkExtent3D extent;
  guint layers;
};

struct _HeadlessSemaphore {
  VkSemaphore semaphore;
};

typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
  gpointer bytes;
} HostBuffer;

VkDeviceMemory allocate (VkMemoryRequirements needs, VkMemoryPropertyFlags properties, gconstpointer extras);
HostBuffer host_buffer_new (guint64 size);
void host_buffer_free (HostBuffer host);

VkCommandBuffer commands_begin (void);
void commands_end (VkCommandBuffer commands);
void commands_free (VkCommandBuffer commands);
/* Any of the three may be NULL. */
void submit (VkCommandBuffer commands, HeadlessSemaphore *after, guint64 wanted, HeadlessSemaphore *then, guint64 value);
void wait_until_idle (void);

/* Between these two the memory is Vulkan's, and outside them the importer's. */
void acquire (VkCommandBuffer commands, HeadlessMemory *memory);
void release (VkCommandBuffer commands, HeadlessMemory *memory);
void copy_with_host (VkCommandBuffer commands, HeadlessMemory *memory, guint level, HostBuffer host, gboolean to_host);
