/* What the workflows share: results that own their memory, notes for the listener, and models. */
#pragma once

#include "model/net.h"
#include "support/cleanup.h"

/* A zeroed result with an arena of its own, in which all that it points at is kept. */
void *result_new(size_t size);
Arena *result_arena(const void *result);
/* Takes null too. */
void result_free(void *result);

#define NEW_RESULT(Type) ((Type *)result_new(sizeof(Type)))

static inline LanNames public_names(Names names) { return (LanNames){names.items, names.count}; }

/* For an argument of the API: fails if the list or a name in it is null. */
bool are_given(LanNames names, const char *what, LanError **error);
void tell(const LanListener *listener, const char *text);
void tell_notes(const LanListener *listener, const Net *net);
/* Reads all of `text` as a finite number. */
bool read_finite(const char *text, double *number);

/* models.c: gives the model its text, in the arena, so that standard input can serve several readings. */
bool load_model(LanModel *model, Arena *arena, LanError **error);
/* As it stands in messages. */
const char *model_name(const LanModel *model);

/* steps.c: for a change that the optimizer made at the level `exact`. Counts the steps that are proved, and returns
 * whether they lead all the way to `result`. */
bool prove_steps(LanChange *change, const Net *result, double effort);
