/* GStreamer's frames from C, and what the core has for such libraries alone. */

#include <cudagst/cudagst-video.h>

static CudaGstContext *context;
static CudaGstStream *stream;
static GError *error;

static void
assert_refused (gboolean succeeded, CudaGstError code)
{
  g_assert_false (succeeded);
  g_assert_error (error, CUDA_GST_ERROR, (int) code);
  g_clear_error (&error);
}

static void
test_an_edit (void)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string ("video/x-raw,format=GRAY8,width=4,height=1");
  GstBuffer *buffer = gst_buffer_new_memdup ("grey", 4);
  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);
  assert_refused (!!cuda_gst_video_frame_new_from_sample (stream, sample, TRUE, &error), CUDA_GST_ERROR_NOT_PERMITTED);
  gst_buffer_unref (buffer);

  g_autoptr (CudaGstVideoFrame) frame = cuda_gst_video_frame_new_from_sample (stream, sample, TRUE, &error);
  g_assert_no_error (error);
  g_autoptr (CudaGstTensor) plane = cuda_gst_video_frame_get_plane (frame, 0, NULL);
  g_autoptr (GBytes) edit = g_bytes_new_static ("gray", 4);
  g_assert_true (cuda_gst_tensor_write (plane, stream, edit, NULL));
  cuda_gst_resource_close (CUDA_GST_RESOURCE (frame));
  g_assert_cmpint (gst_buffer_memcmp (buffer, 0, "gray", 4), ==, 0);
}

static void
test_wrong_arguments (void)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string ("video/x-raw(memory:CUDAMemory),format=RGB,width=4,height=1");
  assert_refused (!!cuda_gst_video_frame_new_from_sample (stream, NULL, FALSE, &error), CUDA_GST_ERROR_INVALID_VALUE);
  assert_refused (!!cuda_gst_video_frame_new_from_sample (stream, (GstSample *) caps, FALSE, &error), CUDA_GST_ERROR_INVALID_VALUE);
  assert_refused (!!cuda_gst_video_frame_new_from_planes (stream, NULL, 1, caps, &error), CUDA_GST_ERROR_INVALID_VALUE);
  assert_refused (!!cuda_gst_video_frame_new_from_tensor (stream, (CudaGstTensor *) stream, caps, &error), CUDA_GST_ERROR_INVALID_VALUE);
  assert_refused (cuda_gst_video_share_context (NULL, context, &error), CUDA_GST_ERROR_INVALID_VALUE);
  assert_refused (!!cuda_gst_video_frame_take_gst_buffer (NULL, &error), CUDA_GST_ERROR_INVALID_VALUE);
}

static void
count (gpointer counter)
{
  g_atomic_int_inc ((int *) counter);
}

static void
test_a_subclass_of_resource (void)
{
  int released = 0;
  GType type = g_type_register_static_simple (CUDA_GST_TYPE_RESOURCE, "Subclass", sizeof (GObjectClass), NULL, sizeof (GObject), NULL, 0);
  g_autoptr (CudaGstResource) object = g_object_new (type, NULL);
  g_assert_true (cuda_gst_resource_is_closed (object) && cuda_gst_resource_open (object, context, count, &released, NULL));
  assert_refused (cuda_gst_resource_open (object, context, NULL, NULL, &error), CUDA_GST_ERROR_INVALID_VALUE);
  g_autoptr (CudaGstContext) found = cuda_gst_resource_get_context (object);
  g_assert_true (found == context && !cuda_gst_resource_is_closed (object) && released == 0);
  cuda_gst_resource_close (object);
  g_assert_true (cuda_gst_resource_is_closed (object) && released == 1);
}

static void
test_borrowed_memory_goes_back_unasked (void)
{
  static int released;
  g_autoptr (CudaGstBuffer) memory = cuda_gst_buffer_new_shareable (context, 4, NULL);
  g_autoptr (CudaGstBuffer) gate = cuda_gst_buffer_new_pinned (context, 4, NULL);
  g_autoptr (CudaGstMemOp) wait = cuda_gst_mem_op_new_wait_value32 (gate, 0, 1, 0, NULL);
  volatile guint32 *flag = (guint32 *) cuda_gst_buffer_get_host_address (gate);
  *flag = 0;
  g_assert_true (cuda_gst_stream_batch_mem_op (stream, &wait, 1, NULL));
  g_object_unref (cuda_gst_buffer_new_on_loan (stream, cuda_gst_buffer_get_address (memory), 4, TRUE, count, &released, NULL));
  g_usleep (20000);
  g_assert_cmpint (g_atomic_int_get (&released), ==, 0);
  *flag = 1;
  for (int naps = 0; naps < 10000 && !g_atomic_int_get (&released); naps++)
    g_usleep (1000);
  g_assert_cmpint (g_atomic_int_get (&released), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gst_init (NULL, NULL);
  context = cuda_gst_context_get_default (&error);
  g_assert_no_error (error);
  stream = cuda_gst_stream_new (context, NULL);

  g_test_add_func ("/an-edit", test_an_edit);
  g_test_add_func ("/wrong-arguments", test_wrong_arguments);
  g_test_add_func ("/a-subclass-of-resource", test_a_subclass_of_resource);
  g_test_add_func ("/borrowed-memory-goes-back-unasked", test_borrowed_memory_goes_back_unasked);
  return g_test_run ();
}
