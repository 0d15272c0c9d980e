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
 * @plugin: (nullable): the plugin that is being loaded, or `NULL`
 * @error: where to put the reason for a failure, or `NULL`
 *
 * Makes `cudagstkernel` known to GStreamer in this process, for when the plugin is not on its path. `plugin` is NULL then.
 *
 * Returns: `TRUE`, or `FALSE` with `error` set
 */
gboolean cuda_gst_video_register_elements (GstPlugin *plugin, GError **error);

/**
 * cuda_gst_video_share_context:
 * @element: a pipeline or another element, in the NULL state
 * @context: the context for its CUDA work
 * @error: where to put the reason for a failure, or `NULL`
 *
 * Has `element`, which is usually a pipeline, do its CUDA work in `context`. It needs no bus handler.
 *
 * Call it while the element is in the NULL state. It covers what is added to a bin later, and later starts too.
 *
 * Returns: `TRUE`, or `FALSE` with `error` set
 */
gboolean cuda_gst_video_share_context (GstElement *element, CudaGstContext *context, GError **error);

/**
 * cuda_gst_video_frame_get_caps:
 * @self: the `CudaGstVideoFrame`
 *
 * The caps, which also say how to read the colours.
 *
 * Returns: (transfer full) (nullable): the caps, which also say how to read the colours
 */
GstCaps *cuda_gst_video_frame_get_caps (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_duration:
 * @self: the `CudaGstVideoFrame`
 *
 * The duration in nanoseconds, or `GST_CLOCK_TIME_NONE`.
 *
 * Returns: the duration in nanoseconds, or `GST_CLOCK_TIME_NONE`
 */
GstClockTime cuda_gst_video_frame_get_duration (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_format:
 * @self: the `CudaGstVideoFrame`
 *
 * The format of the pixels.
 *
 * Returns: the format of the pixels
 */
GstVideoFormat cuda_gst_video_frame_get_format (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_height:
 * @self: the `CudaGstVideoFrame`
 *
 * The height in pixels. Where fields come in buffers of their own, it is the field's.
 *
 * Returns: the height in pixels
 */
guint cuda_gst_video_frame_get_height (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_n_planes:
 * @self: the `CudaGstVideoFrame`
 *
 * How many planes the format has.
 *
 * Returns: how many planes the format has
 */
guint cuda_gst_video_frame_get_n_planes (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_plane:
 * @self: the `CudaGstVideoFrame`
 * @index: which plane, counted from 0
 * @error: where to put the reason for a failure, or `NULL`
 *
 * A plane, counted from 0, of the shape [rows, columns], or [rows, columns, channels] if it has several.
 *
 * Its rows may be padded. For a kernel, its `get_buffer()` starts at its first row, and its first stride is the pitch.
 *
 * Returns: (transfer full): a plane, counted from 0, of the shape [rows, columns], or [rows, columns, channels] if it has several
 */
CudaGstTensor *cuda_gst_video_frame_get_plane (CudaGstVideoFrame *self, guint index, GError **error);

/**
 * cuda_gst_video_frame_get_pts:
 * @self: the `CudaGstVideoFrame`
 *
 * The presentation timestamp in nanoseconds, or `GST_CLOCK_TIME_NONE`.
 *
 * Returns: the presentation timestamp in nanoseconds, or `GST_CLOCK_TIME_NONE`
 */
GstClockTime cuda_gst_video_frame_get_pts (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_get_width:
 * @self: the `CudaGstVideoFrame`
 *
 * The width in pixels.
 *
 * Returns: the width in pixels
 */
guint cuda_gst_video_frame_get_width (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_has_pts:
 * @self: the `CudaGstVideoFrame`
 *
 * Whether it has a timestamp. GJS cannot hold `GST_CLOCK_TIME_NONE` exactly, and warns of that.
 *
 * Returns: whether it has a timestamp
 */
gboolean cuda_gst_video_frame_has_pts (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_is_writable:
 * @self: the `CudaGstVideoFrame`
 *
 * Whether the planes can be written to.
 *
 * Returns: whether the planes can be written to
 */
gboolean cuda_gst_video_frame_is_writable (CudaGstVideoFrame *self);

/**
 * cuda_gst_video_frame_new:
 * @stream: the stream that will use the frame
 * @caps: fixed caps of raw video in CUDA memory, with the format and the size
 * @error: where to put the reason for a failure, or `NULL`
 *
 * A writable frame in CUDA memory, with no defined content. Render into its planes, and then `push()` it.
 *
 * Returns: (transfer full): the new `CudaGstVideoFrame`
 */
CudaGstVideoFrame *cuda_gst_video_frame_new (CudaGstStream *stream, GstCaps *caps, GError **error);

/**
 * cuda_gst_video_frame_new_from_planes:
 * @stream: the stream that makes the pixels
 * @planes: (array length=n_planes) (nullable): the pixels of each plane
 * @n_planes: the length of `planes`
 * @caps: fixed caps of raw video, with the format and the size
 * @error: where to put the reason for a failure, or `NULL`
 *
 * Like `new_from_tensor()`, with a tensor for each plane, in the shape that `get_plane()` gives.
 *
 * Returns: (transfer full): the new `CudaGstVideoFrame`
 */
CudaGstVideoFrame *cuda_gst_video_frame_new_from_planes (CudaGstStream *stream, CudaGstTensor **planes, gsize n_planes, GstCaps *caps, GError **error);

/**
 * cuda_gst_video_frame_new_from_sample:
 * @stream: the stream that will use the frame
 * @sample: a buffer of raw video, with its caps
 * @writable: whether the planes are to be edited
 * @error: where to put the reason for a failure, or `NULL`
 *
 * The frame in `sample`, for work on `stream` or behind it. That is made to wait for the frame's producer.
 *
 * CUDA memory is used in place, and system memory is uploaded. A `writable` frame's buffer must have no holder but
 * the sample. Its edits reach the buffer when it is closed or dropped, which for system memory waits for them.
 *
 * Returns: (transfer full): the new `CudaGstVideoFrame`
 */
CudaGstVideoFrame *cuda_gst_video_frame_new_from_sample (CudaGstStream *stream, GstSample *sample, gboolean writable, GError **error);

/**
 * cuda_gst_video_frame_new_from_tensor:
 * @stream: the stream that makes the pixels
 * @tensor: all the pixels
 * @caps: fixed caps of raw video, with the format and the size
 * @error: where to put the reason for a failure, or `NULL`
 *
 * A frame in CUDA memory, with a copy of `tensor` that is made on `stream`.
 *
 * The shape is the plane's, or [planes, rows, columns] for planes that are alike, or [rows, columns] for NV12 and
 * its like, with the chroma's rows below the luma's.
 *
 * Returns: (transfer full): the new `CudaGstVideoFrame`
 */
CudaGstVideoFrame *cuda_gst_video_frame_new_from_tensor (CudaGstStream *stream, CudaGstTensor *tensor, GstCaps *caps, GError **error);

/**
 * cuda_gst_video_frame_pull:
 * @stream: the stream that will use the frame
 * @sink: an appsink
 * @writable: whether the planes are to be edited
 * @timeout: how long to wait, in nanoseconds
 * @error: where to put the reason for a failure, or `NULL`
 *
 * The next frame of an appsink, as `new_from_sample()` gives it. It waits for up to `timeout` nanoseconds.
 *
 * It is NULL if none came or the stream has ended, which the sink's `eos` tells apart. If an element of the
 * pipeline has failed, this fails with its message. If a `writable` frame's buffer is shared, the frame has a copy.
 *
 * Returns: (transfer full) (nullable): the frame, or `NULL` if none came
 */
CudaGstVideoFrame *cuda_gst_video_frame_pull (CudaGstStream *stream, GstElement *sink, gboolean writable, GstClockTime timeout, GError **error);

/**
 * cuda_gst_video_frame_push:
 * @self: the `CudaGstVideoFrame`
 * @source: an appsrc
 * @error: where to put the reason for a failure, or `NULL`
 *
 * Closes the frame, as `take_gst_buffer()` does, and pushes it into an appsrc, with its caps.
 *
 * It waits if the source has `block` set and is full. If an element has failed, so does this, and the frame stays
 * open. If the source is flushing or has ended, the frame is lost.
 *
 * Returns: `TRUE`, or `FALSE` with `error` set
 */
gboolean cuda_gst_video_frame_push (CudaGstVideoFrame *self, GstElement *source, GError **error);

/**
 * cuda_gst_video_frame_set_times:
 * @self: the `CudaGstVideoFrame`
 * @pts: when to show it, in nanoseconds, or `GST_CLOCK_TIME_NONE`
 * @duration: how long to show it, in nanoseconds, or `GST_CLOCK_TIME_NONE`
 * @error: where to put the reason for a failure, or `NULL`
 *
 * Sets the timestamp and the duration that `take_gst_buffer()` and `push()` give the buffer.
 *
 * Returns: `TRUE`, or `FALSE` with `error` set
 */
gboolean cuda_gst_video_frame_set_times (CudaGstVideoFrame *self, GstClockTime pts, GstClockTime duration, GError **error);

/**
 * cuda_gst_video_frame_take_gst_buffer:
 * @self: the `CudaGstVideoFrame`
 * @error: where to put the reason for a failure, or `NULL`
 *
 * Closes the frame and gives its buffer, with any edits. If those cannot be delivered, the frame stays open.
 *
 * Returns: (transfer full): the frame's buffer
 */
GstBuffer *cuda_gst_video_frame_take_gst_buffer (CudaGstVideoFrame *self, GError **error);

G_END_DECLS
