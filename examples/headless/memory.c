/* Buffers and images in memory that can be exported. */

#include "device.h"

#define OPAQUE_FD VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)

static HeadlessMemory *
memory_ref (HeadlessMemory *self)
{
  return g_rc_box_acquire (self);
}

static void
memory_clear (gpointer data)
{
  HeadlessMemory *self = data;
  vkDestroyBuffer (device, self->buffer, NULL);
  vkDestroyImage (device, self->image, NULL);
  vkFreeMemory (device, self->memory, NULL);
}

void
headless_memory_unref (HeadlessMemory *self)
{
  g_rc_box_release_full (self, memory_clear);
}

G_DEFINE_BOXED_TYPE (HeadlessMemory, headless_memory, memory_ref, headless_memory_unref)

static void
hand_over (VkCommandBuffer commands, HeadlessMemory *self, VkImageLayout layout, guint from, guint to)
{
  VkBufferMemoryBarrier buffer = {
    VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, NULL, ANY_ACCESS, ANY_ACCESS, from, to, self->buffer, 0, VK_WHOLE_SIZE,
  };
  VkImageMemoryBarrier image = {
    VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, NULL, ANY_ACCESS, ANY_ACCESS, layout, VK_IMAGE_LAYOUT_GENERAL, from, to, self->image,
    { VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS },
  };
  VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vkCmdPipelineBarrier (commands, all, all, 0, 0, NULL, !!self->buffer, &buffer, !!self->image, &image);
}

void
acquire (VkCommandBuffer commands, HeadlessMemory *self)
{
  hand_over (commands, self, VK_IMAGE_LAYOUT_GENERAL, VK_QUEUE_FAMILY_EXTERNAL, 0);
}

void
release (VkCommandBuffer commands, HeadlessMemory *self)
{
  hand_over (commands, self, VK_IMAGE_LAYOUT_GENERAL, 0, VK_QUEUE_FAMILY_EXTERNAL);
}

static void
run_once (VkCommandBuffer commands)
{
  commands_end (commands);
  submit (commands, NULL, 0, NULL, 0);
  wait_until_idle ();
  commands_free (commands);
}

static void
give_memory (HeadlessMemory *self, VkMemoryRequirements needs, gboolean dedicated)
{
  VkMemoryDedicatedAllocateInfo owner = { VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, NULL, self->image, self->buffer };
  VkExportMemoryAllocateInfo export = { VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, dedicated ? &owner : NULL, OPAQUE_FD };
  self->offset = dedicated ? 0 : 3 * needs.alignment;
  self->size = needs.size += self->offset;
  self->memory = allocate (needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &export);
}

HeadlessMemory *
headless_memory_new_buffer (guint64 size, gboolean dedicated)
{
  HeadlessMemory *self = g_rc_box_new (HeadlessMemory);
  *self = (HeadlessMemory) { .texel_size = size, .extent = { 1, 1, 1 }, .layers = 1 };
  VkExternalMemoryBufferCreateInfo external = { VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, OPAQUE_FD };
  VkBufferCreateInfo info = {
    VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external, .size = size,
    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
  };
  VkMemoryRequirements needs;
  MUST (vkCreateBuffer (device, &info, NULL, &self->buffer));
  vkGetBufferMemoryRequirements (device, self->buffer, &needs);
  give_memory (self, needs, dedicated);
  MUST (vkBindBufferMemory (device, self->buffer, self->memory, self->offset));
  return self;
}

HeadlessMemory *
headless_memory_new_image (guint texel_size, guint width, guint height, guint depth, guint layers, guint levels,
                           gboolean dedicated, gboolean color_attachment)
{
  const VkFormat formats[] = {
    [1] = VK_FORMAT_R8_UNORM, [2] = VK_FORMAT_R16_SFLOAT, [4] = VK_FORMAT_R8G8B8A8_UNORM,
    [8] = VK_FORMAT_R16G16B16A16_UINT, [16] = VK_FORMAT_R32G32B32A32_SFLOAT,
  };
  HeadlessMemory *self = g_rc_box_new (HeadlessMemory);
  *self = (HeadlessMemory) { .texel_size = texel_size, .extent = { width, height, MAX (depth, 1) }, .layers = MAX (layers, 1) };
  VkExternalMemoryImageCreateInfo external = { VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, NULL, OPAQUE_FD };
  VkImageCreateInfo info = {
    VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, &external,
    .imageType = depth ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, .format = formats[texel_size], .extent = self->extent,
    .mipLevels = levels, .arrayLayers = self->layers, .samples = VK_SAMPLE_COUNT_1_BIT, .tiling = VK_IMAGE_TILING_OPTIMAL,
    .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT
             | (color_attachment ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_STORAGE_BIT),
  };
  VkMemoryRequirements needs;
  MUST (vkCreateImage (device, &info, NULL, &self->image));
  vkGetImageMemoryRequirements (device, self->image, &needs);
  give_memory (self, needs, dedicated);
  MUST (vkBindImageMemory (device, self->image, self->memory, self->offset));

  VkCommandBuffer commands = commands_begin ();
  hand_over (commands, self, VK_IMAGE_LAYOUT_UNDEFINED, 0, VK_QUEUE_FAMILY_EXTERNAL);
  run_once (commands);
  return self;
}

guint64
headless_memory_get_size (HeadlessMemory *self)
{
  return self->size;
}

guint64
headless_memory_get_offset (HeadlessMemory *self)
{
  return self->offset;
}

gint
headless_memory_export_fd (HeadlessMemory *self)
{
  VkMemoryGetFdInfoKHR info = { VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, self->memory, OPAQUE_FD };
  int fd;
  MUST (EXTENSION (vkGetMemoryFdKHR) (device, &info, &fd));
  return fd;
}

static VkExtent3D
level_extent (HeadlessMemory *self, guint level)
{
  VkExtent3D base = self->extent;
  return (VkExtent3D) { MAX (base.width >> level, 1), MAX (base.height >> level, 1), MAX (base.depth >> level, 1) };
}

static guint64
level_size (HeadlessMemory *self, guint level)
{
  VkExtent3D extent = level_extent (self, level);
  return self->texel_size * extent.width * extent.height * extent.depth * self->layers;
}

void
copy_with_host (VkCommandBuffer commands, HeadlessMemory *self, guint level, HostBuffer host, gboolean to_host)
{
  VkBufferCopy bytes = { .size = level_size (self, 0) };
  VkBufferImageCopy texels = {
    .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, level, 0, self->layers }, .imageExtent = level_extent (self, level),
  };
  acquire (commands, self);
  if (self->buffer)
    vkCmdCopyBuffer (commands, to_host ? self->buffer : host.buffer, to_host ? host.buffer : self->buffer, 1, &bytes);
  else if (to_host)
    vkCmdCopyImageToBuffer (commands, self->image, VK_IMAGE_LAYOUT_GENERAL, host.buffer, 1, &texels);
  else
    vkCmdCopyBufferToImage (commands, host.buffer, self->image, VK_IMAGE_LAYOUT_GENERAL, 1, &texels);
  release (commands, self);
}

void
headless_memory_write (HeadlessMemory *self, guint level, GBytes *bytes)
{
  g_return_if_fail (g_bytes_get_size (bytes) == level_size (self, level));
  HostBuffer host = host_buffer_new (level_size (self, level));
  VkCommandBuffer commands = commands_begin ();
  memcpy (host.bytes, g_bytes_get_data (bytes, NULL), level_size (self, level));
  copy_with_host (commands, self, level, host, FALSE);
  run_once (commands);
  host_buffer_free (host);
}

GBytes *
headless_memory_read (HeadlessMemory *self, guint level)
{
  HostBuffer host = host_buffer_new (level_size (self, level));
  VkCommandBuffer commands = commands_begin ();
  copy_with_host (commands, self, level, host, TRUE);
  run_once (commands);
  GBytes *bytes = g_bytes_new (host.bytes, level_size (self, level));
  host_buffer_free (host);
  return bytes;
}
