/* Reading the models that a call names, with its --set, --net and --keep, and writing the one that it makes. */
#pragma once

#include "cli/options.h"
#include "support/cleanup.h"

/* A model's text, read once, so that standard input can serve several settings. */
typedef struct {
    const char *name;
    char *text;
    size_t length;
    bool noted; /* the reader's notes have been shown */
} ModelText;

/* All of these return NULL or false after an error. */
bool read_model_text(Call *call, const char *path, ModelText *model);
/* The extra settings override those of the call. */
LanNet *parse_model(Call *call, ModelText *model, const LanSetting *extra, size_t extra_count);
LanNet *read_model(Call *call, const char *path);
/* The first two operands. A setting or a kept channel needs to be in only one of them. */
bool read_two_models(Call *call, LanNet **first, LanNet **second);

void show_notes(const Call *call, const LanNet *net);
/* The option's values, split at commas; but a value that is a name as it stands stays whole. */
GPtrArray *listed_names(const Call *call, Option option, const LanNet *net,
                        bool is_name(const LanNet *net, const char *text));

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
