/* Reading and writing nets, whatever their format. */
#include "model/formats/lan/reader.h"
#include "model/formats/lan/writer.h"
#include "model/formats/petri/petri.h"
#include "support/files.h"

#include <string.h>

/* No `.lan` text starts with `<`. What is passed over here is a byte order mark, blanks, and the zeroes of UTF-16. */
static bool is_xml(const char *text, size_t length) {
    size_t at = 0;
    while (at < length && ((unsigned char)text[at] <= ' ' || (at < 3 && (unsigned char)text[at] >= 0x80))) at++;
    return at < length && text[at] == '<';
}

static bool are_settings_given(const LanReadOptions *options, LanError **error) {
    for (size_t i = 0; options && i < options->setting_count; i++)
        if (!options->settings || !options->settings[i].name || !options->settings[i].value)
            return fail(error, NOWHERE, "the name or the value of setting %zu is NULL", i);
    return true;
}

LanNet *lan_net_parse(const char *text, size_t length, const char *name, const LanReadOptions *options,
                      LanError **error) {
    static const LanReadOptions defaults = {0};
    if (!is_given(text, "text", error) || !are_settings_given(options, error)) return NULL;
    if (!name) name = "<text>";

    const char *dialect = options ? options->dialect : NULL;
    Net *net = net_new();
    if (length > LARGEST_FILE) fail(error, NOWHERE, "%s is over the limit of %d MiB", name, LARGEST_FILE >> 20);
    else if (dialect && !g_str_equal(dialect, "prom") && !g_str_equal(dialect, "pm4py"))
        fail(error, NOWHERE, "unknown dialect `%s`\nthe dialects are prom and pm4py", dialect);
    else if ((is_xml(text, length) ? read_petri : read_lan)(net, name, text, length, options ? options : &defaults,
                                                            error))
        return net;
    lan_net_free(net);
    return NULL;
}

LanNet *lan_net_read(const char *path, const LanReadOptions *options, LanError **error) {
    g_autoptr(GString) text = read_whole_file(path, error);
    return text ? lan_net_parse(text->str, text->len, g_str_equal(path, "-") ? "<stdin>" : path, options, error) : NULL;
}

char *lan_net_text(const LanNet *net, LanFormat format, LanError **error) {
    if (!is_given(net, "net", error)) return NULL;
    Net *stripped = NULL;
    EACH (channel, net->channels) {
        if (!channel->dropped) continue;
        Net *marked = lan_net_copy(net);
        net_strip_dropped_channels(marked);
        net = stripped = lan_net_copy(marked);
        lan_net_free(marked);
        break;
    }
    GString *out = g_string_new(NULL);
    if (format == LAN_FORMAT_LAN) write_lan(net, out);
    else write_petri(net, format == LAN_FORMAT_PNML ? DIALECT_PNML : DIALECT_GREATSPN, out, error);
    lan_net_free(stripped);
    return g_string_free(out, *error != NULL);
}

char *lan_element_text(const LanNet *net, size_t element) {
    if (!net || element >= net->elements.count) return NULL;

    GString *out = g_string_new(NULL);
    Printer printer = printer_for_showing(net, out);
    write_element(&printer, net->elements.items[element]);
    printer_end(&printer);
    g_string_replace(out, "\n  ", "\n", 0);
    return g_strchug(g_string_free(out, false));
}

void lan_text_free(char *text) { g_free(text); }

bool lan_format_of(const char *path, LanFormat *format, LanError **error) {
    if (!is_given(path, "path", error) || !is_given(format, "format", error)) return false;
    if (has_extension(path, "pnml")) *format = LAN_FORMAT_PNML;
    else if (has_extension(path, "pnpro")) *format = LAN_FORMAT_PNPRO;
    else if (has_extension(path, "lan") || g_str_equal(path, "-") || g_str_has_prefix(path, "/dev/"))
        *format = LAN_FORMAT_LAN;
    else return fail(error, NOWHERE, "cannot tell the format of %s\nend its name in .lan, .pnml or .PNPRO", path);
    return true;
}

bool lan_net_write(const LanNet *net, const char *path, LanError **error) {
    LanFormat format = LAN_FORMAT_LAN;
    g_autofree char *text = lan_format_of(path, &format, error) ? lan_net_text(net, format, error) : NULL;
    return text && write_whole_file(path, text, strlen(text), error);
}
