/* Scripts, through `lanfold apply` itself. It works in the current folder, where `scripts/fuzz` puts the model. */
#include "tests/fuzz/support.h"

#include <string.h>

/* The command's `main`, which the build renames. */
int command_main(int count, const char **words);

static bool save(const char *path, const uint8_t *data, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool written = fwrite(data, 1, size, file) == size;
    return !fclose(file) && written;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (memchr(data, '/', size)) return 0; /* no path may lead out of the folder */
    const char *words[] = {"lanfold", "apply", "model.lan", "input.script", "-o", "-", NULL};
    if (!g_file_test(words[2], G_FILE_TEST_IS_REGULAR) || !save(words[3], data, size))
        finding("the working folder is not ready", "run this target with scripts/fuzz");
    command_main((int)G_N_ELEMENTS(words) - 1, words);
    return 0;
}
