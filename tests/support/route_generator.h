/* Networks of stations and routers, declared in any order, whose delays are small whole numbers and so often tie. */
#pragma once

#include "support/arena.h"

#include <stdint.h>

/* The text of a net. */
const char *generate_routes(Arena *arena, uint64_t seed);
