/* An OpenGL context through EGL, with buffers and textures. */

#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <gio/gio.h>

#include "headless.h"

#define EXTENSION(type, name) ((type) eglGetProcAddress (#name))

static EGLDisplay display;
static EGLContext context;

static EGLDeviceEXT
find_device (gboolean in_software)
{
  EGLDeviceEXT all[64];
  EGLint count = 0;
  PFNEGLQUERYDEVICESEXTPROC list = EXTENSION (PFNEGLQUERYDEVICESEXTPROC, eglQueryDevicesEXT);
  if (!list || !list (G_N_ELEMENTS (all), all, &count))
    return NULL;
  for (EGLint i = 0; i < count; i++)
    {
      const char *traits = EXTENSION (PFNEGLQUERYDEVICESTRINGEXTPROC, eglQueryDeviceStringEXT) (all[i], EGL_EXTENSIONS);
      if (!in_software || (traits && strstr (traits, "EGL_MESA_device_software")))
        return all[i];
    }
  return NULL;
}

gboolean
headless_gl_start (gboolean in_software, GError **error)
{
  const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE };
  EGLDeviceEXT device = find_device (in_software);
  display = device ? eglGetPlatformDisplay (EGL_PLATFORM_DEVICE_EXT, device, NULL) : NULL;
  if (!display || !eglInitialize (display, NULL, NULL) || !eglBindAPI (EGL_OPENGL_API)
      || !(context = eglCreateContext (display, EGL_NO_CONFIG_KHR, NULL, version)))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "EGL has no OpenGL 4.5%s", in_software ? " in software" : "");
      return FALSE;
    }
  headless_gl_set_current (TRUE);
  return TRUE;
}

void
headless_gl_set_current (gboolean current)
{
  if (!eglBindAPI (EGL_OPENGL_API) || !eglMakeCurrent (display, NULL, NULL, current ? context : NULL))
    g_error ("eglMakeCurrent gave %#x", eglGetError ());
}

void
headless_gl_stop (void)
{
  headless_gl_set_current (FALSE);
  eglDestroyContext (display, g_steal_pointer (&context));
}

static void
check (void)
{
  GLenum failure = glGetError ();
  if (failure)
    g_error ("OpenGL gave %#x", failure);
}

guint
headless_gl_new_buffer (GBytes *bytes)
{
  GLuint name;
  glCreateBuffers (1, &name);
  glNamedBufferData (name, g_bytes_get_size (bytes), g_bytes_get_data (bytes, NULL), GL_DYNAMIC_COPY);
  check ();
  return name;
}

GBytes *
headless_gl_read_buffer (guint name)
{
  GLint size;
  glGetNamedBufferParameteriv (name, GL_BUFFER_SIZE, &size);
  gpointer bytes = g_malloc (size);
  glGetNamedBufferSubData (name, 0, size, bytes);
  check ();
  return g_bytes_new_take (bytes, size);
}

static gboolean
is_flat (GLint target)
{
  return target == GL_TEXTURE_2D || target == GL_TEXTURE_RECTANGLE;
}

guint
headless_gl_new_texture (guint target, guint width, guint height, guint depth, guint levels)
{
  GLuint name;
  glCreateTextures (target, 1, &name);
  if (is_flat (target) || target == GL_TEXTURE_CUBE_MAP)
    glTextureStorage2D (name, levels, GL_RGBA8, width, height);
  else
    glTextureStorage3D (name, levels, GL_RGBA8, width, height, depth);
  check ();
  return name;
}

/* Returns the target. A cube map's faces count as its depth. */
static GLint
measure (guint name, guint level, GLint *width, GLint *height, GLint *depth)
{
  GLint target;
  glGetTextureParameteriv (name, GL_TEXTURE_TARGET, &target);
  glGetTextureLevelParameteriv (name, level, GL_TEXTURE_WIDTH, width);
  glGetTextureLevelParameteriv (name, level, GL_TEXTURE_HEIGHT, height);
  glGetTextureLevelParameteriv (name, level, GL_TEXTURE_DEPTH, depth);
  if (target == GL_TEXTURE_CUBE_MAP)
    *depth = 6;
  return target;
}

void
headless_gl_write_texture (guint name, guint level, GBytes *bytes)
{
  GLint width, height, depth, target = measure (name, level, &width, &height, &depth);
  gconstpointer texels = g_bytes_get_data (bytes, NULL);
  g_return_if_fail (g_bytes_get_size (bytes) == (gsize) 4 * width * height * depth);
  if (is_flat (target))
    glTextureSubImage2D (name, level, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, texels);
  else
    glTextureSubImage3D (name, level, 0, 0, 0, width, height, depth, GL_RGBA, GL_UNSIGNED_BYTE, texels);
  check ();
}

GBytes *
headless_gl_read_texture (guint name, guint level)
{
  GLint width, height, depth;
  measure (name, level, &width, &height, &depth);
  gsize size = (gsize) 4 * width * height * depth;
  gpointer texels = g_malloc (size);
  glGetTextureImage (name, level, GL_RGBA, GL_UNSIGNED_BYTE, size, texels);
  check ();
  return g_bytes_new_take (texels, size);
}
