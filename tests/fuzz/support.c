#include "tests/fuzz/support.h"

#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <string.h>

/* Writing out a larger net takes the time of thousands of other inputs. */
enum { MOST_CONVERTED_ELEMENTS = 2000 };

/* A small budget keeps inputs quick, and makes reading fail at any point. The linker puts it in place of the real one.
 */
enum { INPUT_BUDGET = 2 << 20 };
static size_t budget = INPUT_BUDGET;

size_t __wrap_reading_budget(void) { return budget; } // NOLINT(bugprone-reserved-identifier)

void finding(const char *what, const char *detail) {
    g_autofree char *text = g_strdup_printf("FINDING: %s: %s", what, detail);
    __sanitizer_report_error_summary(text); /* standard error is closed while fuzzing */
    abort();
}

void expect_one_of(bool has_result, LanError **error) {
    if (has_result && *error) finding("a result comes with an error", (*error)->message);
    if (!has_result && !*error) finding("a call failed", "there is no error");
    g_clear_pointer(error, lan_error_free);
}

static bool holds(const uint8_t *data, size_t size, const char *text) { return memmem(data, size, text, strlen(text)); }

LanNet *read_input(const uint8_t *data, size_t size, const LanReadOptions *options) {
    if (holds(data, size, "import") && (holds(data, size, "\"/") || holds(data, size, "../"))) return nullptr;
    LanError *error = nullptr;
    LanNet *net = lan_net_parse((const char *)data, size, "input", options, &error);
    expect_one_of(net, &error);
    return net;
}

/* Null if the format cannot hold the net. */
static LanNet *converted(const LanNet *net, LanFormat format) {
    LanError *error = nullptr;
    g_autofree char *text = lan_net_text(net, format, &error);
    expect_one_of(text, &error);
    budget = SIZE_MAX;
    LanNet *again = text ? lan_net_parse(text, strlen(text), "written", nullptr, &error) : nullptr;
    budget = INPUT_BUDGET;
    if (error)
        finding("what was written cannot be read", g_strjoin("\n", error->message, error->excerpt, text, nullptr));
    return again;
}

LanNet *written_and_read(const LanNet *net) {
    LanNet *again = converted(net, LAN_FORMAT_LAN);
    if (!again) finding("a net cannot be written", lan_net_name(net));
    return again;
}

void read_and_convert(const uint8_t *data, size_t size) {
    g_autoptr(LanNet) net = read_input(data, size, nullptr);
    if (!net || net->elements.count > MOST_CONVERTED_ELEMENTS) return;
    lan_net_free(written_and_read(net));
    lan_net_free(converted(net, LAN_FORMAT_PNML));
    lan_net_free(converted(net, LAN_FORMAT_PNPRO));
}

bool is_xml_with(const uint8_t *data, size_t size, const char *text) {
    return memchr(data, '<', MIN(size, 8)) && holds(data, size, text);
}
