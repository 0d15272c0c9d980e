/* Stream captures, and all that breaks one. */

#include "stand-in.h"

enum { GLOBAL, THREAD_LOCAL, RELAXED };

/* These allocate, free or wait, and so only the relaxed mode allows them, on any stream. */
static const char *const unsafe[] = {
  "cuMemAlloc", "cuMemFree", "cuMemHost", "cuMemPoolCreate", "cuMemPoolDestroy", "cuMemPoolTrimTo", "cuMemPoolImport",
  "cuMemCreate", "cuMemRelease", "cuMemMap", "cuMemUnmap", "cuMemSetAccess", "cuMemAddress", "cuArray3DCreate",
  "cuArrayDestroy", "cuMipmappedArrayCreate", "cuMipmappedArrayDestroy", "cuModuleLoad", "cuModuleUnload", "cuIpc",
  "cuEventQuery", "cuEventSynchronize", "cuEventElapsedTime", "cuStreamQuery", "cuStreamSynchronize", "cuCtxSetLimit",
  "cuImportExternal", "cuDestroyExternal", "cuExternalMemory", "cuGraphics", "cuTexObject", "cuSurfObject",
};

static GList *captures;
static __thread int capture_mode;

CUresult
capture_break (Capture *capture, CUresult code)
{
  capture->broken = TRUE;
  return code;
}

CUresult
refuse_during_captures (const char *function)
{
  for (GList *link = captures; link; link = link->next)
    {
      Capture *capture = link->data;
      gboolean is_own = capture->thread == g_thread_self ();
      gboolean is_strict = is_own ? capture->mode != RELAXED && capture_mode != RELAXED : capture->mode == GLOBAL && capture_mode == GLOBAL;
      gboolean is_refused = g_str_equal (function, "cuCtxSynchronize") && ((Handle *) capture->streams->data)->context == current ();
      for (guint i = 0; is_strict && i < G_N_ELEMENTS (unsafe); i++)
        is_refused |= g_str_has_prefix (function, unsafe[i]);
      if (is_refused)
        return capture_break (capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
  return CUDA_SUCCESS;
}

CUresult
capture_join (CUstream stream, Capture *capture, GPtrArray *tips)
{
  if (stream->capture && stream->capture != capture)
    return capture_break (stream->capture, CUDA_ERROR_STREAM_CAPTURE_MERGE);
  if (!stream->capture)
    {
      stream->capture = capture;
      stream->tips = g_ptr_array_new ();
      capture->streams = g_list_append (capture->streams, stream);
    }
  for (guint i = 0; tips && i < tips->len; i++)
    if (!g_ptr_array_find (stream->tips, tips->pdata[i], NULL))
      g_ptr_array_add (stream->tips, tips->pdata[i]);
  return CUDA_SUCCESS;
}

CUresult
cuThreadExchangeStreamCaptureMode (int *mode)
{
  int previous = capture_mode;
  capture_mode = *mode;
  *mode = previous;
  return CUDA_SUCCESS;
}

CUresult
cuStreamBeginCapture_v2 (CUstream stream, int mode)
{
  ENTER_CONTEXT;
  stream = stream_for_work (stream);
  CHECK (!stream->capture, ILLEGAL_STATE);
  captures = g_list_prepend (captures, g_memdup2 (&(Capture) { graph_new (), mode, g_thread_self () }, sizeof (Capture)));
  return capture_join (stream, captures->data, NULL);
}

#ifndef BEFORE_CUDA_12_4
CUresult
cuStreamBeginCaptureToGraph (CUstream stream, Graph *graph, Node **after, gpointer edges, size_t count, int mode)
{
  ENTER_CONTEXT;
  stream = stream_for_work (stream);
  CHECK (!stream->capture, ILLEGAL_STATE);
  captures = g_list_prepend (captures, g_memdup2 (&(Capture) { checked (graph, GRAPH), mode, g_thread_self () }, sizeof (Capture)));
  return capture_join (stream, captures->data, &(GPtrArray) { (gpointer *) after, count });
}
#endif

CUresult
cuStreamEndCapture (CUstream stream, Graph **graph)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  /* A capture ends even if this fails. */
  CUresult failure = injected (__func__, __builtin_return_address (0));
  CHECK (current (), INVALID_CONTEXT);
  TRY (current ()->fault);
  Capture *capture = (stream = stream_for_work (stream))->capture;
  CHECK (capture, ILLEGAL_STATE);
  if (capture->streams->data != stream)
    return capture_break (capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  gboolean joined = TRUE;
  for (GList *link = capture->streams; link; link = link->next)
    {
      CUstream member = checked (link->data, STREAM);
      for (guint i = 0; i < member->tips->len; i++)
        joined &= node_leads_to (member->tips->pdata[i], stream->tips);
      member->capture = NULL;
    }
  capture->ended = TRUE;
  captures = g_list_remove (captures, capture);
  if (failure || capture->broken || !joined)
    graph_destroy (capture->graph);
  TRY (failure);
  CHECK (!capture->broken, STREAM_CAPTURE_INVALIDATED);
  CHECK (joined, STREAM_CAPTURE_UNJOINED);
  *graph = capture->graph;
  return CUDA_SUCCESS;
}

static int
capture_status (CUstream stream)
{
  return !stream->capture ? 0 : stream->capture->broken ? 2 : 1;
}

/* Work on the legacy stream follows every blocking stream, so it cannot be used while one of those is captured. */
static CUresult
refuse_legacy_beside_captures (CUstream stream)
{
  for (GList *capture = captures; capture && stream == stream->handle.context->legacy; capture = capture->next)
    for (GList *link = ((Capture *) capture->data)->streams; link; link = link->next)
      CHECK (((CUstream) link->data)->flags != 0 || ((Handle *) link->data)->context != stream->handle.context,
             STREAM_CAPTURE_IMPLICIT);
  return CUDA_SUCCESS;
}

void
break_captures_behind_legacy (CUstream stream)
{
  if (refuse_legacy_beside_captures (stream) != CUDA_SUCCESS)
    for (GList *link = captures; link; link = link->next)
      capture_break (link->data, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

/* For a call that a graph has no node for. */
CUresult
refuse_on_capturing (CUstream stream)
{
  break_captures_behind_legacy (stream);
  TRY (refuse_legacy_beside_captures (stream));
  return stream->capture ? capture_break (stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) : CUDA_SUCCESS;
}

CUresult
cuStreamUpdateCaptureDependencies (CUstream stream, Node **nodes, size_t count, guint flags)
{
  ENTER_CONTEXT;
  CHECK ((stream = stream_resolve (stream))->capture, ILLEGAL_STATE);
  if (flags == 1)
    g_ptr_array_set_size (stream->tips, 0);
  for (size_t i = 0; i < count; i++)
    g_ptr_array_add (stream->tips, nodes[i]);
  return CUDA_SUCCESS;
}

CUresult
cuStreamIsCapturing (CUstream stream, int *status)
{
  ENTER;
  CHECK (current () || (guintptr) stream > 2, INVALID_CONTEXT);
  stream = stream_resolve (stream);
  TRY (refuse_legacy_beside_captures (stream));
  *status = capture_status (stream);
  return CUDA_SUCCESS;
}

CUresult
cuStreamGetCaptureInfo_v2 (CUstream stream, int *status, guint64 *id, Graph **graph, gpointer **nodes, size_t *count)
{
  ENTER_CONTEXT;
  stream = stream_resolve (stream);
  TRY (refuse_legacy_beside_captures (stream));
  if ((*status = capture_status (stream)))
    {
      *id = stream->capture->broken ? 0 : (guintptr) stream->capture->graph;
      *graph = stream->capture->graph;
      *nodes = stream->tips->pdata;
      *count = stream->tips->len;
    }
  return CUDA_SUCCESS;
}
