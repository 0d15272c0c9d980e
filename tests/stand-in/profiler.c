/* A profiler's side of NVTX, which prints what it is told. */

#include <stdint.h>
#include <stdio.h>

typedef struct {
  size_t size;
  int (*get_table) (int module, void ****table, unsigned *size);
} Callbacks;

static void
mark (const char *name)
{
  printf ("mark %s\n", name);
}

static int
push (const char *name)
{
  return printf ("push %s\n", name);
}

static int
pop (void)
{
  return printf ("pop\n");
}

static void
name_stream (void *stream, const char *name)
{
  printf ("stream %s\n", stream ? name : "(none)");
}

int
InitializeInjectionNvtx2 (const void *(*get_export) (uint32_t))
{
  const Callbacks *callbacks = get_export (1);
  void ***core, ***cuda;
  unsigned n_core, n_cuda;
  if (!callbacks->get_table (1, &core, &n_core) || !callbacks->get_table (2, &cuda, &n_cuda) || n_core != 16 || n_cuda != 9)
    return 0;
  setvbuf (stdout, NULL, _IONBF, 0);
  *core[2] = mark;
  *core[9] = push;
  *core[11] = pop;
  *cuda[5] = name_stream;
  return 1;
}
