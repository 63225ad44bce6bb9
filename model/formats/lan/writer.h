#pragma once

#include "model/formats/lan/printer.h"

/* Appends the net as `.lan` text, flat but for its inline parts. It has no dropped channels and no removed elements. */
void write_lan(const Net *net, GString *out);
/* Appends one declaration, on a new line. */
void write_element(Printer *printer, const Element *element);
