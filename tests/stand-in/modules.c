/* Modules, read just far enough to know their kernels' parameters, and launches, which are only recorded. */

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "stand-in.h"

#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define THREADS_PER_MULTIPROCESSOR 2048

struct CUmod_st {
  Handle handle;
  GPtrArray *functions;
  GHashTable *globals;
};

struct CUfunc_st {
  CUmodule module;
  char *name;
  size_t n_parameters, sizes[MOST_PARAMETERS];
  int attributes[16];
};

/* The parameters follow one another with no padding. */
typedef struct {
  guint count, grid[3], block[3], cluster[3], shared_memory, cooperative, dependent, priority, size;
  char parameters[32768];
} LastLaunch;

/* The parameter of the library's own kernels for copies. */
typedef struct {
  char *to, *from;
  guint count, n_axes, unrolled, first, spread, word;
  struct {
    gint64 to, from;
    guint count, magic, shift, length;
  } axes[48];
} StridedCopy;

/* Read by the tests. */
LastLaunch standInLastLaunch;

static CUfunction
add_function (CUmodule module, const char *name)
{
  CUfunction function = g_new0 (struct CUfunc_st, 1);
  function->module = module;
  function->name = g_strdup (name);
  function->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024;
  function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = 48 << 10;
  function->attributes[CU_FUNC_ATTRIBUTE_NUM_REGS] = 16;
  g_ptr_array_add (module->functions, function);
  return function;
}

/* A .nv.info section is a run of records: format, tag, and two bytes that for format 4 count the bytes that follow. */
static void
read_kernel_info (CUfunction function, const guchar *record, const guchar *end)
{
  for (; record < end; record += 4 + (record[0] == 4 ? record[2] + 256 * record[3] : 0))
    {
      const guint32 *words = (const guint32 *) record + 1;
      if (record[1] == 0x17 || record[1] == 0x45)
        {
          REQUIRE (function->n_parameters++ < MOST_PARAMETERS);
          function->sizes[words[1] & 0xffff] = record[1] == 0x17 ? words[2] >> 18 : words[2] & 0xffff;
        }
      else if (record[1] == 0x05)
        function->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = words[0];
    }
}

static CUresult
read_cubin (CUmodule module, const guchar *image)
{
  const Elf64_Ehdr *header = (const Elf64_Ehdr *) image;
  const Elf64_Shdr *sections = (const Elf64_Shdr *) (image + header->e_shoff);
  int capability = (header->e_ident[EI_ABIVERSION] >= 8 ? header->e_flags >> 8 : header->e_flags) & 0xff;
  CHECK (capability / 10 == setting ("STAND_IN_MAJOR", 9), NO_BINARY_FOR_GPU);
  CHECK (header->e_type != ET_REL, INVALID_IMAGE);

  for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
    {
      const char *name = (const char *) image + sections[header->e_shstrndx].sh_offset + section->sh_name;
      const guchar *start = image + section->sh_offset, *end = start + section->sh_size;
      if (g_str_has_prefix (name, ".nv.info."))
        read_kernel_info (add_function (module, name + strlen (".nv.info.")), start, end);
      if (section->sh_type != SHT_SYMTAB)
        continue;
      for (const Elf64_Sym *symbol = (const Elf64_Sym *) start; symbol < (const Elf64_Sym *) end; symbol++)
        if (ELF64_ST_TYPE (symbol->st_info) == STT_OBJECT && symbol->st_shndx != SHN_UNDEF && symbol->st_size > 0)
          g_hash_table_insert (module->globals,
                               g_strdup ((const char *) image + sections[section->sh_link].sh_offset + symbol->st_name),
                               block_new (DEVICE_BLOCK, HEAP, symbol->st_size));
    }
  return CUDA_SUCCESS;
}

static CUresult
read_ptx (CUmodule module, const char *text)
{
  g_autoptr (GRegex) entry = g_regex_new ("\\.entry\\s+([\\w$]+)\\s*\\(([^)]*)\\)[^{]*\\{", 0, 0, NULL);
  g_autoptr (GRegex) parameter = g_regex_new ("\\.[busf](\\d+)[^,\\[]*(?:\\[(\\d+))?", 0, 0, NULL);
  g_autoptr (GMatchInfo) entries = NULL;
  g_autofree char *trimmed = g_strchomp (g_strdup (text));
  CHECK (g_str_has_suffix (trimmed, "}"), INVALID_PTX);

  for (g_regex_match (entry, text, 0, &entries); g_match_info_matches (entries); g_match_info_next (entries, NULL))
    {
      g_auto (GStrv) parts = g_match_info_fetch_all (entries);
      g_autoptr (GMatchInfo) found = NULL;
      CUfunction function = add_function (module, parts[1]);
      for (g_regex_match (parameter, parts[2], 0, &found); g_match_info_matches (found); g_match_info_next (found, NULL))
        {
          g_auto (GStrv) numbers = g_match_info_fetch_all (found);
          function->sizes[function->n_parameters++] = atoi (numbers[1]) / 8 * (numbers[2] ? atoi (numbers[2]) : 1);
        }
    }
  return CUDA_SUCCESS;
}

CUresult
cuModuleLoadDataEx (CUmodule *module, const guchar *image, guint n_options, int *options, gpointer *values)
{
  ENTER_CONTEXT;
  wait_for_all_streams ();
  *module = handle_new (MODULE, sizeof **module);
  (*module)->functions = g_ptr_array_new ();
  (*module)->globals = g_hash_table_new (g_str_hash, g_str_equal);
  if (memcmp (image, FATBIN_MAGIC, 4) == 0)
    image += 16 + *(const guint32 *) (image + 20);
  CUresult result = memcmp (image, ELFMAG, 4) == 0 ? read_cubin (*module, image) : read_ptx (*module, (const char *) image);
  if (result != CUDA_SUCCESS)
    handle_destroy (*module);
  return result;
}

CUresult
cuModuleUnload (CUmodule module)
{
  ENTER_CONTEXT;
  wait_for_all_streams ();
  handle_destroy (checked (module, MODULE));
  g_autoptr (GList) globals = g_hash_table_get_values (module->globals);
  for (GList *link = globals; link; link = link->next)
    block_free (link->data);
  return CUDA_SUCCESS;
}

CUresult
cuModuleGetFunction (CUfunction *function, CUmodule module, const char *name)
{
  ENTER_CONTEXT;
  checked (module, MODULE);
  for (guint i = 0; i < module->functions->len; i++)
    if (g_str_equal ((*function = module->functions->pdata[i])->name, name))
      return CUDA_SUCCESS;
  return CUDA_ERROR_NOT_FOUND;
}

CUresult
cuModuleGetGlobal_v2 (gpointer *address, size_t *size, CUmodule module, const char *name)
{
  ENTER_CONTEXT;
  Block *block = g_hash_table_lookup (((CUmodule) checked (module, MODULE))->globals, name);
  CHECK (block, NOT_FOUND);
  *address = block->start;
  *size = block->size;
  return CUDA_SUCCESS;
}

#ifndef BEFORE_CUDA_12_4
CUresult
cuModuleGetFunctionCount (guint *count, CUmodule module)
{
  ENTER_CONTEXT;
  *count = ((CUmodule) checked (module, MODULE))->functions->len;
  return CUDA_SUCCESS;
}

CUresult
cuModuleEnumerateFunctions (CUfunction *functions, guint count, CUmodule module)
{
  ENTER_CONTEXT;
  REQUIRE (count == ((CUmodule) checked (module, MODULE))->functions->len);
  memcpy (functions, module->functions->pdata, count * sizeof *functions);
  return CUDA_SUCCESS;
}

CUresult
cuFuncGetName (const char **name, CUfunction function)
{
  ENTER_CONTEXT;
  *name = function->name;
  return CUDA_SUCCESS;
}

CUresult
cuFuncGetParamInfo (CUfunction function, size_t index, size_t *offset, size_t *size)
{
  ENTER_CONTEXT;
  CHECK (index < function->n_parameters, INVALID_VALUE);
  *size = function->sizes[index];
  return CUDA_SUCCESS;
}
#endif

CUresult
cuFuncGetAttribute (int *value, CUfunction_attribute attribute, CUfunction function)
{
  ENTER_CONTEXT;
  checked (function->module, MODULE);
  *value = function->attributes[attribute];
  return CUDA_SUCCESS;
}

CUresult
cuFuncSetAttribute (CUfunction function, CUfunction_attribute attribute, int value)
{
  ENTER_CONTEXT;
  checked (function->module, MODULE);
  CHECK (attribute >= CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= 232448, INVALID_VALUE);
  function->attributes[attribute] = value;
  return CUDA_SUCCESS;
}

CUresult
cuOccupancyMaxActiveBlocksPerMultiprocessor (int *blocks, CUfunction function, int threads, size_t shared_memory)
{
  ENTER_CONTEXT;
  *blocks = MIN (THREADS_PER_MULTIPROCESSOR / threads, 233472 / (shared_memory + 1024));
  return CUDA_SUCCESS;
}

CUresult
cuOccupancyMaxPotentialBlockSize (int *grid, int *threads, CUfunction function, gpointer shared_for, size_t shared, int limit)
{
  ENTER_CONTEXT;
  *threads = function->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK];
  *grid = THREADS_PER_MULTIPROCESSOR / *threads * MULTIPROCESSORS;
  return CUDA_SUCCESS;
}

static guint
cluster_blocks (const LaunchConfig *config)
{
  for (LaunchAttribute *attribute = config->attributes; attribute < config->attributes + config->n_attributes; attribute++)
    if (attribute->id == 4)
      return attribute->value[0] * attribute->value[1] * attribute->value[2];
  return 0;
}

CUresult
cuOccupancyMaxActiveClusters (int *clusters, CUfunction function, const LaunchConfig *config)
{
  ENTER_CONTEXT;
  CHECK (cluster_blocks (config), INVALID_CLUSTER_SIZE);
  *clusters = THREADS_PER_MULTIPROCESSOR / config->block[0] * MULTIPROCESSORS / cluster_blocks (config);
  return CUDA_SUCCESS;
}

CUresult
cuOccupancyMaxPotentialClusterSize (int *blocks, CUfunction function, const LaunchConfig *config)
{
  ENTER_CONTEXT;
  *blocks = 8;
  return CUDA_SUCCESS;
}

static gboolean
run_launch (Work *work)
{
  work->stream->launches--;
  if (work->from)
    set_conditional (work);
  if (work->axes)
    {
      guint32 *to = (guint32 *) work->axes->to, *from = (guint32 *) work->axes->from;
      for (guint64 i = 0; i < work->axes->length; i++)
        to[i] = 3 * to[i] + from[i];
    }
  return TRUE;
}

CUresult
queue_launch (const LaunchConfig *config, CUfunction function, gpointer *parameters)
{
#ifdef BEFORE_CUDA_12_4
  CHECK (current (), INVALID_CONTEXT);
#endif
  CHECK (current () || (guintptr) config->stream > 1, INVALID_CONTEXT);
  TRY (function->module->handle.context->fault);
  CUstream stream = stream_for_work (config->stream);
  const guint *grid = config->grid, *block = config->block;
  double threads = (double) block[0] * block[1] * block[2], blocks = (double) grid[0] * grid[1] * grid[2];
  guint cooperative = 0, dependent = 0, priority = 0, cluster[3] = { 0 };

  REQUIRE (((Handle *) checked (function->module, MODULE))->context == stream->handle.context);
  for (LaunchAttribute *attribute = config->attributes; attribute < config->attributes + config->n_attributes; attribute++)
    {
      guint *by_id[] = { [2] = &cooperative, [4] = cluster, [6] = &dependent, [8] = &priority };
      REQUIRE (attribute->id <= 8 && by_id[attribute->id]);
      memcpy (by_id[attribute->id], attribute->value, attribute->id == 4 ? 12 : 4);
    }
  CHECK (threads > 0 && threads <= function->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] && block[2] <= 64, INVALID_VALUE);
  CHECK (blocks > 0 && grid[0] <= G_MAXINT && grid[1] <= 65535 && grid[2] <= 65535, INVALID_VALUE);
  CHECK (config->shared_memory <= function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES], INVALID_VALUE);
  CHECK (!cooperative || blocks * threads <= THREADS_PER_MULTIPROCESSOR * MULTIPROCESSORS, COOPERATIVE_LAUNCH_TOO_LARGE);

  if (g_str_has_prefix (function->name, "cudagst_copy_"))
    {
      const StridedCopy *copy = parameters[0];
      Axis axes[G_N_ELEMENTS (copy->axes)];
      REQUIRE (((guintptr) copy->to | (guintptr) copy->from) % copy->word == 0);
      for (guint i = 0; i < copy->n_axes; i++)
        {
          axes[i] = (Axis) { copy->axes[i].length, copy->axes[i].to, copy->axes[i].from };
          REQUIRE ((axes[i].to | axes[i].from) % copy->word == 0);
        }
      return queue_copy (config->stream, copy->to, copy->from, copy->word, axes, copy->n_axes);
    }

  LastLaunch last = { .shared_memory = config->shared_memory, .cooperative = cooperative, .dependent = dependent, .priority = priority };
  memcpy (last.grid, grid, 12);
  memcpy (last.block, block, 12);
  memcpy (last.cluster, cluster, 12);

  if (!stream->capture)
    stream_make_room (stream);
  capture_start_node (stream, CU_GRAPH_NODE_TYPE_KERNEL);
  Work *work = stream_push (stream, (Work) { run_launch, .to = function });
  g_ptr_array_add (work->needs, function->module);
  if (g_str_equal (function->name, "fold_words"))
    {
      Axis operands = { *(guint *) parameters[2], *(gint64 *) parameters[0], *(gint64 *) parameters[1] };
      work->axes = g_memdup2 (&operands, sizeof operands);
      work->value = 1;
    }
  if (g_str_equal (function->name, "test_condition"))
    work->from = g_memdup2 (parameters[0], function->sizes[0]);
  for (size_t i = 0; i < function->n_parameters; i++)
    {
      gpointer address = NULL;
      memcpy (last.parameters + last.size, parameters[i], function->sizes[i]);
      last.size += function->sizes[i];
      if (function->sizes[i] == sizeof address && block_at (*(gpointer *) memcpy (&address, parameters[i], sizeof address), 1))
        g_ptr_array_add (work->needs, block_at (address, 1));
      need_if_object (work, address);
    }
  work->launch = g_bytes_new (&last, offsetof (LastLaunch, parameters) + last.size);
  if (!stream->capture)
    {
      launch_was_queued (work);
      g_clear_pointer (&work->launch, g_bytes_unref);
    }
  return CUDA_SUCCESS;
}

void
launch_was_queued (Work *work)
{
  guint count = standInLastLaunch.count;
  memcpy (&standInLastLaunch, g_bytes_get_data (work->launch, NULL), g_bytes_get_size (work->launch));
  standInLastLaunch.count = count + 1;
  work->stream->launches++;
}

const char *
launch_name (Work *work)
{
  return work->launch ? ((CUfunction) work->to)->name : "";
}

CUresult
cuLaunchKernelEx (const LaunchConfig *config, CUfunction function, gpointer *parameters, gpointer *extra)
{
  ENTER;
  return queue_launch (config, function, parameters);
}

CUresult
cuLaunchKernel (CUfunction function, guint grid_x, guint grid_y, guint grid_z, guint block_x, guint block_y, guint block_z,
                guint shared_memory, CUstream stream, gpointer *parameters, gpointer *extra)
{
  LaunchConfig config = { { grid_x, grid_y, grid_z }, { block_x, block_y, block_z }, shared_memory, stream };
  return cuLaunchKernelEx (&config, function, parameters, extra);
}
