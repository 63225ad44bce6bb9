/* Turning C text into a loaded function, through the system compiler and the user's cache. */
#pragma once

#include "engine/runtime/driver.h"
#include "support/diagnostic.h"

typedef RunState NativeRun(Machine *machine);

typedef struct {
    GString *text;
    uint64_t instructions; /* about how many the compiler has to work through */
} NativeSource;

/* The function lives as long as the arena. Both return null if they cannot give it; only the second says why. */
NativeRun *native_from_cache(Arena *arena, NativeSource source);
NativeRun *native_compile(Arena *arena, NativeSource source, LanError **error);
/* A rough guess in seconds. */
double native_compile_cost(uint64_t instructions);
/* The cache remembers for how long a program that it lacks has been interpreted. */
double seconds_interpreted(NativeSource source);
void note_seconds_interpreted(NativeSource source, double seconds);
