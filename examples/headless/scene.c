/* A renderer. Its commands are recorded once. */

#include "device.h"

#include "scene.frag.h"
#include "scene.vert.h"

struct _HeadlessScene {
  HeadlessMemory *frame, *result, *screen;
  HeadlessSemaphore *timeline;
  HostBuffer host;
  VkImageView target;
  VkPipelineLayout layout;
  VkPipeline pipeline;
  VkCommandBuffer draw, show, draw_to_host, show_from_host;
};

static const VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;

static HeadlessScene *
scene_ref (HeadlessScene *self)
{
  return g_rc_box_acquire (self);
}

static void
scene_clear (gpointer data)
{
  HeadlessScene *self = data;
  wait_until_idle ();
  commands_free (self->draw);
  commands_free (self->show);
  commands_free (self->draw_to_host);
  commands_free (self->show_from_host);
  vkDestroyPipeline (device, self->pipeline, NULL);
  vkDestroyPipelineLayout (device, self->layout, NULL);
  vkDestroyImageView (device, self->target, NULL);
  host_buffer_free (self->host);
  headless_semaphore_unref (self->timeline);
  headless_memory_unref (self->frame);
  headless_memory_unref (self->result);
  headless_memory_unref (self->screen);
}

void
headless_scene_unref (HeadlessScene *self)
{
  g_rc_box_release_full (self, scene_clear);
}

G_DEFINE_BOXED_TYPE (HeadlessScene, headless_scene, scene_ref, headless_scene_unref)

static VkPipelineShaderStageCreateInfo
load_shader (VkShaderStageFlagBits stage, const uint32_t *code, size_t size)
{
  VkShaderModuleCreateInfo module = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code };
  VkPipelineShaderStageCreateInfo info = { VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .pName = "main" };
  MUST (vkCreateShaderModule (device, &module, NULL, &info.module));
  return info;
}

static void
make_pipeline (HeadlessScene *self, VkRect2D area)
{
  VkPipelineShaderStageCreateInfo stages[] = {
    load_shader (VK_SHADER_STAGE_VERTEX_BIT, scene_vert, sizeof scene_vert),
    load_shader (VK_SHADER_STAGE_FRAGMENT_BIT, scene_frag, sizeof scene_frag),
  };
  VkPipelineLayoutCreateInfo layout = { VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO };
  MUST (vkCreatePipelineLayout (device, &layout, NULL, &self->layout));
  VkGraphicsPipelineCreateInfo info = {
    VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
    &(VkPipelineRenderingCreateInfo) { VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1, &format },
    .stageCount = G_N_ELEMENTS (stages), .pStages = stages, .layout = self->layout,
    .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo) { VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO },
    .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo) {
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST },
    .pViewportState = &(VkPipelineViewportStateCreateInfo) {
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1, &(VkViewport) { 0, 0, area.extent.width, area.extent.height, 0, 1 }, .scissorCount = 1, &area },
    .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo) {
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1 },
    .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo) {
      VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT },
    .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo) {
      VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1, &(VkPipelineColorBlendAttachmentState) { .colorWriteMask = 0xf } },
  };
  MUST (vkCreateGraphicsPipelines (device, NULL, 1, &info, NULL, &self->pipeline));
  for (guint i = 0; i < G_N_ELEMENTS (stages); i++)
    vkDestroyShaderModule (device, stages[i].module, NULL);
}

static VkCommandBuffer
begin_with_drawing (HeadlessScene *self, VkRect2D area)
{
  VkRenderingAttachmentInfo target = {
    VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = self->target, .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
    .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .storeOp = VK_ATTACHMENT_STORE_OP_STORE, .clearValue.color.float32 = { 0.05, 0.05, 0.1, 1 },
  };
  VkRenderingInfo info = { VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = area, .layerCount = 1, .colorAttachmentCount = 1, &target };
  VkCommandBuffer commands = commands_begin ();
  acquire (commands, self->frame);
  vkCmdBeginRendering (commands, &info);
  vkCmdBindPipeline (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, self->pipeline);
  vkCmdDraw (commands, 12 * 3, 1, 0, 0);
  vkCmdEndRendering (commands);
  release (commands, self->frame);
  return commands;
}

static VkCommandBuffer
begin_with_showing (HeadlessScene *self)
{
  VkImageSubresourceLayers base = { VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1 };
  VkImageCopy whole = { .srcSubresource = base, .dstSubresource = base, .extent = self->screen->extent };
  VkCommandBuffer commands = commands_begin ();
  acquire (commands, self->result);
  acquire (commands, self->screen);
  vkCmdCopyImage (commands, self->result->image, VK_IMAGE_LAYOUT_GENERAL, self->screen->image, VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
  release (commands, self->result);
  release (commands, self->screen);
  return commands;
}

HeadlessScene *
headless_scene_new (guint width, guint height)
{
  HeadlessScene *self = g_rc_box_new (HeadlessScene);
  VkRect2D area = { .extent = { width, height } };
  self->frame = headless_memory_new_image (4, width, height, 0, 0, 1, TRUE, TRUE);
  self->result = headless_memory_new_image (4, width, height, 0, 0, 1, TRUE, FALSE);
  self->screen = headless_memory_new_image (4, width, height, 0, 0, 1, TRUE, FALSE);
  self->timeline = headless_semaphore_new (TRUE);
  self->host = host_buffer_new (4 * (guint64) width * height);
  VkImageViewCreateInfo view = {
    VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = self->frame->image, .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
    .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
  };
  MUST (vkCreateImageView (device, &view, NULL, &self->target));
  make_pipeline (self, area);

  commands_end (self->draw = begin_with_drawing (self, area));
  commands_end (self->show = begin_with_showing (self));
  copy_with_host (self->draw_to_host = begin_with_drawing (self, area), self->frame, 0, self->host, TRUE);
  commands_end (self->draw_to_host);
  copy_with_host (self->show_from_host = commands_begin (), self->screen, 0, self->host, FALSE);
  commands_end (self->show_from_host);
  return self;
}

HeadlessMemory *
headless_scene_get_frame (HeadlessScene *self)
{
  return self->frame;
}

HeadlessMemory *
headless_scene_get_result (HeadlessScene *self)
{
  return self->result;
}

HeadlessMemory *
headless_scene_get_screen (HeadlessScene *self)
{
  return self->screen;
}

HeadlessSemaphore *
headless_scene_get_timeline (HeadlessScene *self)
{
  return self->timeline;
}

void
headless_scene_draw (HeadlessScene *self, guint64 drawn)
{
  submit (self->draw, NULL, 0, self->timeline, drawn);
}

void
headless_scene_show (HeadlessScene *self, guint64 ready)
{
  submit (self->show, self->timeline, ready, NULL, 0);
  wait_until_idle ();
}

guint64
headless_scene_get_host_address (HeadlessScene *self)
{
  return (guintptr) self->host.bytes;
}

void
headless_scene_draw_to_host (HeadlessScene *self)
{
  submit (self->draw_to_host, NULL, 0, NULL, 0);
  wait_until_idle ();
}

void
headless_scene_show_from_host (HeadlessScene *self)
{
  submit (self->show_from_host, NULL, 0, NULL, 0);
  wait_until_idle ();
}
