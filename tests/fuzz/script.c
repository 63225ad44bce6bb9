/* Scripts. It works in the current folder, where `scripts/fuzz` puts the model. */
#include "tests/fuzz/support.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (memchr(data, '/', size)) return 0; /* no path may lead out of the folder */
    const LanModel model = {.name = "model.lan"};
    if (!g_file_test(model.name, G_FILE_TEST_IS_REGULAR))
        finding("the working folder is not ready", "run this target with scripts/fuzz");

    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanChange) change = lan_script_apply(&(LanScript){.text = text}, &model, &error);
    if (change) lan_text_free(lan_net_text(change->net, LAN_FORMAT_LAN, &error));
    return 0;
}
