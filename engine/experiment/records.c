#include "engine/experiment/records.h"

#include <csv.h>

void lan_write_csv_text(FILE *file, const char *text) {
    bool like_formula = *text && strchr("=+-@\t\r", *text);
    if (!like_formula && !strpbrk(text, ",;\"\r\n")) {
        fputs_unlocked(text, file);
        return;
    }
    g_autofree char *guarded = g_strconcat(like_formula ? "'" : "", text, NULL);
    csv_fwrite(file, guarded, strlen(guarded));
}

static void write_header(const Net *net, FILE *file, const char *start) {
    if (!file) return;
    fputs(start, file);
    EACH (attribute, net->attributes) {
        fputc(',', file);
        lan_write_csv_text(file, attribute->name);
    }
    fputc('\n', file);
}

void write_headers(const Net *net, FILE *events, FILE *trace) {
    write_header(net, events, "time,channel,value");
    write_header(net, trace, "time,element,event");
}

static void write_row(const Net *net, FILE *file, const Value *entry, const char *name, const char *third,
                      bool with_token) {
    fputs_unlocked(time_numeral(entry[ENTRY_TIME].integer, net->resolution).text, file);
    fputc_unlocked(',', file);
    lan_write_csv_text(file, name);
    fputc_unlocked(',', file);
    fputs_unlocked(third, file);
    EACH (attribute, net->attributes) {
        fputc_unlocked(',', file);
        if (with_token)
            fputs_unlocked(value_numeral(entry[ENTRY_VALUES + attribute->index], attribute->type, net->resolution).text,
                           file);
    }
    fputc_unlocked('\n', file);
}

void write_entries(const Net *net, const Machine *machine, FILE *events, FILE *trace) {
    EACH_ENTRY (entry, net, machine) {
        int64_t tag = entry[ENTRY_TAG].integer;
        if (tag < 0 && trace) write_row(net, trace, entry, firing_event(net, tag)->name, firing_word(net, tag), true);
        if (tag < 0 || !events) continue;
        const Channel *channel = net->channels.items[tag];
        if (channel->kind == LAN_CHANNEL_OUTPUT) write_row(net, events, entry, channel->name, "", true);
        else
            write_row(net, events, entry, channel->name,
                      value_numeral(entry[ENTRY_VALUES], channel->type, net->resolution).text, false);
    }
}
