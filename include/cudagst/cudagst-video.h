/* Generated from the Rust source by scripts/regenerate. SPDX-License-Identifier: MIT */

#pragma once

#include <cudagst/cudagst.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

/**
 * CudaGstVideoFrame:
 *
 * A video frame on the GPU, whose planes are tensors.
 *
 * Closing it closes the planes that it gave out, and their buffers, as does dropping a writable one.
 * GStreamer gets its buffer back once every other view of them is gone too, and all work on them is done.
 */
typedef struct _CudaGstVideoFrame CudaGstVideoFrame;
GType cuda_gst_video_frame_get_type (void);
#define CUDA_GST_VIDEO_TYPE_FRAME (cuda_gst_video_frame_get_type ())
#define CUDA_GST_VIDEO_FRAME(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), CUDA_GST_VIDEO_TYPE_FRAME, CudaGstVideoFrame))
#define CUDA_GST_VIDEO_IS_FRAME(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), CUDA_GST_VIDEO_TYPE_FRAME))
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaGstVideoFrame, g_object_unref)

/**
 * CudaGstVideoFrame:format:
 *
 * The format of the pixels.
 */

/**
 * CudaGstVideoFrame:height:
 *
 * The height in pixels. Where fields come in buffers of their own, it is the field's.
 */

/**
 * CudaGstVideoFrame:n-planes:
 *
 * How many planes the format has.
 */

/**
 * CudaGstVideoFrame:width:
 *
 * The width in pixels.
 */

/**
 * CudaGstVideoFrame:writable:
 *
 * Whether the planes can be written to.
 */

/**
 * cuda_gst_video_register_elements:
 * @plugin: (nullable):
 * @error:
 *
 * Makes `cudagstkernel` known to GStreamer in this process, for when the plugin is not on its path. `plugin` is NULL then.
 */
gboolean cuda_gst_video_register_elements (GstPlugin *plugin, GError **error);

/**
 * cuda_gst_video_share_context:
 * @element:
 * @context:
 * @error:
 *
 * Has `element`, which is usually a pipeline, do its CUDA work in `context`. It needs no bus handler.
 *
 * Call it while the element is in the NULL state. It covers what is added to a bin later, and later starts too.
 */
gboolean cuda_gst_video_share_context (GstElement *element, CudaGstContext *context, GError **error);

/**
 * cuda_gst_video_frame_get_caps:
 * @self:
 *
 * The caps, which also say how to read the colours.
 *
 * Returns: (transfer full) (nullable):
 */
GstCaps *cuda_gst_video_frame_get_caps (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_duration:
 * @self:
 *
 * The duration in nanoseconds, or `GST_CLOCK_TIME_NONE`.
 */
GstClockTime cuda_gst_video_frame_get_duration (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_format:
 * @self:
 *
 * The format of the pixels.
 */
GstVideoFormat cuda_gst_video_frame_get_format (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_height:
 * @self:
 *
 * The height in pixels. Where fields come in buffers of their own, it is the field's.
 */
guint cuda_gst_video_frame_get_height (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_n_planes:
 * @self:
 *
 * How many planes the format has.
 */
guint cuda_gst_video_frame_get_n_planes (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_plane:
 * @self:
 * @index:
 * @error:
 *
 * A plane, counted from 0, of the shape [rows, columns], or [rows, columns, channels] if it has several.
 *
 * Its rows may be padded. For a kernel, its `get_buffer()` starts at its first row, and its first stride is the pitch.
 *
 * Returns: (transfer full):
 */
CudaGstTensor *cuda_gst_video_frame_get_plane (CudaGstVideoFrame *self, guint index, GError **error);

/**
 * cuda_gst_video_frame_get_pts:
 * @self:
 *
 * The presentation timestamp in nanoseconds, or `GST_CLOCK_TIME_NONE`.
 */
GstClockTime cuda_gst_video_frame_get_pts (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_width:
 * @self:
 *
 * The width in pixels.
 */
guint cuda_gst_video_frame_get_width (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_has_pts:
 * @self:
 *
 * Whether it has a timestamp. GJS cannot hold `GST_CLOCK_TIME_NONE` exactly, and warns of that.
 */
gboolean cuda_gst_video_frame_has_pts (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_is_writable:
 * @self:
 *
 * Whether the planes can be written to.
 */
gboolean cuda_gst_video_frame_is_writable (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_new_from_planes:
 * @stream:
 * @planes: (array length=n_planes) (nullable):
 * @n_planes:
 * @caps:
 * @error:
 *
 * Like `new_from_tensor()`, with a tensor for each plane, in the shape that `get_plane()` gives.
 *
 * Returns: (transfer full):
 */
CudaGstVideoFrame *cuda_gst_video_frame_new_from_planes (CudaGstStream *stream, CudaGstTensor **planes, gsize n_planes, GstCaps *caps, GError **error);

/**
 * cuda_gst_video_frame_new_from_sample:
 * @stream:
 * @sample:
 * @writable:
 * @error:
 *
 * The frame in `sample`, for work on `stream` or behind it. That is made to wait for the frame's producer.
 *
 * CUDA memory is used in place, and system memory is uploaded. A `writable` frame's buffer must have no holder but
 * the sample. Its edits reach the buffer when it is closed or dropped, which for system memory waits for them.
 *
 * Returns: (transfer full):
 */
CudaGstVideoFrame *cuda_gst_video_frame_new_from_sample (CudaGstStream *stream, GstSample *sample, gboolean writable, GError **error);

/**
 * cuda_gst_video_frame_new_from_tensor:
 * @stream:
 * @tensor:
 * @caps:
 * @error:
 *
 * A frame in CUDA memory, with what the work that is queued so far leaves in `tensor`. Do not change that again.
 *
 * The shape is the plane's, or [planes, rows, columns] for planes that are alike, or [rows, columns] for NV12 and
 * its like, with the chroma's rows below the luma's. Where GStreamer needs a copy, that is made on `stream`.
 *
 * Returns: (transfer full):
 */
CudaGstVideoFrame *cuda_gst_video_frame_new_from_tensor (CudaGstStream *stream, CudaGstTensor *tensor, GstCaps *caps, GError **error);

/**
 * cuda_gst_video_frame_pull:
 * @stream:
 * @sink:
 * @writable:
 * @timeout:
 * @error:
 *
 * The next frame of an appsink, as `new_from_sample()` gives it. It waits for up to `timeout` nanoseconds.
 *
 * It is NULL if none came or the stream has ended, which the sink's `eos` tells apart. If a `writable` frame's
 * buffer is shared, the frame has a copy of it.
 *
 * Returns: (transfer full) (nullable):
 */
CudaGstVideoFrame *cuda_gst_video_frame_pull (CudaGstStream *stream, GstElement *sink, gboolean writable, GstClockTime timeout, GError **error);

/**
 * cuda_gst_video_frame_push:
 * @self:
 * @source:
 * @error:
 *
 * Closes the frame, as `take_gst_buffer()` does, and pushes it into an appsrc, with its caps.
 *
 * It waits if the source has `block` set and is full. If the source is flushing or has ended, the frame is lost.
 */
gboolean cuda_gst_video_frame_push (CudaGstVideoFrame *self, GstElement *source, GError **error);

/**
 * cuda_gst_video_frame_set_times:
 * @self:
 * @pts:
 * @duration:
 * @error:
 *
 * Sets the timestamp and the duration that `take_gst_buffer()` and `push()` give the buffer.
 */
gboolean cuda_gst_video_frame_set_times (CudaGstVideoFrame *self, GstClockTime pts, GstClockTime duration, GError **error);

/**
 * cuda_gst_video_frame_take_gst_buffer:
 * @self:
 * @error:
 *
 * Closes the frame and gives its buffer, with any edits. If those cannot be delivered, the frame stays open.
 *
 * Returns: (transfer full):
 */
GstBuffer *cuda_gst_video_frame_take_gst_buffer (CudaGstVideoFrame *self, GError **error);

G_END_DECLS
