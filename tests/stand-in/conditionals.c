/* Conditional nodes. A handle is the address of its value, and a body's work, which never waits, runs all at once. */

#include <string.h>

#include "stand-in.h"

enum { IF, WHILE, SWITCH };

#define MOST_PASSES 1000000

typedef struct {
  CUgraphNodeType type;
  int reserved[3];
  guint *handle;
  guint flow, size;
  Graph **bodies;
  CUcontext context;
} ConditionalNode;

gboolean
graph_has_bodies (Graph *graph)
{
  for (guint i = 0; i < graph->nodes->len; i++)
    if (((Node *) graph->nodes->pdata[i])->bodies)
      return TRUE;
  return FALSE;
}

gboolean
graph_has_fitting_bodies (Graph *graph)
{
  for (guint i = 0; i < graph->nodes->len; i++)
    {
      Node *node = graph->nodes->pdata[i];
      if (graph->is_body && !node->bodies && node->type > CU_GRAPH_NODE_TYPE_EMPTY)
        return FALSE;
      for (guint j = 0; node->bodies && j < node->bodies->len; j++)
        if (!graph_has_fitting_bodies (node->bodies->pdata[j]))
          return FALSE;
    }
  return TRUE;
}

/* The library's own kernel. `from` is its five parameters. */
void
set_conditional (Work *work)
{
  const guint64 *given = work->from, size = given[2], cases = given[4];
  guint64 value = 0;
  REQUIRE (block_at ((gpointer) given[1], size));
  memcpy (&value, (gpointer) given[1], size);
  *(guint *) given[0] = !cases ? value != 0 : given[3] && value >> (8 * size - 1) ? cases : MIN (value, cases);
}

#ifndef BEFORE_CUDA_12_4
static void
run_now (Work *work, gpointer stream)
{
  Work copy = *work;
  for (guint i = 0; i < work->needs->len; i++)
    REQUIRE (((Handle *) work->needs->pdata[i])->alive);
  copy.stream = stream;
  if (copy.launch)
    launch_was_queued (&copy);
  REQUIRE (!copy.run || copy.run (&copy));
}

static gboolean
run_bodies (Work *work)
{
  GPtrArray *bodies = work->to;
  guint *value = work->from, chosen = work->comparison == SWITCH ? *value : !*value, passes = 0;
  if (work->comparison == WHILE)
    /* Where only a real kernel could end a loop, a test has it skipped. */
    while (*value && !setting ("STAND_IN_SKIPS_LOOPS", 0))
      {
        REQUIRE (passes++ < MOST_PASSES);
        graph_each_work (bodies->pdata[0], run_now, work->stream);
      }
  else if (chosen < bodies->len)
    graph_each_work (bodies->pdata[chosen], run_now, work->stream);
  return TRUE;
}

CUresult
cuGraphConditionalHandleCreate (guint **handle, Graph *graph, CUcontext context, guint initial, guint flags)
{
  ENTER_CONTEXT;
  checked (graph, GRAPH);
  *handle = g_new0 (guint, 1);
  return CUDA_SUCCESS;
}

CUresult
cuGraphAddNode (Node **node, Graph *graph, Node **after, size_t count, ConditionalNode *given)
{
  ENTER_CONTEXT;
  REQUIRE (given->type == CU_GRAPH_NODE_TYPE_CONDITIONAL);
  CHECK (given->size == 1 || (given->flow != WHILE && setting ("STAND_IN_VERSION", 13000) >= 12080), INVALID_VALUE);
  CUstream stream = stream_into (graph, after, count);
  capture_start_node (stream, given->type);
  GPtrArray *bodies = (*node = stream->node)->bodies = g_ptr_array_new ();
  for (guint i = 0; i < given->size; i++)
    {
      g_ptr_array_add (bodies, graph_new ());
      ((Graph *) bodies->pdata[i])->is_body = TRUE;
    }
  given->bodies = (Graph **) bodies->pdata;
  stream_push (stream, (Work) { run_bodies, .to = bodies, .from = given->handle, .comparison = given->flow });
  return CUDA_SUCCESS;
}
#endif
