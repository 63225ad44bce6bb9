/* The points of a sweep: every combination of the swept values, with the last parameter changing fastest. */
#pragma once

#include "cli/options.h"

typedef struct {
    GPtrArray *names;
    GPtrArray *values; /* an array of texts for each name */
    size_t points;     /* 1 if nothing is swept */
} Sweep;

void sweep_parse(Call *call, Sweep *sweep);
void sweep_clear(Sweep *sweep);
LanSetting sweep_setting(const Sweep *sweep, size_t point, guint parameter);
/* "at load=0.5: ", or "" outside a sweep. The caller frees it. */
char *sweep_label(const Sweep *sweep, size_t point);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)
