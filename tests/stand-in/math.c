/* cuBLASLt and cuFFT, by their definitions and on the host. Of the real types, they compute only float and double. */

#include <complex.h>
#include <math.h>
#include <string.h>

#include "stand-in.h"

enum { R32 = 0, R64 = 1, C32 = 4, C64 = 5 };

typedef struct {
  int type, batch;
  guint64 rows, columns;
  gint64 leading, step;
} Layout;

typedef struct {
  Layout layouts[3];
  int transposed[2];
  char *memory[3];
} Product;

typedef struct {
  int rank, from, to, direction;
  gint64 lengths[3], batch;
  CUstream stream;
  char *in, *out;
} Transform;

/* Read by the tests. */
int standInLastComputeType, standInTransforms;

static Transform transforms[4096];

static double complex
get (int type, const char *memory, gint64 index)
{
  return type == R32 ? ((float *) memory)[index] : type == R64 ? ((double *) memory)[index]
       : type == C32 ? ((float complex *) memory)[index] : type == C64 ? ((double complex *) memory)[index] : 0;
}

static void
set (int type, char *memory, gint64 index, double complex value)
{
  if (type == R32)
    ((float *) memory)[index] = creal (value);
  else if (type == R64)
    ((double *) memory)[index] = creal (value);
  else if (type == C32)
    ((float complex *) memory)[index] = value;
  else if (type == C64)
    ((double complex *) memory)[index] = value;
}

/* The work carries its own copy of `job`, where a copy has its axes. */
static int
queue_job (CUstream handle, gboolean (*run) (Work *), gconstpointer job, gsize size, char *const *memory, int count)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  CUstream stream = stream_for_work (handle);
  guint n_axes = size / sizeof (Axis) + 1;
  capture_start_node (stream, CU_GRAPH_NODE_TYPE_KERNEL);
  Work *work = stream_push (stream, (Work) { run, .value = n_axes });
  work->axes = memcpy (g_new0 (Axis, n_axes), job, size);
  for (int i = 0; i < count; i++)
    {
      REQUIRE (block_at (memory[i], 1));
      g_ptr_array_add (work->needs, block_at (memory[i], 1));
    }
  return 0;
}

static int
new_record (gpointer *record, gconstpointer contents, gsize size)
{
  *record = g_memdup2 (contents, size);
  return 0;
}

static int
free_record (gpointer record)
{
  g_free (record);
  return 0;
}

int cublasLtCreate (gpointer *handle) { *handle = transforms; return 0; }
int cublasLtMatmulDescDestroy (gpointer desc) { return free_record (desc); }
int cublasLtMatrixLayoutDestroy (gpointer layout) { return free_record (layout); }
int cublasLtMatmulPreferenceCreate (gpointer *preference) { return new_record (preference, "", 1); }
int cublasLtMatmulPreferenceDestroy (gpointer preference) { return free_record (preference); }
int cublasLtMatmulPreferenceSetAttribute (void) { return 0; }

int
cublasLtMatmulDescCreate (gpointer *desc, int compute_type, int scale_type)
{
  return new_record (desc, (int[]) { compute_type, 0, 0 }, 3 * sizeof (int));
}

int
cublasLtMatmulDescSetAttribute (int *desc, int attribute, const int *value, size_t size)
{
  REQUIRE ((attribute == 3 || attribute == 4) && size == 4);
  desc[attribute - 2] = *value;
  return 0;
}

int
cublasLtMatrixLayoutCreate (gpointer *layout, int type, guint64 rows, guint64 columns, gint64 leading)
{
  REQUIRE (rows > 0 && columns > 0 && leading >= (gint64) rows);
  return new_record (layout, &(Layout) { type, 1, rows, columns, leading }, sizeof (Layout));
}

int
cublasLtMatrixLayoutSetAttribute (Layout *layout, int attribute, gconstpointer value, size_t size)
{
  REQUIRE ((attribute == 5 && size == 4) || (attribute == 6 && size == 8));
  memcpy (attribute == 5 ? (gpointer) &layout->batch : &layout->step, value, size);
  return 0;
}

int
cublasLtMatmulAlgoGetHeuristic (gpointer handle, int *desc, Layout *a, Layout *b, Layout *c, Layout *d, gpointer preference,
                                int wanted, guint64 *result, int *found)
{
  result[8] = 1024;
  *found = 1;
  return 0;
}

static gboolean
run_product (Work *work)
{
  const Product *job = (const Product *) work->axes;
  const Layout *a = job->layouts, *b = a + 1, *c = a + 2;
  for (gint64 n = 0; n < c->batch; n++)
    for (guint64 i = 0; i < c->rows; i++)
      for (guint64 j = 0; j < c->columns; j++)
        {
          double complex sum = 0;
          for (guint64 k = 0; k < (job->transposed[0] ? a->rows : a->columns); k++)
            sum += get (a->type, job->memory[0], n * a->step + (job->transposed[0] ? i * a->leading + k : k * a->leading + i))
                 * get (b->type, job->memory[1], n * b->step + (job->transposed[1] ? k * b->leading + j : j * b->leading + k));
          set (c->type, job->memory[2], n * c->step + j * c->leading + i, sum);
        }
  return TRUE;
}

int
cublasLtMatmul (gpointer handle, int *desc, gpointer alpha, char *a, Layout *of_a, char *b, Layout *of_b, gpointer beta, char *c,
                Layout *of_c, char *d, Layout *of_d, gpointer algorithm, gpointer workspace, size_t room, CUstream stream)
{
  Product job = { { *of_a, *of_b, *of_d }, { desc[1], desc[2] }, { a, b, d } };
  REQUIRE (workspace && room == 1024);
  standInLastComputeType = desc[0];
  return queue_job (stream, run_product, &job, sizeof job, job.memory, 3);
}

int
cufftCreate (int *plan)
{
  static int made;
  *plan = g_atomic_int_add (&made, 1) % G_N_ELEMENTS (transforms);
  g_atomic_int_inc (&standInTransforms);
  return 0;
}

int cufftDestroy (int plan) { g_atomic_int_add (&standInTransforms, -1); return 0; }
int cufftSetAutoAllocation (int plan, int is_automatic) { return 0; }
int cufftSetWorkArea (int plan, gpointer workspace) { return 0; }
int cufftSetStream (int plan, CUstream stream) { transforms[plan].stream = stream; return 0; }

int
cufftMakePlanMany64 (int plan, int rank, gint64 *lengths, gint64 *in_embedding, gint64 in_stride, gint64 in_distance,
                     gint64 *out_embedding, gint64 out_stride, gint64 out_distance, int kind, gint64 batch, size_t *workspace)
{
  int is_double = kind > 0x60, sides = kind & 0xf;
  Transform *made = &transforms[plan];
  *made = (Transform) { rank, (sides == 0xa ? R32 : C32) + is_double, (sides == 0xc ? R32 : C32) + is_double, 0, { 1, 1, 1 }, batch };
  memcpy (made->lengths + 3 - rank, lengths, rank * sizeof *lengths);
  *workspace = 512;
  return 0;
}

static gboolean
run_transform (Work *work)
{
  const Transform *job = (const Transform *) work->axes;
  const gint64 *n = job->lengths, rows = n[0] * n[1], half = n[2] / 2 + 1;
  gint64 in_width = job->to < C32 ? half : n[2], out_width = job->from < C32 ? half : n[2];
  for (gint64 out = 0; out < job->batch * rows * out_width; out++)
    {
      double complex sum = 0;
      gint64 row = out / out_width % rows, first = out / out_width / rows * rows * in_width;
      for (gint64 in = 0; in < rows * in_width; in++)
        {
          gint64 other = in / in_width, column = in % in_width;
          double turns = (double) (row / n[1] * (other / n[1])) / n[0] + (double) (row % n[1] * (other % n[1])) / n[1]
                       + (double) (out % out_width * column) / n[2];
          /* A real result also has the frequencies that were left out, which mirror these. */
          int times = job->to < C32 && column > 0 && 2 * column != n[2] ? 2 : 1;
          sum += times * get (job->from, job->in, first + in) * cexp (job->direction * 2 * G_PI * I * turns);
        }
      set (job->to, job->out, out, sum);
    }
  if (job->to < C32)
    set (job->from, job->in, 0, NAN);
  return TRUE;
}

int
cufftXtExec (int plan, char *in, char *out, int direction)
{
  Transform job = transforms[plan];
  job.in = in, job.out = out, job.direction = direction;
  return queue_job (job.stream, run_transform, &job, sizeof job, (char *[]) { in, out }, 2);
}
