#pragma once

#include "model/net.h"

/* Fills an empty net from `.lan` text. `name` is the file's path, against which imports are resolved. */
bool read_lan(Net *net, const char *name, const char *text, size_t length, const LanReadOptions *options,
              LanError **error);
/* A condition on the state of a finished net and on a token. It may draw, from streams named after `owner`. */
const Expression *read_condition(Net *net, const char *text, Element *owner, LanError **error);
