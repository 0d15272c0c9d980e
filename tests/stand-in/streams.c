/* Streams and events. */

#include <sys/mman.h>
#include <unistd.h>

#include "stand-in.h"

/* As measured on driver 580. */
#define MOST_QUEUED_LAUNCHES 1020
#define MOST_IDLE_QUESTIONS 32

struct CUevent_st {
  Handle handle;
  guint flags;
  CUstream stream;
  guint64 position;
  gint64 time;
  /* Between processes: how often it has been recorded, and how many of those have passed. */
  volatile guint64 *counts;
  int fd;
  /* If it was last recorded in a capture. */
  Capture *capture;
  GPtrArray *tips;
};

/* Read by the tests: the calls of cuStreamWaitEvent and of cuEventRecord. */
guint standInWaits, standInRecords;

static GQueue streams;
/* The queries since work was last queued. */
static guint questions;

CUstream
stream_new (guint flags, int priority)
{
  CUstream stream = handle_new (STREAM, sizeof *stream);
  stream->flags = flags;
  stream->priority = priority;
  g_queue_push_tail (&streams, stream);
  return stream;
}

CUstream
stream_resolve (CUstream stream)
{
  return (guintptr) stream <= 2 ? current ()->legacy : checked (stream, STREAM);
}

static gboolean
position_reached (Work *work)
{
  return !work->from || ((CUstream) work->from)->done >= work->value;
}

/* Runs the stream's work up to a position, for as far as it can go. With `on_demand`, so does each stream that it waits
 * for. Returns whether anything ran. */
gboolean
run_until (CUstream stream, guint64 position, gboolean on_demand)
{
  guint64 before = stream->done;
  while (stream->done < position)
    {
      Work *work = g_queue_peek_head (&stream->work);
      if (on_demand && work->run == position_reached && work->from)
        run_until (work->from, work->value, TRUE);
      for (guint i = 0; i < work->needs->len; i++)
        REQUIRE (((Handle *) work->needs->pdata[i])->alive);
      if (work->run && !work->run (work))
        break;
      g_ptr_array_unref (work->needs);
      g_free (work->axes);
      g_free (g_queue_pop_head (&stream->work));
      stream->done++;
    }
  return stream->done > before;
}

/* In the worst order, no work runs until the host asks for work that follows it. So what the library has not ordered
 * runs in the reverse of the program's order. */
gboolean
is_worst_order (void)
{
  static int chosen = -1;
  return chosen < 0 ? (chosen = setting ("STAND_IN_WORST_ORDER", 0)) : chosen;
}

void
run_ready_work (void)
{
  for (gboolean progress = !is_worst_order (); progress;)
    {
      progress = FALSE;
      for (GList *link = streams.head; link; link = link->next)
        progress |= run_until (link->data, ((CUstream) link->data)->queued, FALSE);
    }
}

/* Whether the work is done. In the worst order, it runs only for a host that goes on asking. */
static gboolean
ask_for (CUstream stream, guint64 position)
{
  run_ready_work ();
  if (is_worst_order () && stream->done < position && ++questions > MOST_IDLE_QUESTIONS)
    run_until (stream, position, TRUE);
  return stream->done >= position;
}

gboolean
is_needed (gpointer handle)
{
  for (GList *link = streams.head; link; link = link->next)
    for (GList *work = ((CUstream) link->data)->work.head; work; work = work->next)
      if (g_ptr_array_find (((Work *) work->data)->needs, handle, NULL))
        return TRUE;
  return FALSE;
}

static void
nap (void)
{
  g_mutex_unlock (&lock);
  g_usleep (200);
  g_mutex_lock (&lock);
}

static void
wait_until (CUstream stream, guint64 position)
{
  for (questions = MOST_IDLE_QUESTIONS; !ask_for (stream, position); questions = MOST_IDLE_QUESTIONS)
    nap ();
}

void
stream_wait (CUstream stream)
{
  wait_until (stream, stream->queued);
}

void
wait_for_all_streams (void)
{
  for (GList *link = streams.tail; link; link = link->prev)
    if (((CUstream) link->data)->handle.context == current ())
      stream_wait (link->data);
}

void
note_context_waited (void)
{
  for (GList *link = streams.head; link; link = link->next)
    if (((Handle *) link->data)->context == current ())
      ((CUstream) link->data)->waited = ((CUstream) link->data)->done;
}

/* While a launch waits for room, every other call on its stream waits too. */
CUstream
stream_for_work (CUstream handle)
{
  CUstream stream = stream_resolve (handle);
  REQUIRE (!current () || stream->handle.context == current ());
  while (stream->blocked)
    nap ();
  return stream;
}

/* So does making or destroying any stream or event, and allocating pinned memory. */
void
wait_for_blocked_launches (void)
{
  for (GList *link = streams.head; link; link = link->next)
    while (((CUstream) link->data)->blocked && ((Handle *) link->data)->context == current ())
      nap ();
}

void
stream_make_room (CUstream stream)
{
  stream->blocked = TRUE;
  if (stream->launches >= MOST_QUEUED_LAUNCHES)
    wait_until (stream, stream->done + 1);
  stream->blocked = FALSE;
}

static Work *
push (CUstream stream, Work work)
{
  Work *queued = g_memdup2 (&work, sizeof work);
  queued->stream = stream;
  queued->needs = g_ptr_array_new ();
  if (stream->capture)
    node_add_work (stream->node, queued);
  else
    {
      g_queue_push_tail (&stream->work, queued);
      stream->queued++;
      questions = 0;
    }
  return queued;
}

/* The legacy stream and each blocking one wait for each other. */
Work *
stream_push (CUstream stream, Work work)
{
  CUstream legacy = stream->handle.context->legacy;
  break_captures_behind_legacy (stream);
  for (GList *link = streams.head; link && !stream->capture && !(stream->flags & CU_STREAM_NON_BLOCKING); link = link->next)
    {
      CUstream other = link->data;
      gboolean is_blocking = other->handle.context == stream->handle.context && !(other->flags & CU_STREAM_NON_BLOCKING);
      if (is_blocking && (stream == legacy) != (other == legacy) && other->done < other->queued)
        push (stream, (Work) { position_reached, .from = other, .value = other->queued });
    }
  return push (stream, work);
}

CUresult
cuStreamCreateWithPriority (CUstream *stream, guint flags, int priority)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  *stream = stream_new (flags, priority);
  return CUDA_SUCCESS;
}

CUresult
cuStreamDestroy_v2 (CUstream stream)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  REQUIRE (!stream_for_work (checked (stream, STREAM))->capture);
  handle_destroy (stream);
  return CUDA_SUCCESS;
}

CUresult
cuStreamGetCtx (CUstream stream, CUcontext *context)
{
  ENTER;
  CHECK (current () || (guintptr) stream > 2, INVALID_CONTEXT);
  *context = stream_resolve (stream)->handle.context;
  return CUDA_SUCCESS;
}

static CUresult
refuse_if_in_capture (CUstream stream)
{
  return (stream = stream_resolve (stream))->capture ? refuse_on_capturing (stream) : CUDA_SUCCESS;
}

CUresult
cuStreamGetFlags (CUstream stream, guint *flags)
{
  ENTER_CONTEXT;
  TRY (refuse_if_in_capture (stream));
  *flags = stream_resolve (stream)->flags;
  return CUDA_SUCCESS;
}

CUresult
cuStreamGetPriority (CUstream stream, int *priority)
{
  ENTER_CONTEXT;
  TRY (refuse_if_in_capture (stream));
  *priority = stream_resolve (stream)->priority;
  return CUDA_SUCCESS;
}

CUresult
cuStreamQuery (CUstream stream)
{
  ENTER_CONTEXT;
  stream = stream_for_work (stream);
  REQUIRE (!stream->capture);
  TRY (refuse_on_capturing (stream));
  CHECK (ask_for (stream, stream->queued), NOT_READY);
  return CUDA_SUCCESS;
}

CUresult
cuStreamSynchronize (CUstream stream)
{
  ENTER_CONTEXT;
  stream = stream_for_work (stream);
  REQUIRE (!stream->capture);
  TRY (refuse_on_capturing (stream));
  guint64 position = stream->queued;
  wait_until (stream, position);
  stream->waited = MAX (stream->waited, position);
  return CUDA_SUCCESS;
}

static gboolean
count_reached (Work *work)
{
  return *(volatile guint64 *) work->from >= work->value;
}

void
queue_wait (CUstream stream, CUevent event)
{
  checked (event, EVENT);
  if (event->counts)
    stream_push (stream_for_work (stream), (Work) { count_reached, .from = (gpointer) &event->counts[1], .value = event->counts[0] });
  else
    stream_push (stream_for_work (stream), (Work) { position_reached, .from = event->stream, .value = event->position });
}

CUresult
cuStreamWaitEvent (CUstream stream, CUevent event, guint flags)
{
  ENTER_CONTEXT;
  standInWaits++;
  Capture *theirs = ((CUevent) checked (event, EVENT))->capture;
  if (theirs && !theirs->ended && (guintptr) stream <= 1)
    return capture_break (theirs, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  stream = stream_for_work (stream);
  if (theirs && !theirs->ended)
    return capture_join (stream, theirs, event->tips);
  if (stream->capture && (theirs || event->stream))
    return capture_break (stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
  CHECK (!theirs, INVALID_VALUE);
  if (!stream->capture)
    queue_wait (stream, event);
  return CUDA_SUCCESS;
}

CUresult
cuEventCreate (CUevent *event, guint flags)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  *event = handle_new (EVENT, sizeof **event);
  (*event)->flags = flags;
  if (flags & CU_EVENT_INTERPROCESS)
    {
      (*event)->fd = file_new (16);
      (*event)->counts = mmap (NULL, 16, PROT_READ | PROT_WRITE, MAP_SHARED, (*event)->fd, 0);
    }
  return CUDA_SUCCESS;
}

CUresult
cuIpcGetEventHandle (Shared *shared, CUevent event)
{
  ENTER_CONTEXT;
  CHECK (((CUevent) checked (event, EVENT))->fd, INVALID_HANDLE);
  *shared = (Shared) { .size = 16, .pid = getpid (), .fd = event->fd };
  return CUDA_SUCCESS;
}

CUresult
cuIpcOpenEventHandle (CUevent *event, Shared shared)
{
  ENTER_CONTEXT;
  CHECK (shared.pid != getpid (), INVALID_CONTEXT);
  gpointer counts = map_shared (shared);
  CHECK (counts, INVALID_HANDLE);
  *event = handle_new (EVENT, sizeof **event);
  (*event)->flags = CU_EVENT_DISABLE_TIMING;
  (*event)->counts = counts;
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy_v2 (CUevent event)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  handle_destroy (checked (event, EVENT));
  if (event->fd)
    close (event->fd);
  return CUDA_SUCCESS;
}

static gboolean
note_time (Work *work)
{
  CUevent event = work->to;
  event->time = g_get_monotonic_time ();
  if (event->counts)
    event->counts[1] = work->value;
  return TRUE;
}

void
queue_record (CUstream stream, CUevent event)
{
  REQUIRE (((Handle *) checked (event, EVENT))->context == stream->handle.context);
  if ((event->capture = stream->capture))
    {
      event->tips = g_ptr_array_copy (stream->tips, NULL, NULL);
      return;
    }
  stream_make_room (stream);
  stream_push (stream, (Work) { note_time, .to = event, .value = event->counts ? ++event->counts[0] : 0 });
  event->stream = stream;
  event->position = stream->queued;
  /* Another process cannot ask this one to do its work. */
  if (event->counts)
    run_ready_work ();
}

CUresult
cuEventRecord (CUevent event, CUstream stream)
{
  ENTER_CONTEXT;
  standInRecords++;
  queue_record (stream_for_work (stream), event);
  return CUDA_SUCCESS;
}

static CUresult
refuse_if_captured (CUevent event)
{
  Capture *capture = ((CUevent) checked (event, EVENT))->capture;
  CHECK (!capture || !capture->ended, INVALID_VALUE);
  return capture ? capture_break (capture, CUDA_ERROR_CAPTURED_EVENT) : CUDA_SUCCESS;
}

static gboolean
event_is_done (CUevent event)
{
  checked (event, EVENT);
  run_ready_work ();
  if (event->counts)
    return event->counts[1] >= event->counts[0];
  return !event->stream || ask_for (event->stream, event->position);
}

CUresult
cuEventQuery (CUevent event)
{
  ENTER_CONTEXT;
  TRY (refuse_if_captured (event));
  CHECK (event_is_done (event), NOT_READY);
  return CUDA_SUCCESS;
}

CUresult
cuEventSynchronize (CUevent event)
{
  ENTER_CONTEXT;
  TRY (refuse_if_captured (event));
  for (questions = MOST_IDLE_QUESTIONS; !event_is_done (event); questions = MOST_IDLE_QUESTIONS)
    nap ();
  if (event->stream)
    event->stream->waited = MAX (event->stream->waited, event->position);
  return CUDA_SUCCESS;
}

CUresult
cuEventElapsedTime (float *milliseconds, CUevent start, CUevent end)
{
  ENTER_CONTEXT;
  CHECK (event_is_done (start) && event_is_done (end), NOT_READY);
  CHECK (start->stream && end->stream && !((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING), INVALID_HANDLE);
  *milliseconds = (end->time - start->time) / 1000.0;
  return CUDA_SUCCESS;
}
