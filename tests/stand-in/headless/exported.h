/* What a semaphore's file holds, for the fake exporter and the stand-in driver. */

#pragma once

#include <glib.h>

typedef struct {
  _Atomic guint64 value;
  gboolean is_timeline;
} ExportedSemaphore;

/* Whether a wait is over. That uses a binary semaphore's signal up. */
static inline gboolean
exported_semaphore_take (ExportedSemaphore *self, guint64 wanted)
{
  if (self->value < (self->is_timeline ? wanted : 1))
    return FALSE;
  if (!self->is_timeline)
    self->value = 0;
  return TRUE;
}

static inline void
exported_semaphore_give (ExportedSemaphore *self, guint64 value)
{
  self->value = self->is_timeline ? value : 1;
}
