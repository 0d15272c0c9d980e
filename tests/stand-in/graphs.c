/* Graphs. A node is a list of work, and a launch queues the nodes in the order that they were made,
 * or in the worst order the last first. */

#include <stdio.h>
#include <string.h>

#include "stand-in.h"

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
  /* A body that a failed capture has destroyed is found here, where the driver crashes. */
  handle_destroy (checked (graph, GRAPH));
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      Node *node = graph->nodes->pdata[i];
      for (guint j = 0; node->bodies && node->graph == graph && j < node->bodies->len; j++)
        graph_destroy (node->bodies->pdata[j]);
    }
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

Node *
node_new (Graph *graph, CUgraphNodeType type, Node **after, size_t count)
{
  Node *node = g_new (Node, 1);
  *node = (Node) { type, graph->nodes->len, g_ptr_array_new (), g_ptr_array_new (), graph };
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

static Graph *
graph_copy (Graph *graph)
{
  Graph *copy = graph_new ();
  for (guint i = 0; i < graph->nodes->len; i++)
    g_ptr_array_add (copy->nodes, g_memdup2 (graph->nodes->pdata[i], sizeof (Node)));
  g_ptr_array_extend (copy->objects, graph->objects, object_ref, NULL);
  return copy;
}

CUresult
cuGraphClone (Graph **copy, Graph *graph)
{
  ENTER_CONTEXT;
  CHECK (!graph_has_bodies (checked (graph, GRAPH)), NOT_SUPPORTED);
  *copy = graph_copy (graph);
  for (guint i = 0; i < graph->nodes->len; i++)
    ((Node *) (*copy)->nodes->pdata[i])->graph = *copy;
  return CUDA_SUCCESS;
}

CUresult
cuGraphNodeFindInClone (Node **found, Node *node, Graph *clone)
{
  ENTER_CONTEXT;
  *found = ((Graph *) checked (clone, GRAPH))->nodes->pdata[node->index];
  return CUDA_SUCCESS;
}

CUresult
cuGraphInstantiateWithFlags (Graph **executable, Graph *graph, guint64 flags)
{
  ENTER_CONTEXT;
  REQUIRE (!((Graph *) checked (graph, GRAPH))->is_body);
  CHECK (graph_has_fitting_bodies (graph), INVALID_VALUE);
  CHECK (!graph_has_bodies (graph) || !graph->executable || !graph->executable->handle.alive, NOT_SUPPORTED);
  *executable = graph->executable = graph_copy (graph);
  return CUDA_SUCCESS;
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
  REQUIRE (!((Graph *) checked (graph, GRAPH))->is_body);
  graph_destroy (graph);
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
CUstream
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

CUresult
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
  CHECK (!graph_has_bodies (checked (child, GRAPH)), NOT_SUPPORTED);
  capture_start_node (stream, CU_GRAPH_NODE_TYPE_GRAPH);
  for (guint i = 0; i < child->nodes->len; i++)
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
  for (guint i = 0; node->bodies && i < node->bodies->len; i++)
    graph_destroy (node->bodies->pdata[i]);
  *node = (Node) { CU_GRAPH_NODE_TYPE_EMPTY, node->index, g_ptr_array_new (), g_ptr_array_new (), node->graph };
  return CUDA_SUCCESS;
}

CUresult
cuGraphKernelNodeSetAttribute (Node *node, int id, const guint *value)
{
  ENTER_CONTEXT;
  REQUIRE (node->type == CU_GRAPH_NODE_TYPE_KERNEL && (id == 2 || id == 4 || id == 8));
  return CUDA_SUCCESS;
}

#ifndef BEFORE_CUDA_12_4
CUresult
cuGraphAddDependencies_v2 (Graph *graph, Node **from, Node **to, const guchar *edge, size_t count)
{
  ENTER_CONTEXT;
  REQUIRE (count == 1 && (*from)->graph == checked (graph, GRAPH) && (*to)->graph == graph);
  CHECK (!edge[2] || ((*from)->type == CU_GRAPH_NODE_TYPE_KERNEL && (*to)->type == CU_GRAPH_NODE_TYPE_KERNEL), INVALID_VALUE);
  CHECK (!g_ptr_array_find ((*to)->after, *from, NULL), INVALID_VALUE);
  g_ptr_array_add ((*to)->after, *from);
  return CUDA_SUCCESS;
}
#endif

/* Takes the work of the nodes that it depends on, and then its own, unless it is among those that are `taken`. */
static void
take_node (Graph *graph, Node *node, gboolean *taken, void (*take) (Work *, gpointer), gpointer data)
{
  if (taken[node->index])
    return;
  taken[node->index] = TRUE;
  for (guint i = node->after->len; i > 0; i--)
    take_node (graph, graph->nodes->pdata[((Node *) node->after->pdata[i - 1])->index], taken, take, data);
  for (guint i = 0; !node->is_disabled && i < node->work->len; i++)
    take (node->work->pdata[i], data);
}

void
graph_each_work (Graph *graph, void (*take) (Work *, gpointer), gpointer data)
{
  guint count = graph->nodes->len;
  g_autofree gboolean *taken = g_new0 (gboolean, count);
  for (guint i = 0; i < count; i++)
    take_node (graph, graph->nodes->pdata[is_worst_order () ? count - 1 - i : i], taken, take, data);
}

static void
queue_again (Work *work, gpointer stream)
{
  if (work->run == records)
    queue_record (stream, work->to);
  else if (work->run == waits)
    queue_wait (stream, work->to);
  else
    {
      Work *copy = stream_push (stream, *work);
      copy->axes = g_memdup2 (copy->axes, copy->axes ? copy->value * sizeof (Axis) : 0);
      g_ptr_array_extend (copy->needs, work->needs, NULL, NULL);
      if (copy->launch)
        launch_was_queued (copy);
      if (copy->renew)
        copy->renew (copy);
    }
}

CUresult
cuGraphLaunch (Graph *executable, CUstream stream)
{
  ENTER_CONTEXT;
  stream = stream_for_work (stream);
  if (stream->capture)
    return capture_break (stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  graph_each_work (checked (executable, GRAPH), queue_again, stream);
  for (guint i = 0; i < executable->objects->len; i++)
    stream_push (stream, (Work) { let_object_go, .to = object_ref (executable->objects->pdata[i], NULL) });
  return CUDA_SUCCESS;
}
