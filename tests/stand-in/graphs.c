/* Graphs. A node is a list of work, and a launch queues the nodes in the order that they were made,
 * or in the worst order the last first. */

#include <stdio.h>
#include <string.h>

#include "stand-in.h"

struct Node {
  CUgraphNodeType type;
  guint index;
  GPtrArray *after, *work;
};

/* An executable graph is one too. */
struct Graph {
  Handle handle;
  GPtrArray *nodes, *objects;
};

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

typedef struct {
  CUcontext context;
  guint count;
  MemOp *ops;
} BatchNode;

typedef struct {
  void (*destroy) (gpointer);
  gpointer data;
  guint references;
} UserObject;

Graph *
graph_new (void)
{
  Graph *graph = handle_new (GRAPH, sizeof *graph);
  graph->nodes = g_ptr_array_new ();
  graph->objects = g_ptr_array_new ();
  return graph;
}

static gpointer
call_destructor (gpointer object)
{
  ((UserObject *) object)->destroy (((UserObject *) object)->data);
  g_free (object);
  return NULL;
}

static void
object_unref (gpointer object, gpointer unused)
{
  if (--((UserObject *) object)->references == 0)
    g_thread_unref (g_thread_new ("user object", call_destructor, object));
}

static gpointer
object_ref (gconstpointer object, gpointer unused)
{
  ((UserObject *) object)->references++;
  return (gpointer) object;
}

static gboolean
let_object_go (Work *work)
{
  object_unref (work->to, NULL);
  return TRUE;
}

void
graph_destroy (Graph *graph)
{
  handle_destroy (graph);
  g_ptr_array_foreach (graph->objects, object_unref, NULL);
}

CUresult
cuUserObjectCreate (UserObject **object, gpointer data, void (*destroy) (gpointer), guint references, guint flags)
{
  ENTER_CONTEXT;
  *object = g_memdup2 (&(UserObject) { destroy, data, references }, sizeof (UserObject));
  return CUDA_SUCCESS;
}

CUresult
cuUserObjectRelease (UserObject *object, guint count)
{
  ENTER;
  REQUIRE (count == 1);
  object_unref (object, NULL);
  return CUDA_SUCCESS;
}

CUresult
cuGraphRetainUserObject (Graph *graph, UserObject *object, guint count, guint is_moved)
{
  ENTER_CONTEXT;
  REQUIRE (count == 1 && is_moved);
  g_ptr_array_add (((Graph *) checked (graph, GRAPH))->objects, object);
  return CUDA_SUCCESS;
}

static Node *
node_new (Graph *graph, CUgraphNodeType type, Node **after, size_t count)
{
  Node *node = g_new (Node, 1);
  *node = (Node) { type, graph->nodes->len, g_ptr_array_new (), g_ptr_array_new () };
  for (size_t i = 0; i < count; i++)
    {
      REQUIRE (g_ptr_array_find (graph->nodes, after[i], NULL) && !g_ptr_array_find (node->after, after[i], NULL));
      g_ptr_array_add (node->after, after[i]);
    }
  g_ptr_array_add (graph->nodes, node);
  return node;
}

void
capture_start_node (CUstream stream, CUgraphNodeType type)
{
  if (!stream->capture)
    return;
  stream->node = node_new (stream->capture->graph, type, (Node **) stream->tips->pdata, stream->tips->len);
  g_ptr_array_set_size (stream->tips, 0);
  g_ptr_array_add (stream->tips, stream->node);
}

void
node_add_work (Node *node, Work *work)
{
  g_ptr_array_add (node->work, work);
}

gboolean
node_leads_to (Node *node, GPtrArray *tips)
{
  for (guint i = 0; i < tips->len; i++)
    {
      Node *tip = tips->pdata[i];
      if (tip == node || (tip->index > node->index && node_leads_to (node, tip->after)))
        return TRUE;
    }
  return FALSE;
}

CUresult
cuGraphCreate (Graph **graph, guint flags)
{
  ENTER_CONTEXT;
  *graph = graph_new ();
  return CUDA_SUCCESS;
}

CUresult
cuGraphClone (Graph **copy, Graph *graph)
{
  ENTER_CONTEXT;
  *copy = graph_new ();
  for (guint i = 0; i < ((Graph *) checked (graph, GRAPH))->nodes->len; i++)
    g_ptr_array_add ((*copy)->nodes, g_memdup2 (graph->nodes->pdata[i], sizeof (Node)));
  g_ptr_array_extend ((*copy)->objects, graph->objects, object_ref, NULL);
  return CUDA_SUCCESS;
}

CUresult
cuGraphInstantiateWithFlags (Graph **executable, Graph *graph, guint64 flags)
{
  return cuGraphClone (executable, graph);
}

static void
require_code (gpointer work, gpointer unused)
{
  GPtrArray *needs = ((Work *) work)->needs;
  for (guint i = 0; i < needs->len; i++)
    REQUIRE (((Handle *) needs->pdata[i])->kind != MODULE || ((Handle *) needs->pdata[i])->alive);
}

CUresult
cuGraphDestroy (Graph *graph)
{
  ENTER_CONTEXT;
  wait_for_blocked_launches ();
  graph_destroy (checked (graph, GRAPH));
  for (guint i = 0; i < graph->nodes->len; i++)
    g_ptr_array_foreach (((Node *) graph->nodes->pdata[i])->work, require_code, NULL);
  return CUDA_SUCCESS;
}

CUresult
cuGraphExecDestroy (Graph *executable)
{
  return cuGraphDestroy (executable);
}

CUresult
cuGraphGetNodes (Graph *graph, Node **nodes, size_t *count)
{
  ENTER_CONTEXT;
  *count = ((Graph *) checked (graph, GRAPH))->nodes->len;
  if (nodes)
    memcpy (nodes, graph->nodes->pdata, *count * sizeof *nodes);
  return CUDA_SUCCESS;
}

CUresult
cuGraphNodeGetType (Node *node, CUgraphNodeType *type)
{
  ENTER_CONTEXT;
  *type = node->type;
  return CUDA_SUCCESS;
}

CUresult
cuGraphDebugDotPrint (Graph *graph, const char *path, guint flags)
{
  ENTER_CONTEXT;
  FILE *file = fopen (path, "w");
  fputs ("digraph dot {\n", file);
  for (guint i = 0; i < ((Graph *) checked (graph, GRAPH))->nodes->len; i++)
    {
      Node *node = graph->nodes->pdata[i];
      fprintf (file, "%u[label=\"%s\"];\n", i, node->type == CU_GRAPH_NODE_TYPE_KERNEL ? launch_name (node->work->pdata[0]) : "");
      for (guint j = 0; j < node->after->len; j++)
        fprintf (file, "%u -> %u;\n", ((Node *) node->after->pdata[j])->index, i);
    }
  fputs ("}\n", file);
  fclose (file);
  return CUDA_SUCCESS;
}

/* A stream that is in no list, so that the calls which queue work can build a node. */
static CUstream
stream_into (Graph *graph, Node **after, size_t count)
{
  static Capture capture;
  static struct CUstream_st stream;
  capture.graph = checked (graph, GRAPH);
  stream = (struct CUstream_st) { graph->handle, .capture = &capture, .tips = g_ptr_array_new () };
  stream.handle.kind = STREAM;
  for (size_t i = 0; i < count; i++)
    g_ptr_array_add (stream.tips, after[i]);
  return &stream;
}

#define PLACE Node **node, Graph *graph, Node **after, size_t count
#define ADD(call) ENTER_CONTEXT; CUstream stream = stream_into (graph, after, count); TRY (call); *node = stream->node; return CUDA_SUCCESS

static CUresult
queue_kernel (CUstream stream, const KernelNode *kernel)
{
  LaunchConfig config = { .shared_memory = kernel->shared_memory, .stream = stream };
  memcpy (config.grid, kernel->grid, sizeof config.grid);
  memcpy (config.block, kernel->block, sizeof config.block);
  return queue_launch (&config, kernel->function, kernel->parameters);
}

static CUresult
queue_special (CUstream stream, CUgraphNodeType type, gboolean (*run) (Work *), gpointer event)
{
  capture_start_node (stream, type);
  if (run)
    stream_push (stream, (Work) { run, .to = event });
  return CUDA_SUCCESS;
}

/* These two only mark their work, which is made anew for each launch. */
static gboolean
records (Work *work)
{
  return TRUE;
}

static gboolean
waits (Work *work)
{
  return FALSE;
}

static CUresult
queue_child (CUstream stream, Graph *child)
{
  capture_start_node (stream, CU_GRAPH_NODE_TYPE_GRAPH);
  for (guint i = 0; i < ((Graph *) checked (child, GRAPH))->nodes->len; i++)
    g_ptr_array_extend (stream->node->work, ((Node *) child->nodes->pdata[i])->work, NULL, NULL);
  return CUDA_SUCCESS;
}

CUresult cuGraphAddEmptyNode (PLACE) { ADD (queue_special (stream, CU_GRAPH_NODE_TYPE_EMPTY, NULL, NULL)); }
CUresult cuGraphAddKernelNode_v2 (PLACE, const KernelNode *kernel) { ADD (queue_kernel (stream, kernel)); }
CUresult cuGraphAddMemcpyNode (PLACE, const Copy3D *row) { ADD (queue_copy (stream, row->to.address, row->from.address, row->width, NULL, 0)); }
CUresult cuGraphAddMemsetNode (PLACE, const FillNode *fill) { ADD (queue_fill (stream, fill->to, fill->value, fill->width, fill->count)); }
CUresult cuGraphAddBatchMemOpNode (PLACE, const BatchNode *batch) { ADD (queue_mem_ops (stream, batch->ops, batch->count)); }
CUresult cuGraphAddEventRecordNode (PLACE, CUevent event) { ADD (queue_special (stream, CU_GRAPH_NODE_TYPE_EVENT_RECORD, records, event)); }
CUresult cuGraphAddEventWaitNode (PLACE, CUevent event) { ADD (queue_special (stream, CU_GRAPH_NODE_TYPE_WAIT_EVENT, waits, event)); }
CUresult cuGraphAddChildGraphNode (PLACE, Graph *child) { ADD (queue_child (stream, child)); }

CUresult
cuGraphDestroyNode (Node *node)
{
  ENTER_CONTEXT;
  /* The library removes only what it has just added, so an empty node can take its place. */
  *node = (Node) { CU_GRAPH_NODE_TYPE_EMPTY, node->index, g_ptr_array_new (), g_ptr_array_new () };
  return CUDA_SUCCESS;
}

CUresult
cuGraphKernelNodeSetAttribute (Node *node, int id, const guint *value)
{
  ENTER_CONTEXT;
  REQUIRE (node->type == CU_GRAPH_NODE_TYPE_KERNEL && (id == 2 || id == 4));
  return CUDA_SUCCESS;
}

CUresult
cuGraphKernelNodeSetParams_v2 (Node *node, const KernelNode *kernel)
{
  ENTER_CONTEXT;
  Graph *scratch = graph_new ();
  CUstream stream = stream_into (scratch, NULL, 0);
  handle_destroy (scratch);
  REQUIRE (node->type == CU_GRAPH_NODE_TYPE_KERNEL);
  TRY (queue_kernel (stream, kernel));
  node->work = stream->node->work;
  return CUDA_SUCCESS;
}

CUresult
cuGraphExecKernelNodeSetParams_v2 (Graph *executable, Node *node, const KernelNode *kernel)
{
  TRY (injected (__func__, __builtin_return_address (0)));
  return cuGraphKernelNodeSetParams_v2 (((Graph *) checked (executable, GRAPH))->nodes->pdata[node->index], kernel);
}

/* Queues the nodes that it depends on, and then its own work, unless it is among those that are `queued`. */
static void
queue_node (CUstream stream, Graph *graph, Node *node, gboolean *queued)
{
  if (queued[node->index])
    return;
  queued[node->index] = TRUE;
  for (guint i = node->after->len; i > 0; i--)
    queue_node (stream, graph, graph->nodes->pdata[((Node *) node->after->pdata[i - 1])->index], queued);
  for (Work **work = (Work **) node->work->pdata; work < (Work **) node->work->pdata + node->work->len; work++)
    if ((*work)->run == records)
      queue_record (stream, (*work)->to);
    else if ((*work)->run == waits)
      queue_wait (stream, (*work)->to);
    else
      {
        Work *copy = stream_push (stream, **work);
        copy->axes = g_memdup2 (copy->axes, copy->axes ? copy->value * sizeof (Axis) : 0);
        g_ptr_array_extend (copy->needs, (*work)->needs, NULL, NULL);
        if (copy->launch)
          launch_was_queued (copy);
      }
}

CUresult
cuGraphLaunch (Graph *executable, CUstream stream)
{
  ENTER_CONTEXT;
  stream = stream_for_work (stream);
  if (stream->capture)
    return capture_break (stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  guint count = ((Graph *) checked (executable, GRAPH))->nodes->len;
  g_autofree gboolean *queued = g_new0 (gboolean, count);
  for (guint i = 0; i < count; i++)
    queue_node (stream, executable, executable->nodes->pdata[is_worst_order () ? count - 1 - i : i], queued);
  for (guint i = 0; i < executable->objects->len; i++)
    stream_push (stream, (Work) { let_object_go, .to = object_ref (executable->objects->pdata[i], NULL) });
  return CUDA_SUCCESS;
}
