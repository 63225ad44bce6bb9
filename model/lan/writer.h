#pragma once

#include "model/net.h"

/* Appends the net as flat `.lan` text. The net has no dropped channels and no removed elements. */
void write_lan(const Net *net, GString *out);
