/* The Vulkan device, its one queue, and its memory. */

#include <string.h>

#include <gio/gio.h>

#include "device.h"

VkDevice device;
static VkPhysicalDevice gpu;
static VkQueue queue;
static VkCommandPool pool;

static gboolean
has_uuid (VkPhysicalDevice candidate, GBytes *uuid)
{
  VkPhysicalDeviceIDProperties ids = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES };
  vkGetPhysicalDeviceProperties2 (candidate, &(VkPhysicalDeviceProperties2) { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids });
  return g_bytes_get_size (uuid) == VK_UUID_SIZE && memcmp (ids.deviceUUID, g_bytes_get_data (uuid, NULL), VK_UUID_SIZE) == 0;
}

static VkPhysicalDevice
find_gpu (GBytes *uuid)
{
  VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3 };
  VkInstanceCreateInfo info = { VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application };
  VkInstance instance;
  VkPhysicalDevice all[64];
  guint count = G_N_ELEMENTS (all);
  if (vkCreateInstance (&info, NULL, &instance) != VK_SUCCESS)
    return NULL;
  if (vkEnumeratePhysicalDevices (instance, &count, all) < 0)
    count = 0;
  for (guint i = 0; i < count; i++)
    {
      VkPhysicalDeviceProperties properties;
      vkGetPhysicalDeviceProperties (all[i], &properties);
      if (properties.apiVersion >= VK_API_VERSION_1_3 && has_uuid (all[i], uuid))
        return all[i];
    }
  vkDestroyInstance (instance, NULL);
  return NULL;
}

gboolean
headless_vulkan_start (GBytes *uuid, GError **error)
{
  if (device)
    {
      if (has_uuid (gpu, uuid))
        return TRUE;
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BUSY, "Vulkan has been started on a GPU with another UUID");
      return FALSE;
    }
  if (!(gpu = find_gpu (uuid)))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "Vulkan 1.3 finds no GPU with the CUDA device's UUID");
      return FALSE;
    }
  const char *extensions[] = { VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME };
  VkPhysicalDeviceVulkan13Features newer = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .dynamicRendering = TRUE };
  VkPhysicalDeviceVulkan12Features features = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &newer, .timelineSemaphore = TRUE };
  /* NVIDIA's first family can do everything. */
  VkDeviceQueueCreateInfo queues = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float) { 1 } };
  VkDeviceCreateInfo info = {
    VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
    .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues,
    .enabledExtensionCount = G_N_ELEMENTS (extensions), .ppEnabledExtensionNames = extensions,
  };
  MUST (vkCreateDevice (gpu, &info, NULL, &device));
  vkGetDeviceQueue (device, 0, 0, &queue);
  MUST (vkCreateCommandPool (device, &(VkCommandPoolCreateInfo) { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO }, NULL, &pool));
  return TRUE;
}

VkDeviceMemory
allocate (VkMemoryRequirements needs, VkMemoryPropertyFlags properties, gconstpointer extras)
{
  VkPhysicalDeviceMemoryProperties all;
  VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, extras, needs.size };
  VkDeviceMemory memory;
  vkGetPhysicalDeviceMemoryProperties (gpu, &all);
  for (guint *type = &info.memoryTypeIndex; *type < all.memoryTypeCount; ++*type)
    if (needs.memoryTypeBits >> *type & 1 && (all.memoryTypes[*type].propertyFlags & properties) == properties)
      {
        MUST (vkAllocateMemory (device, &info, NULL, &memory));
        return memory;
      }
  g_error ("Vulkan has no such memory.");
}

HostBuffer
host_buffer_new (guint64 size)
{
  VkBufferCreateInfo info = {
    VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
  };
  VkMemoryRequirements needs;
  HostBuffer host;
  MUST (vkCreateBuffer (device, &info, NULL, &host.buffer));
  vkGetBufferMemoryRequirements (device, host.buffer, &needs);
  host.memory = allocate (needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, NULL);
  MUST (vkBindBufferMemory (device, host.buffer, host.memory, 0));
  MUST (vkMapMemory (device, host.memory, 0, size, 0, &host.bytes));
  return host;
}

void
host_buffer_free (HostBuffer host)
{
  vkDestroyBuffer (device, host.buffer, NULL);
  vkFreeMemory (device, host.memory, NULL);
}

VkCommandBuffer
commands_begin (void)
{
  VkCommandBufferAllocateInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1 };
  VkCommandBuffer commands;
  MUST (vkAllocateCommandBuffers (device, &info, &commands));
  MUST (vkBeginCommandBuffer (commands, &(VkCommandBufferBeginInfo) { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO }));
  return commands;
}

void
commands_end (VkCommandBuffer commands)
{
  VkMemoryBarrier for_host = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_HOST_READ_BIT };
  vkCmdPipelineBarrier (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &for_host, 0, NULL, 0, NULL);
  MUST (vkEndCommandBuffer (commands));
}

void
commands_free (VkCommandBuffer commands)
{
  vkFreeCommandBuffers (device, pool, 1, &commands);
}

void
submit (VkCommandBuffer commands, HeadlessSemaphore *after, guint64 wanted, HeadlessSemaphore *then, guint64 value)
{
  VkTimelineSemaphoreSubmitInfo values = { VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, !!after, &wanted, !!then, &value };
  VkSubmitInfo info = {
    VK_STRUCTURE_TYPE_SUBMIT_INFO, &values,
    !!after, after ? &after->semaphore : NULL, &(VkPipelineStageFlags) { VK_PIPELINE_STAGE_ALL_COMMANDS_BIT },
    !!commands, &commands,
    !!then, then ? &then->semaphore : NULL,
  };
  MUST (vkQueueSubmit (queue, 1, &info, NULL));
}

void
wait_until_idle (void)
{
  MUST (vkQueueWaitIdle (queue));
}
