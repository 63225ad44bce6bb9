/* Reading the models that a call names, with its --set, --net and --keep, and writing the one that it makes. */
#pragma once

#include "cli/options.h"

/* With its text not yet read. It lasts as long as the call. */
LanModel model_of(Call *call, const char *path);
/* These return null or false after an error. */
LanNet *read_model(Call *call, const char *path);
/* The first two operands. A setting or a kept channel needs to be in only one of them. */
bool read_two_models(Call *call, LanNet **first, LanNet **second);

void show_notes(const Call *call, const LanNet *net);

/* Where the net goes: the value of -o, or "-". */
const char *output_path(const Call *call);
/* Whether standard output is free for a report. */
bool writes_to_file(const Call *call);
/* Whether the name given to -o has this ending, in any letter case. */
bool output_ends_in(const Call *call, const char *ending);
bool writes_lan(const Call *call);
/* Refuses early what writing would refuse for its name alone. */
bool check_output(Call *call);
/* The text of the net in the format of -o. */
char *model_text(Call *call, const LanNet *net);
bool write_text(Call *call, const char *path, const char *text);
