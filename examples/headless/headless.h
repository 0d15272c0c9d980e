/* Vulkan and OpenGL with no display: the other side for the example, the tests and the benchmark.
 *
 * It stands in for a renderer of your own. It has one device, and once started it takes any failure as fatal. */

#pragma once

#include <glib-object.h>

/**
 * headless_vulkan_start:
 * @uuid: from `cuda_gst_device_get_uuid()`, since Vulkan and CUDA may list the GPUs in different orders
 *
 * Opens that GPU. Call it before any other Vulkan function here.
 */
gboolean headless_vulkan_start (GBytes *uuid, GError **error);

/**
 * HeadlessMemory:
 *
 * A buffer or an image in memory that can be exported. Unless that is dedicated, it starts some way in.
 */
typedef struct _HeadlessMemory HeadlessMemory;
GType headless_memory_get_type (void);
void headless_memory_unref (HeadlessMemory *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HeadlessMemory, headless_memory_unref)

HeadlessMemory *headless_memory_new_buffer (guint64 size, gboolean dedicated);

/**
 * headless_memory_new_image:
 * @texel_size: 1, 2, 4, 8 or 16 bytes
 * @depth: 0 for a flat image
 * @layers: 0 for one that is not layered
 */
HeadlessMemory *headless_memory_new_image (guint texel_size, guint width, guint height, guint depth, guint layers,
                                           guint levels, gboolean dedicated, gboolean color_attachment);
guint64 headless_memory_get_size (HeadlessMemory *self);
guint64 headless_memory_get_offset (HeadlessMemory *self);
gint headless_memory_export_fd (HeadlessMemory *self);

/* These two take a whole buffer or one level of an image, packed, and wait for the copy. */
void headless_memory_write (HeadlessMemory *self, guint level, GBytes *bytes);
GBytes *headless_memory_read (HeadlessMemory *self, guint level);

/**
 * HeadlessSemaphore:
 *
 * A binary or a timeline semaphore that can be exported. The host can set and watch only the second kind.
 */
typedef struct _HeadlessSemaphore HeadlessSemaphore;
GType headless_semaphore_get_type (void);
void headless_semaphore_unref (HeadlessSemaphore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HeadlessSemaphore, headless_semaphore_unref)

HeadlessSemaphore *headless_semaphore_new (gboolean timeline);
gint headless_semaphore_export_fd (HeadlessSemaphore *self);
void headless_semaphore_set (HeadlessSemaphore *self, guint64 value);
gboolean headless_semaphore_reaches (HeadlessSemaphore *self, guint64 value, guint within_ms);

/**
 * headless_semaphore_relay:
 *
 * Has the GPU wait for this semaphore, and then signal @next.
 */
void headless_semaphore_relay (HeadlessSemaphore *self, guint64 value, HeadlessSemaphore *next, guint64 next_value);

/**
 * HeadlessScene:
 *
 * Renders an RGBA frame, and shows on an imaginary screen the result that someone else has made of it.
 */
typedef struct _HeadlessScene HeadlessScene;
GType headless_scene_get_type (void);
void headless_scene_unref (HeadlessScene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HeadlessScene, headless_scene_unref)

HeadlessScene *headless_scene_new (guint width, guint height);

/**
 * headless_scene_get_frame:
 *
 * Returns: (transfer none): a dedicated colour attachment
 */
HeadlessMemory *headless_scene_get_frame (HeadlessScene *self);

/**
 * headless_scene_get_result:
 *
 * Returns: (transfer none): a dedicated image
 */
HeadlessMemory *headless_scene_get_result (HeadlessScene *self);

/**
 * headless_scene_get_screen:
 *
 * Returns: (transfer none):
 */
HeadlessMemory *headless_scene_get_screen (HeadlessScene *self);

/**
 * headless_scene_get_timeline:
 *
 * Returns: (transfer none):
 */
HeadlessSemaphore *headless_scene_get_timeline (HeadlessScene *self);

/* Queues the frame's rendering, which takes the timeline to `drawn`. */
void headless_scene_draw (HeadlessScene *self, guint64 drawn);

/* Once the timeline is at `ready`, the GPU copies the result to the screen. This waits for that. */
void headless_scene_show (HeadlessScene *self, guint64 ready);

/* The same two steps by way of the host, through one frame's worth of memory at this address. Both wait. */
guint64 headless_scene_get_host_address (HeadlessScene *self);
void headless_scene_draw_to_host (HeadlessScene *self);
void headless_scene_show_from_host (HeadlessScene *self);

/**
 * headless_gl_start:
 *
 * Makes an OpenGL context on EGL's first device, or on its software one, and makes it current.
 */
gboolean headless_gl_start (gboolean in_software, GError **error);
void headless_gl_set_current (gboolean current);
void headless_gl_stop (void);

guint headless_gl_new_buffer (GBytes *bytes);
GBytes *headless_gl_read_buffer (guint name);

/**
 * headless_gl_new_texture:
 * @target: such as `GL_TEXTURE_2D`. The texels are `GL_RGBA8`.
 * @depth: the slices or the layers, where the target has any
 */
guint headless_gl_new_texture (guint target, guint width, guint height, guint depth, guint levels);
void headless_gl_write_texture (guint name, guint level, GBytes *bytes);
GBytes *headless_gl_read_texture (guint name, guint level);
