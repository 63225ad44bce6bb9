/* Reading a net, and choosing its channels. Part of <lanfold.h>. */
#ifndef LANFOLD_NET_H
#define LANFOLD_NET_H

#include "basics.h"

LAN_BEGIN_DECLARATIONS

typedef struct LanNet LanNet;

typedef struct {
    const char *net; /* the net or page to read; by default a `.lan` file's last and an XML file's first */
    const LanSetting *settings;
    size_t setting_count;
    bool lenient;        /* a `net` or a setting that the file does not know is no error */
    const char *dialect; /* "prom" or "pm4py": which tool saved a PNML file that does not show it */
    bool ignores_timing; /* the net will not be run, so timing that cannot be read is no error */
} LanReadOptions;

/* Reads `.lan`, PNML, PNPRO or PIPE, told apart by content. The path "-" is standard input. */
LanNet *lan_net_read(const char *path, const LanReadOptions *options, LanError **error);
/* `name` stands for the file in messages, and imports are looked for beside it. */
LanNet *lan_net_parse(const char *text, size_t length, const char *name, const LanReadOptions *options,
                      LanError **error);
LanNet *lan_net_copy(const LanNet *original);
void lan_net_free(LanNet *net);

const char *lan_net_name(const LanNet *net);
/* What the reader wants the user to know; NULL past the last. */
const char *lan_net_note(const LanNet *net, size_t index);
/* Whether it was reduced at the level `traces`, and so cannot be run. */
bool lan_net_is_untimed(const LanNet *net);
/* Whether it was optimized at the level `distribution`, and so draws other values than its original. */
bool lan_net_is_resampled(const LanNet *net);
bool lan_net_has_parameter(const LanNet *net, const char *name);
bool lan_net_has_element(const LanNet *net, const char *name);
bool lan_net_has_channel(const LanNet *net, const char *name);
/* Elements are numbered from 0, in the order of declaration. NULL past the last. */
const char *lan_element_name(const LanNet *net, size_t element);
/* "queue", "input", "activity" and so on. */
const char *lan_element_keyword(const LanNet *net, size_t element);
/* Its declaration in `.lan`, with the values of the parameters; for lan_text_free. */
char *lan_element_text(const LanNet *net, size_t element);
/* Drops every other channel from the net's reaction. */
bool lan_net_keep(LanNet *net, const char *const *names, size_t count, LanError **error);
/* Adds NAME.length for each position. For each activity it adds NAME.utilisation (or NAME.busy) and NAME.throughput,
 * and NAME.paused and NAME.blocked where it can be so. */
void lan_net_watch_all(LanNet *net);

typedef enum { LAN_CHANNEL_OUTPUT, LAN_CHANNEL_OBSERVE, LAN_CHANNEL_WATCH } LanChannelKind;
const char *lan_channel_kind_name(LanChannelKind kind);

/* A model's text, and how to read it. Sweeps and scripts take this in place of a net, since they read it with settings
 * of their own. */
typedef struct {
    const char *name; /* stands for the file in messages; without `text`, it is the path to read */
    const char *text;
    size_t length; /* 0 if the text ends at its first zero */
    LanReadOptions options;
    bool keeps;           /* set it to drop all channels with an empty `keep` */
    LanNames keep;        /* drops every other channel; each may be a list, as for lan_names_split */
    LanListener listener; /* is told the reader's notes, and those of a workflow that is given the model */
} LanModel;

LanNet *lan_model_read(const LanModel *model, LanError **error);
/* Reads two nets that are to be compared or joined. A setting, a `net` or a kept channel needs to be in only one of
 * them. Where one name of a pair in `map` is kept, so is the other. After a failure both nets are NULL. */
bool lan_model_read_pair(const LanModel models[2], const LanSetting *map, size_t map_count, LanNet *nets[2],
                         LanError **error);

/* Splits each list at its commas, unless `is_name` says that it is a name as it stands. For lan_names_free. */
LanNames *lan_names_split(LanNames lists, const LanNet *net, bool (*is_name)(const LanNet *net, const char *text));

LAN_END_DECLARATIONS

#endif
