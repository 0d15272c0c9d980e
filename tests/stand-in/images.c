/* Arrays, whose texels are simply packed, and texture and surface objects. */

#include "stand-in.h"

#define LAYERED 1
#define CUBEMAP 4
#define COLOR_ATTACHMENT 0x20
/* Marks an object's handle, so that a launch can tell one from a number. */
#define OBJECT_TAG (G_GUINT64_CONSTANT (0x7e57) << 48)

typedef struct {
  Handle handle;
  /* The array or the block. */
  gpointer source;
} Object;

static GHashTable *objects;

static gboolean
is_compressed (const Shape *shape)
{
  return shape->Format >= CU_AD_FORMAT_BC1_UNORM && shape->Format <= CU_AD_FORMAT_BC7_UNORM_SRGB;
}

static size_t
row_size (const Shape *shape)
{
  guint format = shape->Format;
  if (is_compressed (shape))
    return (shape->Width + 3) / 4 * (format <= CU_AD_FORMAT_BC1_UNORM_SRGB || shape->NumChannels == 1 ? 8 : 16);
  if (format >= CU_AD_FORMAT_UNORM_INT8X1)
    return shape->Width * shape->NumChannels << (format - CU_AD_FORMAT_UNORM_INT8X1) / 3 % 2;
  const size_t sizes[] = { [1] = 1, 2, 4, [8] = 1, 2, 4, [16] = 2, [32] = 4, [CU_AD_FORMAT_UNORM_INT_101010_2] = 1 };
  return shape->Width * shape->NumChannels * sizes[format];
}

static size_t
row_count (const Shape *shape)
{
  return is_compressed (shape) ? (shape->Height + 3) / 4 : MAX (shape->Height, 1);
}

static Shape
level_shape (Shape shape, guint level)
{
  shape.Width = MAX (shape.Width >> level, 1);
  shape.Height = MAX (shape.Height >> level, shape.Height > 0);
  if (!(shape.Flags & (LAYERED | CUBEMAP)))
    shape.Depth = MAX (shape.Depth >> level, shape.Depth > 0);
  return shape;
}

size_t
image_size (const Shape *shape, guint levels)
{
  if (levels == 0)
    return 0;
  Shape last = level_shape (*shape, levels - 1);
  return row_size (&last) * row_count (&last) * MAX (last.Depth, 1) + image_size (shape, levels - 1);
}

Image *
image_over (Block *block, char *texels, const Shape *shape, guint levels)
{
  Image *image = handle_new (IMAGE, sizeof *image);
  *image = (Image) { image->handle, *shape, levels, texels, block, image };
  return image;
}

Image *
image_part (Image *whole, guint level, int layer)
{
  /* It is not counted, and is valid for as long as the whole is. */
  Image *part = g_memdup2 (checked (whole, IMAGE), sizeof *whole);
  REQUIRE (level < whole->levels);
  part->texels += image_size (&whole->shape, level);
  part->shape = level_shape (whole->shape, level);
  if (layer >= 0)
    {
      part->shape.Depth = 0;
      part->shape.Flags &= ~(LAYERED | CUBEMAP);
      part->texels += layer * image_size (&part->shape, 1);
    }
  return part;
}

static Image *
checked_image (gpointer handle)
{
  checked (((Image *) checked (handle, IMAGE))->whole, IMAGE);
  return handle;
}

static CUresult
image_new (Image **image, const Shape *shape, guint levels)
{
  CHECK (!(shape->Flags & COLOR_ATTACHMENT) && MAX (shape->Width, MAX (shape->Height, shape->Depth)) <= LARGEST_IMAGE, INVALID_VALUE);
  Block *block = block_new (DEVICE_BLOCK, HEAP, image_size (shape, levels));
  CHECK (block, OUT_OF_MEMORY);
  *image = image_over (block, block->start, shape, levels);
  return CUDA_SUCCESS;
}

static CUresult
image_free (Image *image)
{
  wait_for_all_streams ();
  REQUIRE (checked_image (image)->whole == image && image->block->handle.alive);
  handle_destroy (image);
  if (image->block->origin == HEAP)
    block_free (image->block);
  return CUDA_SUCCESS;
}

CUresult
cuArray3DCreate_v2 (Image **image, const Shape *shape)
{
  ENTER_CONTEXT;
  return image_new (image, shape, 1);
}

CUresult
cuMipmappedArrayCreate (Image **image, const Shape *shape, guint levels)
{
  ENTER_CONTEXT;
  return image_new (image, shape, levels);
}

CUresult
cuArrayDestroy (Image *image)
{
  ENTER_CONTEXT;
  return image_free (image);
}

CUresult
cuMipmappedArrayDestroy (Image *image)
{
  ENTER_CONTEXT;
  return image_free (image);
}

CUresult
cuMipmappedArrayGetLevel (Image **part, Image *image, guint level)
{
  ENTER_CONTEXT;
  *part = image_part (image, level, -1);
  return CUDA_SUCCESS;
}

CUresult
cuArray3DGetDescriptor_v2 (Shape *shape, Image *image)
{
  ENTER_CONTEXT;
  *shape = checked_image (image)->shape;
  if (image->whole && image->whole->is_opengls && shape->Flags & 4)
    shape->Depth = 0;
  return CUDA_SUCCESS;
}

CUresult
side_as_rows (Side *side, const Copy3D *box)
{
  if (side->type != CU_MEMORYTYPE_ARRAY)
    return CUDA_SUCCESS;
  Image *image = checked_image (side->array);
  REQUIRE (image->handle.context == current ());
  side->pitch = row_size (&image->shape);
  side->height = row_count (&image->shape);
  CHECK (side->x + box->width <= side->pitch && side->y + box->height <= side->height, INVALID_VALUE);
  CHECK (side->z + box->depth <= MAX (image->shape.Depth, 1), INVALID_VALUE);
  side->address = image->texels + (side->z * side->height + side->y) * side->pitch + side->x;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetTexture1DLinearMaxWidth (size_t *width, CUarray_format format, guint channels, CUdevice device)
{
  ENTER;
  *width = 1 << 30;
  return CUDA_SUCCESS;
}

static CUresult
object_new (guint64 *handle, const CUDA_RESOURCE_DESC *source)
{
  Object *object = handle_new (OBJECT, sizeof *object);
  if (source->resType <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
    object->source = checked_image (source->res.array.hArray)->whole;
  else
    REQUIRE ((object->source = block_at ((gpointer) source->res.linear.devPtr, 1)));
  if (!objects)
    objects = g_hash_table_new (NULL, NULL);
  *handle = OBJECT_TAG | g_hash_table_size (objects);
  g_hash_table_insert (objects, (gpointer) *handle, object);
  return CUDA_SUCCESS;
}

void
need_if_object (Work *work, gpointer argument)
{
  Object *object = objects ? g_hash_table_lookup (objects, argument) : NULL;
  if (object)
    {
      REQUIRE (object->handle.context == work->stream->handle.context);
      g_ptr_array_add (work->needs, object);
      g_ptr_array_add (work->needs, object->source);
    }
}

CUresult
cuTexObjectCreate (guint64 *handle, const CUDA_RESOURCE_DESC *source, const CUDA_TEXTURE_DESC *sampling, gconstpointer view)
{
  ENTER_CONTEXT;
  return object_new (handle, source);
}

CUresult
cuSurfObjectCreate (guint64 *handle, const CUDA_RESOURCE_DESC *source)
{
  ENTER_CONTEXT;
  return object_new (handle, source);
}

CUresult
cuTexObjectDestroy (gpointer handle)
{
  ENTER_CONTEXT;
  handle_destroy (checked (g_hash_table_lookup (objects, handle), OBJECT));
  return CUDA_SUCCESS;
}

CUresult
cuSurfObjectDestroy (gpointer handle)
{
  return cuTexObjectDestroy (handle);
}

/* The map is its address, and then the length, the stride and the tile of each axis. */
CUresult
cuTensorMapEncodeTiled (guint64 *map, int dtype, guint rank, gpointer address, const guint64 *shape, const guint64 *strides,
                        const guint *tile)
{
  ENTER_CONTEXT;
  CHECK ((guintptr) map % 64 == 0 && (guintptr) address % 16 == 0 && rank >= 1 && rank <= 5, INVALID_VALUE);
  *map++ = (guintptr) address;
  for (guint axis = 0; axis < rank; axis++)
    {
      *map++ = shape[axis];
      *map++ = axis ? strides[axis - 1] : 0;
      *map++ = tile[axis];
    }
  return CUDA_SUCCESS;
}
