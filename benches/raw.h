/* The floor: cuLaunchKernel called from C, with the context current and the parameters ready. */

#pragma once

#include <glib.h>

/* Nanoseconds on a steady clock. */
gint64 raw_now (void);

/* Launches axpy `count` times on 256 elements, and returns the nanoseconds that the calls took. */
gint64 raw_launches (guint64 context, guint64 function, guint64 stream, guint64 x, guint64 y, guint64 out, int count);
