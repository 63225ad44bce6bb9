#pragma once

#include "model/net.h"

/* Fills an empty net from `.lan` text. `name` is the file's path, against which imports are resolved. */
bool read_lan(Net *net, const char *name, const char *text, size_t length, const LanReadOptions *options,
              LanError **error);
