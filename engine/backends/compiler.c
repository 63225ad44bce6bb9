/* A cache entry is a shared library followed by a checksum of it and its key. It appears by renaming, so that runs can
 * share the cache, and it is loaded only if the checksum holds. */
#include "engine/backends/compiler.h"

#include "model/support/files.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

enum { CHECKSUM_LENGTH = 64, CACHE_BYTES = 128 << 20, ABANDONED_SECONDS = 24 * 3600, LARGE_SOURCE = 3 << 20 };

/* The code asks for no particular processor, so it can be cached for any of this architecture. */
static GStrv compiler_command(const GString *source) {
    const char *chosen = g_getenv("LANFOLD_CC") ? g_getenv("LANFOLD_CC") : g_getenv("CC");
    g_autofree char *line =
        g_strdup_printf("%s -std=gnu11 %s -fPIC -shared -w -ffp-contract=off -fno-strict-aliasing "
                        "-fno-math-errno -DLANFOLD_FLAGS_SET",
                        chosen && *chosen ? chosen : "cc", source->len > LARGE_SOURCE ? "-O1" : "-O2");
    GStrv words = NULL;
    return g_shell_parse_argv(line, NULL, &words, NULL) ? words : NULL;
}

double native_compile_cost(uint64_t instructions) { return 0.07 + 6e-4 * (double)instructions; }

/* NULL if there is no compiler. */
static char *cache_key(const GString *source) {
    g_auto(GStrv) command = compiler_command(source);
    g_autofree char *compiler = command ? g_find_program_in_path(command[0]) : NULL;
    GStatBuf status;
    if (!compiler || g_stat(compiler, &status)) return NULL;
    g_autofree char *words = g_strjoinv(" ", command);
    g_autofree char *identity = g_strdup_printf("%s %s %s %jd %jd", LANFOLD_PROCESSOR, compiler, words,
                                                (intmax_t)status.st_size, (intmax_t)status.st_mtime);
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)identity, strlen(identity),
                                   (const guchar *)source->str, source->len);
}

/* NULL unless the folder is this user's alone. */
static char *cache_folder(void) {
    char *folder = g_build_filename(g_get_user_cache_dir(), "lanfold", NULL);
    GStatBuf status;
    if (!g_mkdir_with_parents(folder, 0700) && !g_stat(folder, &status) && status.st_uid == geteuid() &&
        !(status.st_mode & 022))
        return folder;
    g_free(folder);
    return NULL;
}

static char *seal(const char *key, const char *library, size_t length) {
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), (const guchar *)library,
                                   length);
}

static void close_library(void *library) { dlclose(library); }

static NativeRun *load(Arena *arena, const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library ? (NativeRun *)dlsym(arena_own(arena, library, close_library), "lanfold_run") : NULL;
}

NativeRun *native_from_cache(Arena *arena, const GString *source) {
    g_autofree char *key = cache_key(source), *folder = key ? cache_folder() : NULL, *entry = NULL;
    g_autofree char *path = folder ? g_strconcat(folder, "/", key, ".so", NULL) : NULL;
    size_t length = 0;
    if (!path || !g_file_get_contents(path, &entry, &length, NULL) || length < CHECKSUM_LENGTH) return NULL;
    g_autofree char *checksum = seal(key, entry, length - CHECKSUM_LENGTH);
    if (!g_str_equal(checksum, entry + length - CHECKSUM_LENGTH)) return NULL;
    g_utime(path, NULL);
    return load(arena, path);
}

static void remove_folder(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_unlink(file);
    }
    g_rmdir(path);
}

typedef struct {
    const char *path;
    GStatBuf status;
} Entry;

static int newest_first(const void *a, const void *b) {
    time_t first = ((const Entry *)a)->status.st_mtime, second = ((const Entry *)b)->status.st_mtime;
    return (first < second) - (first > second);
}

/* Drops the entries that were used longest ago, and what killed runs left behind. */
static void trim_cache(Arena *arena, const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    VECTOR(Entry) entries = {0};
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        Entry entry = {.path = arena_printf(arena, "%s/%s", path, name)};
        if (g_lstat(entry.path, &entry.status)) continue;
        if (g_str_has_suffix(name, ".so")) PUSH(arena, entries, entry);
        else if (g_str_has_prefix(name, "build-") && S_ISDIR(entry.status.st_mode) &&
                 time(NULL) - entry.status.st_mtime > ABANDONED_SECONDS)
            remove_folder(entry.path);
    }
    if (entries.count) qsort(entries.items, entries.count, sizeof(Entry), newest_first);
    int64_t bytes = 0;
    EACH (entry, entries)
        if ((bytes += entry.status.st_size) > CACHE_BYTES) g_unlink(entry.path);
}

static bool run_compiler(const GString *source, const char *work, const char *library, LanError **error) {
    g_autofree char *file = g_build_filename(work, "net.c", NULL), *complaint = NULL;
    g_auto(GStrv) command = compiler_command(source);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_add_many(builder, "-o", library, file, "-lm", NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(GError) problem = NULL;
    int status = 0;
    if (g_file_set_contents_full(file, source->str, (gssize)source->len, G_FILE_SET_CONTENTS_NONE, 0600, &problem) &&
        g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                     &complaint, &status, &problem) &&
        g_spawn_check_wait_status(status, &problem))
        return true;
    return fail(error, NOWHERE, "the C compiler failed: %.300s\n--engine interpret needs none",
                g_strdelimit(complaint && *complaint ? complaint : problem->message, "\n", ' '));
}

static void store(const char *library, const char *folder, const char *key) {
    g_autofree char *bytes = NULL, *path = g_strconcat(folder, "/", key, ".so", NULL),
                    *sealed = g_strconcat(library, ".sealed", NULL);
    size_t length = 0;
    if (!g_file_get_contents(library, &bytes, &length, NULL)) return;
    g_autofree char *checksum = seal(key, bytes, length);
    g_autoptr(GString) entry = g_string_append(g_string_new_len(bytes, (gssize)length), checksum);
    if (g_file_set_contents_full(sealed, entry->str, (gssize)entry->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        g_rename(sealed, path);
}

NativeRun *native_compile(Arena *arena, const GString *source, LanError **error) {
    g_autofree char *key = cache_key(source), *folder = cache_folder();
    if (!key) {
        fail(error, NOWHERE,
             "the native engine needs a C compiler\ninstall one, name it in CC, or use --engine interpret");
        return NULL;
    }
    g_autofree char *work = folder ? g_build_filename(folder, "build-XXXXXX", NULL) : NULL;
    if (!work || !g_mkdtemp(work)) {
        g_clear_pointer(&folder, g_free);
        g_free(work);
        work = g_dir_make_tmp("lanfold-XXXXXX", NULL);
    }
    g_autofree char *library = work ? g_build_filename(work, "net.so", NULL) : NULL;
    NativeRun *run = work && run_compiler(source, work, library, error) ? load(arena, library) : NULL;
    if (!run) fail(error, NOWHERE, "cannot build or load the compiled net\n--engine interpret needs no files");
    if (run && folder) store(library, folder, key), trim_cache(arena, folder);
    if (work) remove_folder(work);
    return run;
}
