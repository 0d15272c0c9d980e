/* NCCL. Ranks are processes, an id names a folder, and each message is a file in it. */

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "stand-in.h"

enum { SUCCESS, REMOTE_ERROR = 6, IN_PROGRESS };
enum { UINT8 = 1, INT32 = 2, UINT64 = 5, FLOAT32 = 7, FLOAT64 = 8 };
enum { SUM, PROD, LARGEST, SMALLEST, AVG, COPY };
#define EVERY_RANK -1
#define NO_RANK -2
#define MOST_RANKS 4

typedef struct {
  char folder[128];
} Id;

typedef struct Comm {
  Id id;
  int rank, size, lock_fd;
  gboolean aborted, has_lost_a_peer;
  guint sent[MOST_RANKS], received[MOST_RANKS];
  struct Comm *parent;
  Capture *capture;
} Comm;

/* A part of a group: bytes for one rank, or from one. */
typedef struct {
  Comm *comm;
  char *path, *memory;
  size_t size;
  int dtype, op, divisor, peer;
  gboolean is_outgoing, is_done;
} Message;

static __thread GArray *group;
static __thread CUstream group_stream;

static size_t
size_of (int dtype)
{
  static const size_t sizes[] = { 1, 1, 4, 4, 8, 8, 2, 4, 8, 2 };
  REQUIRE (dtype >= 0 && dtype < (int) G_N_ELEMENTS (sizes));
  return sizes[dtype];
}

#define COMBINE(Type) \
  for (Type *to = (Type *) message->memory, *from = (Type *) data; (char *) from < data + message->size; to++, from++) \
    *to = (op == PROD ? *to * *from : op == LARGEST ? MAX (*to, *from) : op == SMALLEST ? MIN (*to, *from) : *to + *from) / message->divisor

static void
deliver (Message *message, char *data)
{
  int op = message->op;
  if (op == COPY)
    memcpy (message->memory, data, message->size);
  else if (message->dtype == UINT8)
    COMBINE (guint8);
  else if (message->dtype == INT32)
    COMBINE (gint32);
  else if (message->dtype == UINT64)
    for (size_t i = 0; i < message->size / 8; i++)
      ((guint64 *) message->memory)[i] = MAX (((guint64 *) message->memory)[i], ((guint64 *) data)[i]);
  else if (message->dtype == FLOAT32)
    COMBINE (float);
  else if (message->dtype == FLOAT64)
    COMBINE (double);
  else
    REQUIRE (!"it reduces no other type");
}

/* Each rank keeps a lock on its own file. */
static gboolean
has_exited (Comm *comm, int rank)
{
  g_autofree char *path = g_strdup_printf ("%s/%d", comm->id.folder, rank);
  int fd = open (path, O_RDONLY);
  gboolean is_free = flock (fd, LOCK_SH | LOCK_NB) == 0;
  g_close (fd, NULL);
  return is_free;
}

static gboolean
exchange (Work *work)
{
  GArray *messages = work->from;
  for (int outgoing = TRUE; outgoing >= FALSE; outgoing--)
    for (guint i = 0; i < messages->len; i++)
      {
        Message *message = &g_array_index (messages, Message, i);
        g_autofree char *data = NULL;
        gsize size;
        if (message->is_outgoing != outgoing || message->is_done || message->comm->aborted)
          continue;
        if (outgoing)
          REQUIRE (g_file_set_contents_full (message->path, message->memory, message->size,
                                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL));
        else if (!g_file_get_contents (message->path, &data, &size, NULL))
          {
            message->comm->has_lost_a_peer |= has_exited (message->comm, message->peer) && !g_file_test (message->path, G_FILE_TEST_EXISTS);
            return FALSE;
          }
        else if (size != message->size)
          return FALSE;
        else
          {
            deliver (message, data);
            g_unlink (message->path);
          }
        message->is_done = TRUE;
      }
  work->stream->launches--;
  return TRUE;
}

/* Gives the messages their turns, as each launch of a graph does anew. */
static void
number_messages (Work *work)
{
  GArray *messages = work->from = g_array_copy (work->from);
  for (guint i = 0; i < messages->len; i++)
    {
      Message *it = &g_array_index (messages, Message, i);
      int from = it->is_outgoing ? it->comm->rank : it->peer, to = it->is_outgoing ? it->peer : it->comm->rank;
      guint *count = it->is_outgoing ? it->comm->sent : it->comm->received;
      it->path = g_strdup_printf ("%s/%d-%d-%u", it->comm->id.folder, from, to, count[it->peer]++);
    }
  work->stream->launches++;
}

static void
add (Comm *comm, int peer, Message message)
{
  message.comm = comm;
  message.peer = peer;
  g_array_append_val (group, message);
}

/* Sends to `targets`, and receives from `sources`. With a step, each rank has its own part of that side. */
static int
collective (Comm *comm, CUstream stream, size_t count, int dtype, int op, char *from, int targets, gboolean from_step,
            char *to, int sources, gboolean to_step)
{
  size_t size = count * size_of (dtype);
  REQUIRE (group && !comm->aborted && (!group_stream || group_stream == stream));
  /* NCCL knows a capture by its graph, and takes the streams that it forked for that to be in it still. */
  Capture *capture = stream_resolve (stream)->capture;
  REQUIRE (!capture || !comm->capture || !comm->capture->ended || comm->capture->graph != capture->graph);
  comm->capture = capture ? capture : comm->capture;
  group_stream = stream;
  for (int peer = 0; size && peer < comm->size; peer++)
    {
      int divisor = op == AVG && peer == comm->size - 1 ? comm->size : 1;
      if (targets == EVERY_RANK || targets == peer)
        add (comm, peer, (Message) { .memory = from + from_step * peer * size, .size = size, .is_outgoing = TRUE });
      if (sources == EVERY_RANK || sources == peer)
        add (comm, peer, (Message) { .memory = to + to_step * peer * size, .size = size, dtype, peer ? op : COPY, divisor });
    }
  return SUCCESS;
}

int
ncclGroupStart (void)
{
  REQUIRE (!group);
  group = g_array_new (FALSE, FALSE, sizeof (Message));
  group_stream = NULL;
  return SUCCESS;
}

int
ncclGroupEnd (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  GArray *messages = g_steal_pointer (&group);
  if (!group_stream)
    return SUCCESS;
  CUstream stream = stream_for_work (group_stream);
  capture_start_node (stream, CU_GRAPH_NODE_TYPE_KERNEL);
  Work *work = stream_push (stream, (Work) { exchange, .from = messages, .renew = number_messages });
  if (!stream->capture)
    number_messages (work);
  for (guint i = 0; i < messages->len; i++)
    {
      Message *message = &g_array_index (messages, Message, i);
      Block *block = block_at (message->memory, message->size);
      REQUIRE (block);
      g_ptr_array_add (work->needs, block);
    }
  return SUCCESS;
}

int
ncclAllReduce (char *from, char *to, size_t count, int dtype, int op, Comm *comm, CUstream stream)
{
  return collective (comm, stream, count, dtype, op, from, EVERY_RANK, FALSE, to, EVERY_RANK, FALSE);
}

int
ncclReduce (char *from, char *to, size_t count, int dtype, int op, int root, Comm *comm, CUstream stream)
{
  return collective (comm, stream, count, dtype, op, from, root, FALSE, to, root == comm->rank ? EVERY_RANK : NO_RANK, FALSE);
}

int
ncclReduceScatter (char *from, char *to, size_t count, int dtype, int op, Comm *comm, CUstream stream)
{
  return collective (comm, stream, count, dtype, op, from, EVERY_RANK, TRUE, to, EVERY_RANK, FALSE);
}

int
ncclBroadcast (char *from, char *to, size_t count, int dtype, int root, Comm *comm, CUstream stream)
{
  return collective (comm, stream, count, dtype, COPY, from, root == comm->rank ? EVERY_RANK : NO_RANK, FALSE, to, root, FALSE);
}

int
ncclAllGather (char *from, char *to, size_t count, int dtype, Comm *comm, CUstream stream)
{
  return collective (comm, stream, count, dtype, COPY, from, EVERY_RANK, FALSE, to, EVERY_RANK, TRUE);
}

int
ncclSend (char *from, size_t count, int dtype, int peer, Comm *comm, CUstream stream)
{
  return collective (comm, stream, count, dtype, COPY, from, peer, FALSE, NULL, NO_RANK, FALSE);
}

int
ncclRecv (char *to, size_t count, int dtype, int peer, Comm *comm, CUstream stream)
{
  return collective (comm, stream, count, dtype, COPY, NULL, NO_RANK, FALSE, to, peer, FALSE);
}

int
ncclGetVersion (int *version)
{
  *version = setting ("STAND_IN_NCCL_VERSION", 22809);
  return SUCCESS;
}

int
ncclGetUniqueId (Id *id)
{
  g_snprintf (id->folder, sizeof id->folder, "%s/nccl-XXXXXX", g_get_user_cache_dir ());
  REQUIRE (g_mkdtemp (id->folder));
  return SUCCESS;
}

int
ncclCommInitRankConfig (Comm **comm, int size, Id id, int rank, const int *config)
{
  /* Every field after `blocking` must say that it is not set, up to the size that the first gives. */
  REQUIRE (config[0] == 48 && config[10] == G_MININT && config[11] == G_MININT);
  g_autofree char *path = g_strdup_printf ("%s/%d", id.folder, rank);
  /* It is locked before it has its name, or another rank could take it for that of one that has exited. */
  g_autofree char *unnamed = g_strconcat (path, ".new", NULL);
  int fd = open (unnamed, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  REQUIRE (current () && size <= MOST_RANKS && flock (fd, LOCK_EX) == 0 && g_rename (unnamed, path) == 0);
  *comm = g_memdup2 (&(Comm) { id, rank, size, fd }, sizeof (Comm));
  return IN_PROGRESS;
}

int
ncclCommSplit (Comm *parent, int color, int key, Comm **child, const int *config)
{
  Id id = parent->id;
  REQUIRE (!parent->aborted && g_strlcat (id.folder, "/child", sizeof id.folder) < sizeof id.folder);
  g_mkdir (id.folder, 0700);
  ncclCommInitRankConfig (child, parent->size, id, parent->rank, config);
  (*child)->parent = parent;
  return IN_PROGRESS;
}

int
ncclCommGetAsyncError (Comm *comm, int *code)
{
  REQUIRE (!comm->aborted);
  *code = comm->has_lost_a_peer ? REMOTE_ERROR : SUCCESS;
  for (int rank = 0; rank < comm->size; rank++)
    {
      g_autofree char *path = g_strdup_printf ("%s/%d", comm->id.folder, rank);
      gboolean is_gone = comm->parent && has_exited (comm->parent, rank);
      if (!g_file_test (path, G_FILE_TEST_EXISTS))
        *code = is_gone ? REMOTE_ERROR : IN_PROGRESS;
    }
  return SUCCESS;
}

int
ncclCommCount (Comm *comm, int *count)
{
  REQUIRE (!comm->aborted);
  *count = comm->size;
  return SUCCESS;
}

int
ncclCommFinalize (Comm *comm)
{
  REQUIRE (!comm->aborted);
  return SUCCESS;
}

int
ncclCommAbort (Comm *comm)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  REQUIRE (!comm->aborted);
  comm->aborted = TRUE;
  if (comm->size == 1)
    g_close (comm->lock_fd, NULL);
  return SUCCESS;
}

int
ncclCommDestroy (Comm *comm)
{
  return ncclCommAbort (comm);
}
