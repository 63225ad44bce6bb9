#include "engine/experiment/records.h"

#include <csv.h>

static bool is_like_formula(const char *text) {
    text += strspn(text, " \"");
    return *text && strchr("=+-@\t\r", *text);
}

/* A spreadsheet that splits at semicolons or tabs starts a cell after each, whatever the quotes say. */
char *formula_guarded(const char *text) {
    GString *guarded = g_string_new(nullptr);
    for (const char *at = text; *at; at++) {
        if ((at == text || strchr(";\t\r\n", at[-1])) && is_like_formula(at)) g_string_append_c(guarded, '\'');
        g_string_append_c(guarded, *at);
    }
    return g_string_free(guarded, false);
}

void lan_write_csv_text(FILE *file, const char *text) {
    if (!file || !text) return;

    if (!is_like_formula(text) && !strpbrk(text, ",;\"\t\r\n") && *text != ' ' && !g_str_has_suffix(text, " ")) {
        fputs_unlocked(text, file);
        return;
    }
    g_autofree char *guarded = formula_guarded(text);
    csv_fwrite(file, guarded, strlen(guarded));
}

/* `-inf` would be a formula. A numeral that overflows reads back as the same real. */
static Numeral cell_numeral(Value value, Type type, Resolution resolution) {
    if (type == TYPE_REAL && value.real == -INFINITY) return (Numeral){"-1e999"};
    return value_numeral(value, type, resolution);
}

void lan_write_csv_real(FILE *file, double real) {
    if (file) fputs(cell_numeral((Value){.real = real}, TYPE_REAL, DEFAULT_RESOLUTION).text, file);
}

static void write_header(const Net *net, FILE *file, const char *start, bool is_trace) {
    if (!file) return;
    fputs(start, file);
    EACH (attribute, net->attributes) {
        if (attribute->is_hidden && !is_trace) continue;
        fputc(',', file);
        lan_write_csv_text(file, attribute->name);
    }
    fputc('\n', file);
}

void write_headers(const Net *net, FILE *events, FILE *trace) {
    write_header(net, events, "time,channel,value", false);
    write_header(net, trace, "time,element,event", true);
}

static void write_row(const Net *net, FILE *file, const Value *entry, const char *name, const char *third,
                      bool with_token) {
    fputs_unlocked(time_numeral(entry[ENTRY_TIME].integer, net->resolution).text, file);
    fputc_unlocked(',', file);
    lan_write_csv_text(file, name);
    fputc_unlocked(',', file);
    fputs_unlocked(third, file);
    EACH (attribute, net->attributes) {
        if (attribute->is_hidden && entry[ENTRY_TAG].integer >= 0) continue;
        fputc_unlocked(',', file);
        if (with_token)
            fputs_unlocked(cell_numeral(entry[ENTRY_VALUES + attribute->index], attribute->type, net->resolution).text,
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
                      cell_numeral(entry[ENTRY_VALUES], channel->type, net->resolution).text, false);
    }
}
