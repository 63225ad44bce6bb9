/* What lanes cost, in units of what the ordinary engine does. A step looks at the whole net, and that engine only at
 * what has changed. Nothing here is timed or depends on the processor, since results must depend on the seed alone. */
#pragma once

#include "model/net.h"

#define TOO_COSTLY_FOR_LANES "the net has so many parts that it is faster to look only at what each firing changes"

/* Then no step need be planned to know that it costs too much. */
bool has_too_many_events(const Net *net);
/* The factor for lanes that are not in use. */
double cost_of_vacancies(uint64_t replications);
/* Of the ordinary engine, on what folding has made of a net. */
double cost_when_folded(const Net *net, const Net *folded);
