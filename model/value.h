/* Types, and values as text. Nothing here depends on the locale. */
#pragma once

#include "model/arithmetic.h"
#include "support/arena.h"

typedef enum { TYPE_INT, TYPE_REAL, TYPE_BOOL, TYPE_TIME } Type;

enum { TYPE_COUNT = TYPE_TIME + 1 };

#define DEFAULT_RESOLUTION ((Resolution){1, 1000000000})

typedef struct {
    char text[64];
} Numeral;

const char *type_name(Type type);
double value_as_real(Value value, Type type, Resolution resolution);

/* The fewest digits that read back to the same bits. */
Numeral real_numeral(double real);
/* An exact decimal. */
Numeral time_numeral(int64_t ticks, Resolution resolution);
/* Bools are 0 and 1. */
Numeral value_numeral(Value value, Type type, Resolution resolution);

/* Reads the whole of `text`. A time is read as an exact decimal, then rounded to the nearest tick. */
bool value_parse(const char *text, Type type, Resolution resolution, Value *value);
/* Reads a bool, an int or a real, whichever the text is. */
bool value_parse_any(const char *text, Type *type, Value *value);

/* Fails unless `units` is a positive decimal that 18 digits hold. */
bool resolution_from_real(double units, Resolution *resolution);
bool resolution_equal(Resolution a, Resolution b);
