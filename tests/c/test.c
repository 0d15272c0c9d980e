/* What only C can see: the heap, every kind of GValue, and pointers of the wrong kind. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#include <cudagst/cudagst.h>

static const char SOURCE[] =
  "extern \"C\" __global__ void store(long long value, long long *out) { if (out) *out = value; }\n"
  "extern \"C\" __global__ void axpy(float a, const float *x, const float *y, float *out, int n) {}\n";

static CudaGstContext *context;
static CudaGstStream *stream;
static CudaGstModule *module;
static CudaGstLaunchConfig *one;
static GError *error;

#define ASSERT_FAILS(call, code, words)                          \
  G_STMT_START {                                                 \
    g_assert_false (call);                                       \
    g_assert_error (error, CUDA_GST_ERROR, CUDA_GST_ERROR_##code); \
    g_assert_nonnull (strstr (error->message, words));           \
    g_clear_error (&error);                                      \
  } G_STMT_END

extern void *__libc_malloc (size_t), *__libc_calloc (size_t, size_t), *__libc_realloc (void *, size_t);
static __thread gboolean counting;
static int allocations;

/* The stand-in driver allocates through GLib, and the real one on its own account. */
static void
count_allocation (void *caller)
{
  Dl_info info;
  if (counting && dladdr (caller, &info) && strstr (info.dli_fname, "libcudagst"))
    allocations++;
}

void *
malloc (size_t size)
{
  count_allocation (__builtin_return_address (0));
  return __libc_malloc (size);
}

void *
calloc (size_t count, size_t size)
{
  count_allocation (__builtin_return_address (0));
  return __libc_calloc (count, size);
}

void *
realloc (void *block, size_t size)
{
  count_allocation (__builtin_return_address (0));
  return __libc_realloc (block, size);
}

static void
test_a_struct_by_its_fields (void)
{
  const char *source = "struct P { int n; float gain; }; __global__ void k(P p) {}";
  g_autoptr (CudaGstModule) own = cuda_gst_module_new_from_source (context, source, NULL, NULL);
  g_autoptr (CudaGstKernel) kernel = cuda_gst_module_get_kernel (own, "k", NULL);
  g_autoptr (CudaGstAggregate) fields = cuda_gst_aggregate_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GValue) number = G_VALUE_INIT, argument = G_VALUE_INIT;
  g_value_set_static_boxed (g_value_init (&argument, cuda_gst_aggregate_get_type ()), fields);
  g_value_set_int (g_value_init (&number, G_TYPE_INT), 3);
  g_assert_true (cuda_gst_aggregate_set (fields, "n", &number, NULL));
  g_assert_false (cuda_gst_kernel_launch (kernel, stream, one, &argument, 1, &error));
  g_assert_nonnull (strstr (error->message, "gain got no value"));
  g_assert_true (cuda_gst_aggregate_set (fields, "gain", &number, NULL));
  cuda_gst_push_range ("a struct");
  g_assert_true (cuda_gst_kernel_launch (kernel, stream, one, &argument, 1, NULL));
  cuda_gst_pop_range ();
}

static void
test_launch_allocates_nothing (void)
{
  const guint64 n = 4;
  g_autoptr (CudaGstKernel) kernel = cuda_gst_module_get_kernel (module, "axpy", NULL);
  g_autoptr (CudaGstStream) other = cuda_gst_stream_new (context, NULL);
  g_autoptr (CudaGstTensor) tensor = cuda_gst_tensor_new (stream, CUDA_GST_DATA_TYPE_FLOAT32, &n, 1, NULL);
  GValue args[5] = { G_VALUE_INIT };
  g_value_set_double (g_value_init (&args[0], G_TYPE_DOUBLE), 2);
  for (int i = 1; i < 4; i++)
    g_value_init_from_instance (&args[i], tensor);
  g_value_set_int (g_value_init (&args[4], G_TYPE_INT), n);
  g_autoptr (CudaGstLaunch) bound = cuda_gst_kernel_bind (kernel, one, args, 5, NULL);
  g_assert_true (cuda_gst_stream_synchronize (stream, NULL));

  counting = TRUE;
  for (int i = 0; i < 50; i++)
    {
      g_assert_true (cuda_gst_kernel_launch (kernel, i % 2 ? other : stream, one, args, 5, NULL));
      g_assert_true (cuda_gst_launch_run (bound, stream, NULL));
    }
  g_assert_cmpint (allocations, ==, 0);
  /* An error's message shows that the counter works. */
  g_assert_false (cuda_gst_kernel_launch (kernel, stream, one, args, 4, NULL));
  counting = FALSE;
  g_assert_cmpint (allocations, >, 0);
  for (int i = 0; i < 5; i++)
    g_value_unset (&args[i]);
}

/* The number that `store` got: from its result on a GPU, and else from the stand-in's record. */
static gint64
stored (CudaGstBuffer *out)
{
  const char *path = g_getenv ("CUDAGST_DRIVER_LIBRARY");
  const guint *record = path ? dlsym (dlopen (path, RTLD_NOW), "standInLastLaunch") : NULL;
  gint64 value;
  g_assert_true (cuda_gst_buffer_read_into (out, stream, 0, &value, sizeof value, NULL));
  if (record)
    memcpy (&value, record + 15, sizeof value);
  return value;
}

static void
test_every_kind_of_number (void)
{
  g_autoptr (CudaGstKernel) kernel = cuda_gst_module_get_kernel (module, "store", NULL);
  g_autoptr (CudaGstBuffer) out = cuda_gst_buffer_new (stream, 8, NULL);
  GValue args[2] = { G_VALUE_INIT };
  g_value_init_from_instance (&args[1], out);

#define ASSERT_ARRIVES(type, set, number)                                    \
  set (g_value_init (&args[0], type), number);                               \
  g_assert_true (cuda_gst_kernel_launch (kernel, stream, one, args, 2, NULL)); \
  g_assert_cmpint (stored (out), ==, number);                                \
  g_value_unset (&args[0])

  ASSERT_ARRIVES (G_TYPE_BOOLEAN, g_value_set_boolean, TRUE);
  ASSERT_ARRIVES (G_TYPE_CHAR, g_value_set_schar, -128);
  ASSERT_ARRIVES (G_TYPE_UCHAR, g_value_set_uchar, 255);
  ASSERT_ARRIVES (G_TYPE_INT, g_value_set_int, G_MININT);
  ASSERT_ARRIVES (G_TYPE_UINT, g_value_set_uint, G_MAXUINT);
  ASSERT_ARRIVES (G_TYPE_LONG, g_value_set_long, G_MINLONG);
  ASSERT_ARRIVES (G_TYPE_ULONG, g_value_set_ulong, G_MAXLONG);
  ASSERT_ARRIVES (G_TYPE_INT64, g_value_set_int64, G_MININT64);
  ASSERT_ARRIVES (G_TYPE_UINT64, g_value_set_uint64, G_MAXINT64);
  ASSERT_ARRIVES (G_TYPE_FLOAT, g_value_set_float, -16777215);
  ASSERT_ARRIVES (G_TYPE_DOUBLE, g_value_set_double, 9007199254740991);
  ASSERT_ARRIVES (cuda_gst_result_get_type (), g_value_set_enum, CUDA_ERROR_NO_DEVICE);
  ASSERT_ARRIVES (G_TYPE_IO_CONDITION, g_value_set_flags, G_IO_IN | G_IO_HUP);

  g_value_set_float (g_value_init (&args[0], G_TYPE_FLOAT), 16777216);
  ASSERT_FAILS (cuda_gst_kernel_launch (kernel, stream, one, args, 2, &error), INVALID_VALUE, "too large to be exact");
  g_value_unset (&args[1]);
}

static void
test_every_kind_of_null (void)
{
  g_autoptr (CudaGstKernel) kernel = cuda_gst_module_get_kernel (module, "store", NULL);
  const GType types[] = { G_TYPE_INVALID, G_TYPE_POINTER, G_TYPE_OBJECT, CUDA_GST_TYPE_BUFFER };
  GValue args[2] = { G_VALUE_INIT };
  g_value_init (&args[0], G_TYPE_INT);

  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    {
      if (types[i])
        g_value_init (&args[1], types[i]);
      g_autoptr (CudaGstLaunch) bound = cuda_gst_kernel_bind (kernel, one, args, 2, NULL);
      g_assert_true (cuda_gst_launch_run (bound, stream, NULL));
      g_value_unset (&args[1]);
    }
  g_assert_true (cuda_gst_stream_synchronize (stream, NULL));
  g_value_set_pointer (g_value_init (&args[1], G_TYPE_POINTER), args);
  ASSERT_FAILS (cuda_gst_kernel_launch (kernel, stream, one, args, 2, &error), INVALID_VALUE, "got a gpointer");
}

static void
test_bad_arguments (void)
{
  g_autoptr (CudaGstDevice) device = cuda_gst_context_get_device (context);
  g_autoptr (CudaGstKernel) kernel = cuda_gst_module_get_kernel (module, "store", NULL);
  g_autoptr (CudaGstStream) empty = g_object_new (CUDA_GST_TYPE_STREAM, NULL);
  gsize length = 7;

  ASSERT_FAILS (cuda_gst_buffer_new (NULL, 1, &error), INVALID_VALUE, "stream is NULL");
  ASSERT_FAILS (cuda_gst_buffer_new ((CudaGstStream *) context, 1, &error), INVALID_VALUE, "is a CudaGstContext");
  ASSERT_FAILS (cuda_gst_buffer_new (empty, 1, &error), INVALID_HANDLE, "g_object_new");
  ASSERT_FAILS (cuda_gst_device_get_attribute (device, 9999, &error), INVALID_VALUE, "9999, which is no CUdevice_attribute");
  ASSERT_FAILS (cuda_gst_tensor_new (stream, -1, NULL, 0, &error), INVALID_VALUE, "no CudaGstDataType");
  ASSERT_FAILS (cuda_gst_tensor_new (stream, CUDA_GST_DATA_TYPE_INT8, NULL, 2, &error), INVALID_VALUE, "shape is NULL");
  ASSERT_FAILS (cuda_gst_kernel_launch (kernel, stream, NULL, NULL, 0, &error), INVALID_VALUE, "config is NULL");
  ASSERT_FAILS (cuda_gst_module_get_kernel (module, "\xff", &error), INVALID_VALUE, "not UTF-8");
  g_assert_null (cuda_gst_tensor_get_shape (NULL, &length));
  g_assert_cmpuint (length, ==, 0);
  g_assert_cmpuint (cuda_gst_buffer_get_size (NULL), ==, 0);
  cuda_gst_resource_close (NULL);
  g_assert_true (cuda_gst_stream_synchronize (stream, NULL));
}

static void
test_source_in_latin_1 (void)
{
  g_autoptr (CudaGstProgram) program = cuda_gst_program_compile ("// caf\xe9\n__global__ void k(int) {}", "sm_90", NULL, &error);
  g_assert_no_error (error);
  g_auto (GStrv) names = cuda_gst_program_list_kernels (program);
  g_assert_cmpstrv (names, ((const char *[]) { "k", NULL }));
}

static void
count_call (gpointer calls)
{
  ++*(int *) calls;
}

static void
test_release_is_called_once (void)
{
  int calls = 0;
  CudaGstStream *wrapped = cuda_gst_stream_new_wrapped (context, cuda_gst_stream_get_handle (stream), count_call, &calls, NULL);
  g_assert_cmpint (calls, ==, 0);
  cuda_gst_resource_close (CUDA_GST_RESOURCE (wrapped));
  g_assert_cmpint (calls, ==, 1);
  g_object_unref (wrapped);
  g_assert_cmpint (calls, ==, 1);
  ASSERT_FAILS (cuda_gst_stream_new_wrapped (NULL, 0, count_call, &calls, &error), INVALID_VALUE, "context is NULL");
  g_assert_cmpint (calls, ==, 2);
}

static void
test_pool_properties (void)
{
  g_autoptr (CudaGstDevice) device = cuda_gst_context_get_device (context);
  CUmemPoolProps *made = cuda_gst_mem_pool_props_new (device, NULL), plain = { 0 };

  ASSERT_FAILS (cuda_gst_memory_pool_new (context, &plain, &error), INVALID_VALUE, "allocType is 0");
  g_assert_true (cuda_gst_mem_pool_props_set_alloc_type (&plain, CU_MEM_ALLOCATION_TYPE_PINNED, NULL));
  g_assert_true (cuda_gst_mem_pool_props_set_location_type (&plain, CU_MEM_LOCATION_TYPE_DEVICE, NULL));
  g_assert_cmpmem (made, sizeof *made, &plain, sizeof plain);
  cuda_gst_mem_pool_props_free (made);

  plain.handleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  plain.location.id = 5;
  plain.win32SecurityAttributes = &plain;
  g_assert_cmpuint (cuda_gst_mem_pool_props_get_handle_types (&plain), ==, 1);
  g_assert_cmpint (cuda_gst_mem_pool_props_get_location_id (&plain), ==, 5);
  g_assert_cmpuint (cuda_gst_mem_pool_props_get_win32_security_attributes (&plain), ==, (guintptr) &plain);
  cuda_gst_mem_pool_props_set_location_id (&plain, 0);
  cuda_gst_mem_pool_props_set_max_size (&plain, 100);
  g_autoptr (CudaGstMemoryPool) pool = cuda_gst_memory_pool_new (context, &plain, &error);
  g_assert_no_error (error);
  ASSERT_FAILS (cuda_gst_memory_pool_alloc (pool, stream, 101, &error), OUT_OF_MEMORY, "maxSize of 100");

  plain.reserved[sizeof plain.reserved - 1] = 1;
  ASSERT_FAILS (cuda_gst_memory_pool_new (context, &plain, &error), INVALID_VALUE, "reserved bytes");
}

static void
test_host_memory (void)
{
  int calls = 0;
  g_autofree char *own = g_strdup ("registered");
  g_autoptr (CudaGstBuffer) pinned = cuda_gst_buffer_new_pinned (context, 11, NULL);
  CudaGstBuffer *registered = cuda_gst_buffer_new_registered_at (context, (guintptr) own, 11, FALSE, count_call, &calls, NULL);

  g_assert_true (cuda_gst_buffer_copy_from (pinned, stream, registered, NULL));
  g_object_unref (registered);
  g_assert_cmpint (calls, ==, 0);
  g_assert_true (cuda_gst_context_synchronize (context, NULL));
  g_assert_cmpint (calls, ==, 1);
  g_assert_cmpstr ((char *) (guintptr) cuda_gst_buffer_get_host_address (pinned), ==, "registered");
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

static GAsyncResult *
synchronize_by_callback (CudaGstStream *waited, GCancellable *cancellable)
{
  GAsyncResult *result = NULL;
  cuda_gst_stream_synchronize_async (waited, cancellable, keep_result, &result);
  g_assert_null (result);
  while (!result)
    g_main_context_iteration (NULL, TRUE);
  return result;
}

static void
test_callbacks (void)
{
  cuda_gst_stream_synchronize_async (stream, NULL, NULL, NULL);
  g_autoptr (GAsyncResult) good = synchronize_by_callback (stream, NULL), of_null = synchronize_by_callback (NULL, NULL);
  g_autoptr (GAsyncResult) of_stranger = synchronize_by_callback (stream, (GCancellable *) context);

  g_assert_true (g_task_is_valid (good, stream) && cuda_gst_stream_synchronize_finish (stream, good, NULL));
  ASSERT_FAILS (cuda_gst_stream_synchronize_finish (NULL, of_null, &error), INVALID_VALUE, "self is NULL");
  ASSERT_FAILS (cuda_gst_stream_synchronize_finish (stream, of_stranger, &error), INVALID_VALUE, "not a GCancellable");
  ASSERT_FAILS (cuda_gst_stream_synchronize_finish (stream, NULL, &error), INVALID_VALUE, "not from Stream.synchronize_async");
  ASSERT_FAILS (cuda_gst_module_compile_finish ((GAsyncResult *) stream, &error), INVALID_VALUE, "not from");
}

static void
test_a_loop (void)
{
  g_autoptr (GBytes) yes = g_bytes_new ("\1", 1);
  g_autoptr (CudaGstTensor) flag = cuda_gst_tensor_new_from_bytes (stream, CUDA_GST_DATA_TYPE_BOOL, NULL, 0, yes, NULL);
  g_autoptr (CudaGstBuffer) memory = cuda_gst_tensor_get_buffer (flag);
  guint8 found = 1;

  g_assert_true (cuda_gst_stream_begin_capture (stream, NULL) && cuda_gst_stream_begin_while (stream, flag, NULL));
  g_assert_true (cuda_gst_buffer_fill (memory, stream, 0, NULL) && cuda_gst_stream_end_while (stream, NULL));
  g_autoptr (CudaGstGraph) graph = cuda_gst_stream_end_capture (stream, NULL);
  g_assert_true (cuda_gst_graph_launch (graph, stream, NULL) && cuda_gst_tensor_read_into (flag, stream, &found, 1, NULL));
  g_assert_cmpint (found, ==, 0);
}

static void
test_lists_of_pointers (void)
{
  g_autoptr (CudaGstGraph) graph = cuda_gst_graph_new (context, NULL);
  g_autoptr (CudaGstMemOp) barrier = cuda_gst_mem_op_new_memory_barrier (CU_STREAM_MEMORY_BARRIER_TYPE_GPU, NULL);
  g_autoptr (CudaGstGraphNode) node = cuda_gst_graph_add_batch_mem_op (graph, NULL, 0, &barrier, 1, NULL);
  CudaGstMemOp *ops[] = { barrier, NULL };
  CudaGstGraphNode *after[] = { node, (CudaGstGraphNode *) stream };

  g_assert_true (cuda_gst_stream_batch_mem_op (stream, ops, 1, NULL) && cuda_gst_graph_launch (graph, stream, NULL));
  ASSERT_FAILS (cuda_gst_stream_batch_mem_op (stream, ops, 2, &error), INVALID_VALUE, "NULL at index 1");
  ASSERT_FAILS (cuda_gst_graph_add_empty (graph, after, 2, &error), INVALID_VALUE, "after[1] is a CudaGstStream");
  ASSERT_FAILS (cuda_gst_graph_add_empty (graph, NULL, 1, &error), INVALID_VALUE, "after is NULL");
}

static void
test_dlpack (void)
{
  /* The start of DLManagedTensorVersioned. */
  struct Managed {
    guint32 major, minor;
    gpointer context;
    void (*deleter) (struct Managed *self);
    guint64 flags, data;
  } *managed;
  g_autoptr (GBytes) values = g_bytes_new ((gint64[]) { 5, 6 }, 16);
  g_autoptr (CudaGstTensor) tensor = cuda_gst_tensor_new_from_bytes (stream, CUDA_GST_DATA_TYPE_INT64, (guint64[]) { 2 }, 1, values, NULL);
  managed = (struct Managed *) cuda_gst_tensor_to_dlpack (tensor, 1, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (managed->major, ==, 1);
  g_assert_cmpuint (managed->data, ==, cuda_gst_tensor_get_address (tensor));
  managed->deleter (managed);

  guint64 exported = cuda_gst_tensor_to_dlpack (tensor, cuda_gst_stream_get_handle (stream), NULL);
  cuda_gst_resource_close (CUDA_GST_RESOURCE (tensor));
  g_autoptr (CudaGstTensor) back = cuda_gst_tensor_new_from_dlpack (stream, exported, &error);
  g_assert_no_error (error);
  g_autoptr (GBytes) read = cuda_gst_tensor_read (back, stream, NULL);
  g_assert_true (g_bytes_equal (read, values));
  ASSERT_FAILS (cuda_gst_tensor_new_from_dlpack (stream, 0, &error), INVALID_VALUE, "NULL");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  context = cuda_gst_context_get_default (&error);
  g_assert_no_error (error);
  module = cuda_gst_module_new_from_source (context, SOURCE, NULL, &error);
  g_assert_no_error (error);
  stream = cuda_gst_stream_new (context, NULL);
  one = cuda_gst_launch_config_for_elements (1, NULL);

  g_test_add_func ("/launch/allocates-nothing", test_launch_allocates_nothing);
  g_test_add_func ("/launch/every-kind-of-number", test_every_kind_of_number);
  g_test_add_func ("/launch/every-kind-of-null", test_every_kind_of_null);
  g_test_add_func ("/launch/struct", test_a_struct_by_its_fields);
  g_test_add_func ("/bad-arguments", test_bad_arguments);
  g_test_add_func ("/source-in-latin-1", test_source_in_latin_1);
  g_test_add_func ("/release-is-called-once", test_release_is_called_once);
  g_test_add_func ("/memory/pool-properties", test_pool_properties);
  g_test_add_func ("/memory/host", test_host_memory);
  g_test_add_func ("/callbacks", test_callbacks);
  g_test_add_func ("/lists-of-pointers", test_lists_of_pointers);
  g_test_add_func ("/loop", test_a_loop);
  g_test_add_func ("/dlpack", test_dlpack);
  return g_test_run ();
}
