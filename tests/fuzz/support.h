/* What the libFuzzer targets share. `scripts/fuzz` builds and runs them. */
#pragma once

#include "model/net.h"
#include "support/cleanup.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Reports a broken promise as libFuzzer expects it: by aborting. */
[[noreturn]] void finding(const char *what, const char *detail);
/* A call gives either a result or an error. Frees the error. */
void expect_one_of(bool has_result, LanError **error);
/* Null if the input is refused, or could import a file from outside the working folder. */
LanNet *read_input(const uint8_t *data, size_t size, const LanReadOptions *options);
/* The net as read back from its own `.lan` text, which must be possible. */
LanNet *written_and_read(const LanNet *net);
/* Reads the input, and reads back what is written of it in each format that can hold it. */
void read_and_convert(const uint8_t *data, size_t size);
/* Whether the input is XML that holds this text, which keeps an importer's corpus to its own dialect. */
bool is_xml_with(const uint8_t *data, size_t size, const char *text);
