/* Changes to a node, in a graph or in an executable one. An executable shares its bodies with its graph. */

#include "stand-in.h"

enum { TOPOLOGY_CHANGED = 2, NODE_TYPE_CHANGED };

/* An executable knows only the nodes of the graph that it was made from. */
static Node *
node_in (Graph *executable, Node *node)
{
  checked (executable, GRAPH);
  if (node->graph->is_body)
    return node;
  REQUIRE (node->graph->executable == executable);
  return executable->nodes->pdata[node->index];
}

/* `call` queues on `stream` what the node is to do. */
#define SET(target, kind, call) \
  ENTER_CONTEXT; \
  Graph *scratch = graph_new (); \
  CUstream stream = stream_into (scratch, NULL, 0); \
  handle_destroy (scratch); \
  REQUIRE (node->type == CU_GRAPH_NODE_TYPE_##kind); \
  TRY (call); \
  (target)->work = stream->node->work; \
  return CUDA_SUCCESS
#define COPY queue_copy (stream, row->to.address, row->from.address, row->width, NULL, 0)
#define FILL queue_fill (stream, fill->to, fill->value, fill->width, fill->count)

CUresult cuGraphKernelNodeSetParams_v2 (Node *node, const KernelNode *kernel) { SET (node, KERNEL, queue_kernel (stream, kernel)); }
CUresult cuGraphMemcpyNodeSetParams (Node *node, const Copy3D *row) { SET (node, MEMCPY, COPY); }
CUresult cuGraphMemsetNodeSetParams (Node *node, const FillNode *fill) { SET (node, MEMSET, FILL); }
CUresult cuGraphExecKernelNodeSetParams_v2 (Graph *of, Node *node, const KernelNode *kernel) { SET (node_in (of, node), KERNEL, queue_kernel (stream, kernel)); }
CUresult cuGraphExecMemcpyNodeSetParams (Graph *of, Node *node, const Copy3D *row) { SET (node_in (of, node), MEMCPY, COPY); }
CUresult cuGraphExecMemsetNodeSetParams (Graph *of, Node *node, const FillNode *fill) { SET (node_in (of, node), MEMSET, FILL); }

CUresult
cuGraphNodeSetEnabled (Graph *executable, Node *node, guint is_enabled)
{
  ENTER_CONTEXT;
  CHECK (node->type <= CU_GRAPH_NODE_TYPE_MEMSET, INVALID_VALUE);
  node_in (executable, node)->is_disabled = !is_enabled;
  return CUDA_SUCCESS;
}

static int
difference (Graph *ours, Graph *theirs)
{
  int found = ours->nodes->len == theirs->nodes->len ? 0 : TOPOLOGY_CHANGED;
  for (guint i = 0; !found && i < ours->nodes->len; i++)
    {
      Node *a = ours->nodes->pdata[i], *b = theirs->nodes->pdata[i];
      if (a->type != b->type)
        return NODE_TYPE_CHANGED;
      if (a->after->len != b->after->len || (a->bodies && a->bodies->len != b->bodies->len))
        return TOPOLOGY_CHANGED;
      for (guint j = 0; j < a->after->len; j++)
        if (((Node *) a->after->pdata[j])->index != ((Node *) b->after->pdata[j])->index)
          return TOPOLOGY_CHANGED;
      for (guint j = 0; !found && a->bodies && j < a->bodies->len; j++)
        found = difference (a->bodies->pdata[j], b->bodies->pdata[j]);
    }
  return found;
}

CUresult
cuGraphExecUpdate_v2 (Graph *executable, Graph *graph, int *result)
{
  ENTER_CONTEXT;
  CHECK (!(*result = difference (checked (executable, GRAPH), checked (graph, GRAPH))), GRAPH_EXEC_UPDATE_FAILURE);
  for (guint i = 0; i < graph->nodes->len; i++)
    ((Node *) executable->nodes->pdata[i])->work = ((Node *) graph->nodes->pdata[i])->work;
  return CUDA_SUCCESS;
}
