/* A libcuda.so.1 for machines with no GPU. It runs no kernels.
 *
 * Work waits in its stream until something asks for it. A misuse that the real
 * driver might let pass, such as work on freed memory, aborts the process. */

#pragma once

/* These functions match cuda.h's prototypes in layout alone. */
#define CUDA_GST_NO_CUDA_H
#include <cudagst/cudagst-cuda.h>

#define DEVICE_MEMORY ((size_t) 8 << 30)
#define MOST_PARAMETERS 128

typedef enum { CONTEXT, STREAM, EVENT, MODULE, POOL, DEVICE_BLOCK, HOST_BLOCK, N_KINDS } Kind;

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

struct CUstream_st {
  Handle handle;
  guint flags;
  int priority;
  GQueue work;
  guint64 queued, done;
  int launches;
  gboolean blocked, capturing, capture_broken;
};

typedef struct {
  Handle handle;
  char *start;
  size_t size;
  int device;
} Block;

typedef struct Work Work;
struct Work {
  /* Returns FALSE while the stream must wait. */
  gboolean (*run) (Work *work);
  CUstream stream;
  gpointer to, from;
  guint64 size, value;
  /* Handles that must still be alive when it runs. */
  GPtrArray *needs;
};

extern GMutex lock;

#define REQUIRE(condition) do { if (!(condition)) g_error ("stand-in driver: %s: %s", __func__, #condition); } while (0)
#define CHECK(condition, code) if (!(condition)) return CUDA_ERROR_##code
#define TRY(call) { CUresult result_ = (call); if (result_ != CUDA_SUCCESS) return result_; }

/* Every driver function starts with one of these. */
#define ENTER g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock); TRY (injected (__func__))
#define ENTER_CONTEXT ENTER; CHECK (current (), INVALID_CONTEXT); TRY (current ()->fault)

CUresult injected (const char *function);
CUcontext current (void);
gpointer handle_new (Kind kind, size_t size);
gpointer checked (gconstpointer handle, Kind kind);
void handle_destroy (gpointer handle);
int setting (const char *variable, int otherwise);

CUstream stream_new (guint flags, int priority);
CUstream stream_for_work (CUstream stream);
Work *stream_push (CUstream stream, Work work);
void stream_make_room (CUstream stream);
void wait_for_blocked_launches (void);
void stream_wait (CUstream stream);
void wait_for_all_streams (void);
void run_ready_work (void);
CUresult refuse_during_captures (void);

Block *block_new (Kind kind, size_t size);
Block *block_at (gconstpointer address, size_t size);
void block_free (Block *block);
