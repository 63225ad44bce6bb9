/* Reading and writing nets, whatever their format. */
#include "model/formats/lan/reader.h"
#include "model/formats/lan/source.h"
#include "model/formats/lan/writer.h"
#include "model/formats/petri/petri.h"
#include "support/cleanup.h"
#include "support/files.h"

#include <string.h>

/* No `.lan` text starts with `<`. What is passed over here is a byte order mark, blanks, and the zeroes of UTF-16. */
static bool is_xml(const char *text, size_t length) {
    size_t at = 0;
    while (at < length && ((unsigned char)text[at] <= ' ' || (at < 3 && (unsigned char)text[at] >= 0x80))) at++;
    return at < length && text[at] == '<';
}

static bool write_as_lan(const Net *net, GString *out, [[maybe_unused]] LanError **error) {
    write_lan(net, out);
    return true;
}

static bool write_as_pnml(const Net *net, GString *out, LanError **error) {
    return write_petri(net, DIALECT_PNML, out, error);
}

static bool write_as_pnpro(const Net *net, GString *out, LanError **error) {
    return write_petri(net, DIALECT_GREATSPN, out, error);
}

/* A text is read by the first that recognizes it. */
static const struct {
    bool (*recognizes)(const char *text, size_t length); /* Null for the last, which takes any text */
    bool (*read)(Net *net, const char *name, const char *text, size_t length, const LanReadOptions *options,
                 LanError **error);
} readers[] = {{is_xml, read_petri}, {nullptr, read_lan}};

static const struct {
    const char *extension; /* in any letter case */
    bool (*write)(const Net *net, GString *out, LanError **error);
} writers[] = {
    [LAN_FORMAT_LAN] = {"lan", write_as_lan},
    [LAN_FORMAT_PNML] = {"pnml", write_as_pnml},
    [LAN_FORMAT_PNPRO] = {"PNPRO", write_as_pnpro},
};

static bool is_dialect(const char *dialect, LanError **error) {
    if (!dialect || g_str_equal(dialect, "prom") || g_str_equal(dialect, "pm4py")) return true;
    return fail(error, NOWHERE, "unknown dialect `%s`\nthe dialects are prom and pm4py", dialect);
}

static bool are_settings_given(const LanReadOptions *options, LanError **error) {
    for (size_t i = 0; i < options->setting_count; i++)
        if (!options->settings || !options->settings[i].name || !options->settings[i].value)
            return fail(error, NOWHERE, "the name or the value of setting %zu is NULL", i);
    return true;
}

LanNet *lan_net_parse(const char *text, size_t length, const char *name, const LanReadOptions *options,
                      LanError **error) {
    static const LanReadOptions defaults = {};
    if (!options) options = &defaults;
    if (!name) name = UNNAMED_TEXT;
    if (!is_given(text, "text", error) || !are_settings_given(options, error)) return nullptr;
    if (!has_readable_length(name, length, error) || !is_dialect(options->dialect, error)) return nullptr;

    size_t chosen = 0;
    while (chosen + 1 < G_N_ELEMENTS(readers) && !readers[chosen].recognizes(text, length)) chosen++;

    Net *net = net_new();
    if (!readers[chosen].read(net, name, text, length, options, error)) g_clear_pointer(&net, lan_net_free);
    return net;
}

LanNet *lan_net_read(const char *path, const LanReadOptions *options, LanError **error) {
    g_autoptr(GString) text = read_whole_file(path, error);
    return text ? lan_net_parse(text->str, text->len, g_str_equal(path, "-") ? "<stdin>" : path, options, error)
                : nullptr;
}

/* A copy without them, or null if the net has none. */
static Net *without_dropped_channels(const Net *net) {
    bool has_dropped = false;
    EACH (channel, net->channels) has_dropped |= channel->dropped;
    if (!has_dropped) return nullptr;

    g_autoptr(LanNet) marked = lan_net_copy(net);
    net_strip_dropped_channels(marked);
    return lan_net_copy(marked);
}

char *lan_net_text(const LanNet *net, LanFormat format, LanError **error) {
    if (!is_given(net, "net", error)) return nullptr;
    if ((size_t)format >= G_N_ELEMENTS(writers)) {
        fail(error, NOWHERE, "there is no format %d to write", (int)format);
        return nullptr;
    }

    g_autoptr(LanNet) stripped = without_dropped_channels(net);
    GString *out = g_string_new(nullptr);
    writers[format].write(stripped ? stripped : net, out, error);
    return g_string_free(out, *error != nullptr);
}

char *lan_element_text(const LanNet *net, size_t element) {
    if (!net || element >= net->elements.count) return nullptr;

    GString *out = g_string_new(nullptr);
    Printer printer = printer_for_showing(net, out);
    write_element(&printer, net->elements.items[element]);
    printer_end(&printer);
    g_string_replace(out, "\n  ", "\n", 0);
    return g_strchug(g_string_free(out, false));
}

void lan_text_free(char *text) { g_free(text); }

bool lan_format_of(const char *path, LanFormat *format, LanError **error) {
    if (!is_given(path, "path", error) || !is_given(format, "format", error)) return false;

    g_autoptr(GString) extensions = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        if (has_extension(path, writers[i].extension)) {
            *format = (LanFormat)i;
            return true;
        }
        if (i) g_string_append(extensions, i + 1 < G_N_ELEMENTS(writers) ? ", " : " or ");
        g_string_append_printf(extensions, ".%s", writers[i].extension);
    }

    bool is_stream = g_str_equal(path, "-") || g_str_has_prefix(path, "/dev/");
    if (is_stream) *format = LAN_FORMAT_LAN;
    return is_stream || fail(error, NOWHERE, "cannot tell the format of %s\nend its name in %s", path, extensions->str);
}

bool lan_net_write(const LanNet *net, const char *path, LanError **error) {
    LanFormat format = LAN_FORMAT_LAN;
    g_autofree char *text = lan_format_of(path, &format, error) ? lan_net_text(net, format, error) : nullptr;
    return text && write_whole_file(path, text, strlen(text), error);
}
