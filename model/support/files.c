#include "model/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

GString *read_whole_file(const char *path, LanError **error) {
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "rb");
    GString *text = g_string_new(NULL);
    char piece[1 << 16];
    for (size_t length; file && text->len <= LARGEST_FILE && (length = fread(piece, 1, sizeof piece, file));)
        g_string_append_len(text, piece, (gssize)length);
    bool whole = true;
    if (!file || ferror(file)) whole = fail(error, NOWHERE, "cannot read %s: %s", path, g_strerror(errno));
    if (text->len > LARGEST_FILE)
        whole = fail(error, NOWHERE, "%s is over the limit of %d MiB", path, LARGEST_FILE >> 20);
    if (file && file != stdin) fclose(file);
    if (!whole) g_string_free(text, true);
    return whole ? text : NULL;
}

struct LanOutput {
    FILE *file;
    char *path;
    char *temporary; /* NULL for standard output, devices and pipes, which are written in place */
};

static FILE *open_temporary(LanOutput *output, const GStatBuf *existing) {
    output->temporary = g_strconcat(output->path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(output->temporary, O_WRONLY, 0666);
    if (descriptor >= 0 && existing) fchmod(descriptor, existing->st_mode & 0777);
    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

static void free_output(LanOutput *output) {
    g_free(output->path);
    g_free(output->temporary);
    g_free(output);
}

LanOutput *lan_output_open(const char *path, LanError **error) {
    LanOutput *output = g_new0(LanOutput, 1);
    GStatBuf status;
    bool exists = !g_stat(path, &status);
    char *target = realpath(path, NULL); /* a link keeps pointing at the file */
    output->path = g_strdup(target ? target : path);
    free(target);
    if (g_str_equal(path, "-")) output->file = stdout;
    else if (exists && !S_ISREG(status.st_mode)) output->file = fopen(path, "wb");
    else if (!exists || !g_access(path, W_OK)) output->file = open_temporary(output, exists ? &status : NULL);
    if (output->file) return output;
    fail(error, NOWHERE, "cannot write %s: %s", path, g_strerror(errno));
    free_output(output);
    return NULL;
}

FILE *lan_output_stream(LanOutput *output) { return output->file; }

bool lan_output_close(LanOutput *output, bool keep, LanError **error) {
    if (!output) return true;
    bool written = !fflush(output->file) && !ferror(output->file);
    if (written && keep && output->temporary) written = !fsync(fileno(output->file));
    if (output->file != stdout) written &= !fclose(output->file);
    if (written && keep && output->temporary) written = !g_rename(output->temporary, output->path);
    if (!written && keep) fail(error, NOWHERE, "cannot write %s: %s", output->path, g_strerror(errno));
    if (!(written && keep) && output->temporary) g_unlink(output->temporary);
    free_output(output);
    return written && keep;
}

bool write_whole_file(const char *path, const char *text, size_t length, LanError **error) {
    LanOutput *output = lan_output_open(path, error);
    if (output) fwrite(text, 1, length, output->file);
    return output && lan_output_close(output, true, error);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !g_ascii_strcasecmp(dot + 1, extension);
}

char *lan_text_read(const char *path, size_t *length, LanError **error) {
    GString *text = read_whole_file(path, error);
    *length = text ? text->len : 0;
    return text ? g_string_free(text, false) : NULL;
}

const char *without_byte_order_mark(const char *text) {
    return text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0);
}
