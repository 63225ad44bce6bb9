/* The invariants of a net. Readers give only valid nets, so one that is not valid shows a fault in Lanfold. */
#pragma once

#include "model/net.h"

/* Whether rules and operations validate what they make: in a build with LANFOLD_CHECKING, and in any build when the
 * environment has LANFOLD_VALIDATE=1. */
bool is_validating(void);

/* These fail with an internal error that names the invariant, what breaks it, and the `culprit`, which changed the net
 * last. They pass over removed elements, and are linear in what they look at. */
bool validate_net(const Net *net, const char *culprit, LanError **error);
/* All that can be told from one present element and what it refers to. */
bool validate_element(const Net *net, const Element *element, const char *culprit, LanError **error);
bool validate_watches_and_stops(const Net *net, const char *culprit, LanError **error);

/* The same error, for an invariant that is kept elsewhere. `element` is null for the net as a whole. Returns false. */
bool fail_invariant(const Net *net, const Element *element, const char *invariant, const char *culprit,
                    LanError **error);
