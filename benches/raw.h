/* The floors: the driver called from C, with the context current and the parameters ready. */

#pragma once

#include <glib.h>

/* A function of the driver, which the library has loaded. */
gpointer raw_find (const char *name);

/* Nanoseconds on a steady clock. */
gint64 raw_now (void);

/* The process's resident bytes. */
gint64 raw_resident (void);

/* Each of these does its work `count` times, and returns the nanoseconds that the calls took. */

/* Launches axpy on 256 elements, and with `waits` waits for it. */
gint64 raw_launches (guint64 context, guint64 function, guint64 stream, guint64 x, guint64 y, guint64 out, gboolean waits,
                     int count);

/* Launches the solver's sweep on n by n points, from the first of two fields to the second and back. */
gint64 raw_sweeps (guint64 context, guint64 function, guint64 stream, const guint grid[2], const guint block[2],
                   float spacing_squared, guint64 load, guint64 fields[2], int n, int count);

/* Allocates from a pool that keeps its memory, and frees. */
gint64 raw_allocations (guint64 context, guint64 stream, guint64 size, int count);

/* Queues a batch of memory operations. */
gint64 raw_mem_ops (guint64 context, guint64 stream, gpointer ops, guint n_ops, int count);

/* Copies, and waits for the copy. */
gint64 raw_copies (guint64 context, guint64 stream, guint64 to, guint64 from, guint64 size, int count);
