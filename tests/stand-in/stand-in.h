/* A libcuda.so.1 for machines with no GPU. It runs no kernels, but imitates the library's own one, and the tests' `fold_words`.
 *
 * Work waits in its stream until something asks for it. A misuse that the real
 * driver might let pass, such as work on freed memory, aborts the process. */

#pragma once

/* These functions match cuda.h's prototypes in layout alone. */
#define CUDA_GST_NO_CUDA_H
#include <cudagst/cudagst-cuda.h>

#define DEVICE_MEMORY ((size_t) 8 << 30)
#define MULTIPROCESSORS 4
#define MOST_PARAMETERS 128
#define LARGEST_IMAGE 65536

typedef enum {
  CONTEXT, STREAM, EVENT, MODULE, POOL, DEVICE_BLOCK, HOST_BLOCK, RESERVATION, PHYSICAL, GRAPH, IMAGE, OBJECT, EXTERNAL, SEMAPHORE,
  GL_RESOURCE, N_KINDS
} Kind;

/* The start of everything that has a handle. None is ever freed, so a stale handle is always recognised. */
typedef struct {
  guint32 magic;
  Kind kind;
  gboolean alive;
  CUcontext context;
} Handle;

struct CUctx_st {
  Handle handle;
  int device;
  guint64 id;
  CUresult fault;
  size_t limits[10];
  CUstream legacy;
};

typedef struct Graph Graph;
typedef struct Node Node;

struct Node {
  CUgraphNodeType type;
  guint index;
  GPtrArray *after, *work;
  Graph *graph;
  gboolean is_disabled;
  /* Of a conditional node. */
  GPtrArray *bodies;
};

/* An executable graph is one too. */
struct Graph {
  Handle handle;
  GPtrArray *nodes, *objects;
  gboolean is_body;
  /* The last that was made from it. */
  Graph *executable;
};

typedef struct {
  Graph *graph;
  int mode;
  GThread *thread;
  gboolean broken, ended;
  /* The one that began it is first. */
  GList *streams;
} Capture;

struct CUstream_st {
  Handle handle;
  guint flags;
  int priority;
  GQueue work;
  /* The last counts the work that the host has waited for, which a query does not do. */
  guint64 queued, done, waited;
  int launches;
  gboolean blocked;
  guintptr green;
  /* In a capture: the nodes that the next one follows, and the one that work goes into. */
  Capture *capture;
  GPtrArray *tips;
  Node *node;
};

/* How a block was made, which says how it must be freed. */
typedef enum { HEAP, FILE_BACKED, MANAGED, REGISTERED, IMPORTED, MAPPED, FOREIGN } Origin;

typedef struct {
  Handle handle;
  Origin origin;
  char *start;
  size_t size;
  int device, fd, opens, prefetched_to, is_read_mostly;
  guint64 id;
  CUmemoryPool pool;
  /* For a mapping: the start of its reservation, and what it maps. */
  char *reservation;
  gpointer physical;
  CUmemAccess_flags access[2];
} Block;

typedef CUDA_ARRAY3D_DESCRIPTOR Shape;

/* An array, a mipmapped array, or a level of one. */
typedef struct Image {
  Handle handle;
  Shape shape;
  guint levels;
  char *texels;
  Block *block;
  struct Image *whole;
  gboolean is_opengls;
} Image;

/* What the driver's IPC handles hold. Another process opens the memory through /proc. */
typedef struct {
  guint64 id, pool, size;
  int pid, fd;
  char unused[32];
} Shared;

typedef struct {
  guint64 length;
  gint64 to, from;
} Axis;

typedef struct {
  size_t x, y, z, level;
  CUmemorytype type;
  gpointer host, address, array, reserved;
  size_t pitch, height;
} Side;

typedef struct {
  Side from, to;
  size_t width, height, depth;
} Copy3D;

typedef struct {
  int id, padding;
  guint value[16];
} LaunchAttribute;

typedef struct {
  guint grid[3], block[3], shared_memory;
  CUstream stream;
  LaunchAttribute *attributes;
  guint n_attributes;
} LaunchConfig;

typedef struct {
  CUstreamBatchMemOpType operation;
  guint early_flags;
  gpointer address;
  guint64 value;
  guint flags;
  guint64 alias, pad;
} MemOp;

typedef struct {
  CUfunction function;
  guint grid[3], block[3], shared_memory;
  gpointer *parameters;
} KernelNode;

typedef struct {
  char *to;
  size_t pitch;
  guint value, width;
  size_t count, height;
} FillNode;

typedef struct Work Work;
struct Work {
  /* Returns FALSE while the stream must wait. */
  gboolean (*run) (Work *work);
  CUstream stream;
  gpointer to, from;
  guint64 size, value;
  /* For a copy: `value` axes along which the `size` bytes are repeated. */
  Axis *axes;
  guint comparison;
  /* For a kernel: what standInLastLaunch is to say. */
  GBytes *launch;
  /* Handles that must still be alive when it runs. */
  GPtrArray *needs;
  /* For a node's work that must be made anew for each launch. */
  void (*renew) (Work *work);
};

extern GMutex lock;

#define REQUIRE(condition) do { if (!(condition)) g_error ("stand-in driver: %s: %s", __func__, #condition); } while (0)
#define CHECK(condition, code) if (!(condition)) return CUDA_ERROR_##code
#define TRY(call) { CUresult result_ = (call); if (result_ != CUDA_SUCCESS) return result_; }
#define UNSUPPORTED(name) CUresult name (void) { return CUDA_ERROR_NOT_SUPPORTED; }

/* Every driver function starts with one of these. */
#define ENTER g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock); TRY (injected (__func__, __builtin_return_address (0)))
#define ENTER_CONTEXT ENTER; CHECK (current (), INVALID_CONTEXT); TRY (current ()->fault)

CUresult injected (const char *function, gpointer caller);
CUcontext current (void);
gpointer handle_new (Kind kind, size_t size);
gpointer checked (gconstpointer handle, Kind kind);
void handle_destroy (gpointer handle);
int standInLive (Kind kind);
int setting (const char *variable, int otherwise);

CUstream stream_new (guint flags, int priority);
CUstream stream_resolve (CUstream stream);
CUstream stream_for_work (CUstream stream);
Work *stream_push (CUstream stream, Work work);
void stream_make_room (CUstream stream);
void wait_for_blocked_launches (void);
void stream_wait (CUstream stream);
void wait_for_all_streams (void);
void note_context_waited (void);
gboolean run_until (CUstream stream, guint64 position, gboolean on_demand);
void run_ready_work (void);
gboolean is_worst_order (void);
gboolean is_needed (gpointer handle);

void capture_start_node (CUstream stream, CUgraphNodeType type);
void node_add_work (Node *node, Work *work);
CUresult capture_break (Capture *capture, CUresult code);
CUresult capture_join (CUstream stream, Capture *capture, GPtrArray *tips);
CUresult refuse_during_captures (const char *function);
CUresult refuse_on_capturing (CUstream stream);
void break_captures_behind_legacy (CUstream stream);
Graph *graph_new (void);
void graph_destroy (Graph *graph);
Node *node_new (Graph *graph, CUgraphNodeType type, Node **after, size_t count);
CUstream stream_into (Graph *graph, Node **after, size_t count);
void graph_each_work (Graph *graph, void (*take) (Work *work, gpointer data), gpointer data);
gboolean graph_has_bodies (Graph *graph);
gboolean graph_has_fitting_bodies (Graph *graph);
void set_conditional (Work *work);
CUresult queue_kernel (CUstream stream, const KernelNode *kernel);
gboolean node_leads_to (Node *node, GPtrArray *tips);

CUresult queue_copy (CUstream stream, char *to, char *from, size_t run, const Axis *axes, guint n_axes);
CUresult queue_fill (CUstream stream, char *to, guint32 value, size_t width, size_t count);
CUresult queue_mem_ops (CUstream stream, MemOp *ops, guint count);
CUresult queue_launch (const LaunchConfig *config, CUfunction function, gpointer *parameters);
void queue_record (CUstream stream, CUevent event);
void queue_wait (CUstream stream, CUevent event);
void launch_was_queued (Work *work);
const char *launch_name (Work *work);

gboolean take_device_memory (int device, size_t size);
void return_device_memory (int device, size_t size);
int file_new (size_t size);
gpointer map_shared (Shared shared);
Block *block_adopt (Kind kind, Origin origin, gpointer start, size_t size);
Block *block_new (Kind kind, Origin origin, size_t size);
Block *block_at (gconstpointer address, size_t size);
Block *whole_block (gpointer address);
Block *block_with_id (guint64 id, Origin origin);
CUmemAccess_flags block_access (Block *block);
Shared block_share (Block *block);
void block_free (Block *block);
CUmemAccess_flags pool_access (CUmemoryPool pool, int device);

size_t image_size (const Shape *shape, guint levels);
Image *image_over (Block *block, char *texels, const Shape *shape, guint levels);
/* With a layer of -1, all of them. */
Image *image_part (Image *whole, guint level, int layer);
CUresult side_as_rows (Side *side, const Copy3D *box);
void need_if_object (Work *work, gpointer argument);
