/* OpenGL's buffers and RGBA8 textures, from any EGL context. Mapping copies them out, and unmapping waits and copies them back. */

#define GL_GLEXT_PROTOTYPES

#include <GL/glcorearb.h>
#include <dlfcn.h>

#include "stand-in.h"

#define GL(name) ((typeof (&name)) find (#name))

typedef struct {
  Handle handle;
  GLuint name;
  /* 0 for a buffer. */
  GLenum target;
  /* With more than one level, driver 580 counts all that there could be. */
  guint levels, all_levels;
  Shape shape;
  Block *mapped;
  Image *image;
} Resource;

static gpointer
find (const char *name)
{
  gpointer egl = dlopen ("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return egl ? ((gpointer (*) (const char *)) dlsym (egl, "eglGetProcAddress")) (name) : NULL;
}

static gboolean
has_gl_context (void)
{
  return GL (glGetString) && GL (glGetString) (GL_VERSION);
}

/* Without an OpenGL context, driver 580 would leave the resource broken. */
static Resource *
usable (Resource *resource)
{
  REQUIRE (has_gl_context ());
  return checked (resource, GL_RESOURCE);
}

CUresult
cuGLGetDevices_v2 (guint *count, CUdevice *devices, guint capacity, CUGLDeviceList which)
{
  ENTER;
  CHECK (has_gl_context (), INVALID_GRAPHICS_CONTEXT);
  CHECK (!setting ("STAND_IN_REFUSES_SOFTWARE_GL", 0), OPERATING_SYSTEM);
  *count = 1;
  *devices = 0;
  return CUDA_SUCCESS;
}

static CUresult
resource_new (Resource **resource, Resource fields)
{
  wait_for_all_streams ();
  *resource = handle_new (GL_RESOURCE, sizeof **resource);
  fields.handle = (*resource)->handle;
  **resource = fields;
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsGLRegisterBuffer (Resource **resource, GLuint name, guint flags)
{
  ENTER_CONTEXT;
  GLint size;
  CHECK (GL (glIsBuffer) (name), INVALID_HANDLE);
  GL (glGetNamedBufferParameteriv) (name, GL_BUFFER_SIZE, &size);
  CHECK (size > 0, OUT_OF_MEMORY);
  return resource_new (resource, (Resource) { .name = name, .levels = 1, .all_levels = 1, .shape = { size, 0, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1 } });
}

static GLint
measure (GLuint name, guint level, GLenum what)
{
  GLint length;
  GL (glGetTextureLevelParameteriv) (name, level, what, &length);
  return length;
}

CUresult
cuGraphicsGLRegisterImage (Resource **resource, GLuint name, GLenum target, guint flags)
{
  ENTER_CONTEXT;
  GLint levels;
  CHECK (target != GL_RENDERBUFFER && GL (glIsTexture) (name), INVALID_HANDLE);
  GL (glGetTextureParameteriv) (name, GL_TEXTURE_TARGET, (GLint *) &target);
  GL (glGetTextureParameteriv) (name, GL_TEXTURE_IMMUTABLE_LEVELS, &levels);
  gboolean is_cube = target == GL_TEXTURE_CUBE_MAP, is_layered = target == GL_TEXTURE_2D_ARRAY;
  Shape shape = {
    measure (name, 0, GL_TEXTURE_WIDTH), measure (name, 0, GL_TEXTURE_HEIGHT),
    is_cube ? 6 : is_layered || target == GL_TEXTURE_3D ? measure (name, 0, GL_TEXTURE_DEPTH) : 0,
    CU_AD_FORMAT_UNSIGNED_INT8, 4, is_layered | is_cube << 2 | (flags & 4) >> 1 | (flags & 8),
  };
  guint all_levels = levels > 1 ? g_bit_storage (shape.Width | shape.Height) : 1;
  return resource_new (resource, (Resource) { .name = name, .target = target, .levels = levels, all_levels, shape });
}

CUresult
cuGraphicsUnregisterResource (Resource *resource)
{
  ENTER_CONTEXT;
  CHECK (!usable (resource)->mapped, ALREADY_MAPPED);
  wait_for_all_streams ();
  handle_destroy (resource);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsResourceSetMapFlags_v2 (Resource *resource, guint flags)
{
  ENTER_CONTEXT;
  CHECK (!usable (resource)->mapped, ALREADY_MAPPED);
  return CUDA_SUCCESS;
}

static void
exchange (Resource *resource, gboolean to_gl)
{
  for (guint level = 0; level < resource->levels; level++)
    {
      g_autofree Image *part = image_part (resource->image, level, -1);
      Shape s = part->shape;
      if (!resource->target && to_gl)
        GL (glNamedBufferSubData) (resource->name, 0, s.Width, part->texels);
      else if (!resource->target)
        GL (glGetNamedBufferSubData) (resource->name, 0, s.Width, part->texels);
      else if (!to_gl)
        GL (glGetTextureImage) (resource->name, level, GL_RGBA, GL_UNSIGNED_BYTE, image_size (&s, 1), part->texels);
      else if (s.Depth)
        GL (glTextureSubImage3D) (resource->name, level, 0, 0, 0, s.Width, s.Height, s.Depth, GL_RGBA, GL_UNSIGNED_BYTE, part->texels);
      else
        GL (glTextureSubImage2D) (resource->name, level, 0, 0, s.Width, s.Height, GL_RGBA, GL_UNSIGNED_BYTE, part->texels);
    }
}

CUresult
cuGraphicsMapResources (guint count, Resource **resources, CUstream stream)
{
  ENTER_CONTEXT;
  Resource *resource = usable (*resources);
  CHECK (!resource->mapped, ALREADY_MAPPED);
  resource->mapped = block_new (DEVICE_BLOCK, HEAP, image_size (&resource->shape, resource->all_levels));
  resource->image = image_over (resource->mapped, resource->mapped->start, &resource->shape, resource->all_levels);
  resource->image->is_opengls = TRUE;
  exchange (resource, FALSE);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsUnmapResources (guint count, Resource **resources, CUstream stream)
{
  ENTER_CONTEXT;
  Resource *resource = usable (*resources);
  CHECK (resource->mapped, NOT_MAPPED);
  stream = stream_for_work (stream);
  REQUIRE (!stream->capture);
  stream_wait (stream);
  exchange (resource, TRUE);
  handle_destroy (g_steal_pointer (&resource->image));
  block_free (g_steal_pointer (&resource->mapped));
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsResourceGetMappedPointer_v2 (gpointer *address, size_t *size, Resource *resource)
{
  ENTER_CONTEXT;
  REQUIRE (resource->mapped && !resource->target);
  *address = resource->mapped->start;
  *size = resource->mapped->size;
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsSubResourceGetMappedArray (Image **image, Resource *resource, guint layer, guint level)
{
  ENTER_CONTEXT;
  REQUIRE (resource->mapped && resource->target);
  gboolean has_layers = resource->target == GL_TEXTURE_CUBE_MAP || resource->target == GL_TEXTURE_2D_ARRAY;
  CHECK (level < resource->all_levels && layer < (has_layers ? resource->shape.Depth : 1), INVALID_VALUE);
  *image = image_part (resource->image, level, has_layers ? layer : -1);
  return CUDA_SUCCESS;
}

CUresult
cuGraphicsResourceGetMappedMipmappedArray (Image **image, Resource *resource)
{
  ENTER_CONTEXT;
  REQUIRE (resource->mapped && resource->target);
  *image = resource->image;
  return CUDA_SUCCESS;
}
