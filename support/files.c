#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

GString *read_whole_file(const char *path, LanError **error) {
    if (!is_given(path, "path", error)) return nullptr;

    bool is_piped = g_str_equal(path, "-");
    FILE *file = is_piped ? stdin : fopen(path, "rb");
    GString *text = g_string_new(nullptr);
    char piece[1 << 16];
    while (file && text->len <= LARGEST_FILE) {
        size_t length = fread(piece, 1, sizeof piece, file);
        g_string_append_len(text, piece, (gssize)length);
        if (length < sizeof piece) break;
    }

    bool whole = true;
    if (!file || ferror(file)) whole = fail(error, NOWHERE, "cannot read %s: %s", path, g_strerror(errno));
    if (text->len > LARGEST_FILE)
        whole = fail(error, NOWHERE, "%s is over the limit of %d MiB", path, LARGEST_FILE >> 20);
    if (file && !is_piped) fclose(file);
    if (!whole) g_string_free(text, true);
    return whole ? text : nullptr;
}

/* A regular file is written without a name, so that a killed process leaves nothing behind. */
struct LanOutput {
    FILE *file;
    char *path;
    bool replaces; /* false for standard streams, devices and pipes, which are written in place */
    int cause;     /* the errno of the first failure */
};

static char *temporary_beside(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path), *identifier = g_uuid_string_random();
    return g_strconcat(folder, "/.lanfold-", identifier, nullptr);
}

static int create_file(const char *path) { return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666); }

static FILE *open_nameless(const char *path, const GStatBuf *existing) {
    g_autofree char *folder = g_path_get_dirname(path), *temporary = temporary_beside(path);
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0) { /* as on NFS */
        descriptor = create_file(temporary);
        if (descriptor >= 0) g_unlink(temporary);
    }

    if (descriptor >= 0 && existing) fchmod(descriptor, existing->st_mode & 0777);
    return descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
}

static bool copy_to(int source, const char *path) {
    struct stat status;
    int copy = fstat(source, &status) ? -1 : create_file(path);
    if (copy < 0) return false;
    fchmod(copy, status.st_mode & 0777);
    off_t done = 0;
    while (done < status.st_size && sendfile(copy, source, &done, (size_t)(status.st_size - done)) > 0) continue;
    bool whole = done == status.st_size && !fsync(copy);
    return !close(copy) && whole;
}

/* Only renaming replaces a file atomically, so the new one needs a name of its own for a moment. */
static void put_in_place(LanOutput *output) {
    int descriptor = fileno(output->file);
    g_autofree char *temporary = temporary_beside(output->path);
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", descriptor);
    if (!fsync(descriptor) &&
        (!linkat(AT_FDCWD, handle, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) || copy_to(descriptor, temporary)) &&
        !g_rename(temporary, output->path))
        return;
    output->cause = errno;
    g_unlink(temporary);
}

static bool is_behind(FILE *stream, const GStatBuf *status) {
    struct stat own;
    return !fstat(fileno(stream), &own) && own.st_dev == status->st_dev && own.st_ino == status->st_ino;
}

static void open_stream(LanOutput *output, const char *path) {
    GStatBuf status;
    bool exists = !g_stat(path, &status);
    /* Replacing the file behind /dev/stdout would lose whatever else was sent to it. */
    if (g_str_equal(path, "-") || (exists && is_behind(stdout, &status))) output->file = stdout;
    else if (exists && !S_ISREG(status.st_mode)) output->file = fopen(path, "wbe");
    else if (exists && is_behind(stderr, &status)) output->file = stderr;
    else if (exists ? !g_access(path, W_OK) : errno == ENOENT) {
        output->file = open_nameless(output->path, exists ? &status : nullptr);
        output->replaces = true;
    }
}

static void free_output(LanOutput *output) {
    g_free(output->path);
    g_free(output);
}

LanOutput *lan_output_open(const char *path, LanError **error) {
    if (!is_given(path, "path", error)) return nullptr;

    LanOutput *output = g_new0(LanOutput, 1);
    char *target = realpath(path, nullptr); /* a link keeps pointing at the file */
    output->path = g_strdup(target ? target : path);
    free(target);
    open_stream(output, path);
    if (output->file) return output;
    fail(error, NOWHERE, "cannot write %s: %s", path, g_strerror(errno));
    free_output(output);
    return nullptr;
}

FILE *lan_output_stream(LanOutput *output) { return output ? output->file : nullptr; }

static int stream_failure(FILE *file) {
    if (!ferror(file)) return fflush(file) ? errno : 0;
    /* The errno of an earlier write is gone, or is another thread's. One more write meets the same obstacle. */
    return fputc('\n', file) == EOF || fflush(file) ? errno : EIO;
}

static bool report_failure(const LanOutput *output, LanError **error) {
    return !output->cause ||
           fail(error, NOWHERE, "cannot write %s: %s",
                g_str_equal(output->path, "-") ? "to standard output" : output->path, g_strerror(output->cause));
}

bool lan_output_flush(LanOutput *output, LanError **error) {
    if (!output) return true;
    if (!output->cause) output->cause = stream_failure(output->file);
    return report_failure(output, error);
}

bool lan_output_close(LanOutput *output, bool keep, LanError **error) {
    if (!output) return true;
    if (keep && lan_output_flush(output, error) && output->replaces) put_in_place(output);
    bool borrowed = output->file == stdout || output->file == stderr;
    if ((borrowed ? fflush(output->file) : fclose(output->file)) && !output->cause) output->cause = errno;
    bool kept = keep && report_failure(output, error);
    free_output(output);
    return kept;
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
    if (length) *length = text ? text->len : 0;
    return text ? g_string_free(text, false) : nullptr;
}

static bool is_utf16(const char *bytes, size_t length) {
    return length >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2));
}

static size_t utf8_mark_length(const char *bytes, size_t length) {
    return length >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3) ? 3 : 0;
}

bool has_byte_order_mark(const char *bytes, size_t length) {
    return is_utf16(bytes, length) || utf8_mark_length(bytes, length);
}

static char *with_line_feeds(const char *text, size_t length) {
    char *copy = g_malloc(length + 1), *out = copy;
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '\r') *out++ = text[i];
        else if (i + 1 == length || text[i + 1] != '\n') *out++ = '\n';
    }
    *out = '\0';
    return copy;
}

/* Points at the end of `good`, the text before the fault. */
static void refuse_encoding(const char *name, const char *good, LanError **error) {
    Location location = {&(Source){name, good}, 1, (uint32_t)strlen(good)};
    for (const char *at = good; *at; at++) location.line += *at == '\n';
    fail(error, location, "the text is not UTF-8\nsave the file with the encoding UTF-8");
}

char *text_decode(const char *name, const char *bytes, size_t length, LanError **error) {
    g_autofree char *converted = nullptr;
    size_t converted_length = 0;
    if (is_utf16(bytes, length))
        converted = g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", nullptr, &converted_length, nullptr);
    if (converted) bytes = converted, length = converted_length;
    const char *start = bytes + utf8_mark_length(bytes, length), *end = nullptr;
    bool valid = g_utf8_validate_len(start, length - (size_t)(start - bytes), &end);
    g_autofree char *text = with_line_feeds(start, (size_t)(end - start));
    if (valid) return g_steal_pointer(&text);
    refuse_encoding(name, text, error);
    return nullptr;
}

char *lines_decode(const char *name, const char *bytes, size_t length, LanError **error) {
    g_autofree char *text = text_decode(name, bytes, length, error);
    if (!text || g_str_is_ascii(text)) return g_steal_pointer(&text);
    g_autoptr(GRegex) spaces =
        g_regex_new("(?:'[^'\\n]*'|\"[^\"\\n]*\"|\\\\.)(*SKIP)(*FAIL)|[^\\P{Zs} ]", 0, 0, nullptr);
    return g_regex_replace_literal(spaces, text, -1, 0, " ", 0, nullptr);
}

char *lan_lines_read(const char *path, LanError **error) {
    g_autoptr(GString) bytes = read_whole_file(path, error);
    return bytes ? lines_decode(path, bytes->str, bytes->len, error) : nullptr;
}

char *path_beside(const char *file, const char *path) {
    g_autofree char *folder = g_path_get_dirname(file);
    return g_path_is_absolute(path) || g_str_equal(folder, ".") ? g_strdup(path)
                                                                : g_build_filename(folder, path, nullptr);
}
