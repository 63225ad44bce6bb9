/* A cache entry is a shared library followed by a checksum of it and its key. It appears by renaming, so that runs can
 * share the cache, and it is loaded only if the checksum holds. */
#include "engine/backends/compiler.h"

#include "support/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>
#include <utime.h>

enum { CHECKSUM_LENGTH = 64, CACHE_BYTES = 128 << 20, STARTING_SECONDS = 60 };
enum { MOST_FULLY_OPTIMIZED = 30000 /* instructions */ };

static const char workshop_prefix[] = "lanfold-build-", note_suffix[] = ".seconds";

/* The code asks for no particular processor, so it can be cached for any of this architecture. */
static GStrv compiler_command(NativeSource source) {
    const char *chosen = g_getenv("LANFOLD_CC");
    if (!chosen || !*chosen) chosen = g_getenv("CC");
    g_autofree char *line =
        g_strdup_printf("%s -std=gnu11 %s -fPIC -shared -w -fno-fast-math -ffp-contract=off "
                        "-fno-math-errno -fno-tree-slp-vectorize -DLANFOLD_FLAGS_SET",
                        chosen && *chosen ? chosen : "cc", source.instructions > MOST_FULLY_OPTIMIZED ? "-O1" : "-O2");
    GStrv words = nullptr;
    return g_shell_parse_argv(line, nullptr, &words, nullptr) ? words : nullptr;
}

double native_compile_cost(uint64_t instructions) { return 0.08 + 9e-4 * (double)instructions; }

/* Null if there is no compiler. */
static char *cache_key(NativeSource source) {
    g_auto(GStrv) command = compiler_command(source);
    g_autofree char *compiler = command ? g_find_program_in_path(command[0]) : nullptr;
    GStatBuf status;
    if (!compiler || g_stat(compiler, &status)) return nullptr;
    g_autofree char *words = g_strjoinv(" ", command);
    g_autofree char *identity = g_strdup_printf("%s %s %s %jd %jd", LANFOLD_PROCESSOR, compiler, words,
                                                (intmax_t)status.st_size, (intmax_t)status.st_mtime);
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)identity, strlen(identity),
                                   (const guchar *)source.text->str, source.text->len);
}

static bool is_own(const char *path, mode_t kind, GStatBuf *status) {
    return !g_lstat(path, status) && (status->st_mode & S_IFMT) == kind && status->st_uid == geteuid() &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Whoever can rename a folder on the way to the cache can put another cache in its place. */
static bool has_safe_parents(const char *path) {
    g_autofree char *parent = g_path_get_dirname(path);
    GStatBuf status;
    if (g_stat(parent, &status) || (status.st_uid && status.st_uid != geteuid())) return false;
    mode_t strangers = status.st_gid == getegid() ? S_IWOTH : S_IWOTH | S_IWGRP;
    if ((status.st_mode & strangers) && !(status.st_mode & S_ISVTX)) return false;
    return g_str_equal(parent, "/") || has_safe_parents(parent);
}

/* Null unless the folder is this user's alone. */
static char *cache_folder(void) {
    g_autofree char *named = g_build_filename(g_get_user_cache_dir(), "lanfold", nullptr);
    char folder[PATH_MAX];
    GStatBuf status;
    if (g_mkdir_with_parents(named, 0700) || !realpath(named, folder) || !is_own(folder, S_IFDIR, &status) ||
        !has_safe_parents(folder))
        return nullptr;
    if (status.st_mode & 077) g_chmod(folder, status.st_mode & 0700);
    return g_strdup(folder);
}

static char *seal(const char *key, const char *library, size_t length) {
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), (const guchar *)library,
                                   length);
}

static void close_library(void *library) { dlclose(library); }

static NativeRun *load(Arena *arena, const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library ? (NativeRun *)dlsym(arena_own(arena, library, close_library), "lanfold_run") : nullptr;
}

static char *path_of_note(NativeSource source) {
    g_autofree char *key = cache_key(source), *folder = key ? cache_folder() : nullptr;
    return folder ? g_strconcat(folder, "/", key, note_suffix, nullptr) : nullptr;
}

double seconds_interpreted(NativeSource source) {
    g_autofree char *path = path_of_note(source), *text = nullptr;
    return path && is_own(path, S_IFREG, &(GStatBuf){}) && g_file_get_contents(path, &text, nullptr, nullptr)
               ? g_ascii_strtod(text, nullptr)
               : 0;
}

void note_seconds_interpreted(NativeSource source, double seconds) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *path = path_of_note(source);
    if (path)
        g_file_set_contents_full(path, g_ascii_dtostr(text, sizeof text, seconds), -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                 nullptr);
}

NativeRun *native_from_cache(Arena *arena, NativeSource source) {
    g_autofree char *key = cache_key(source), *folder = key ? cache_folder() : nullptr, *entry = nullptr;
    g_autofree char *path = folder ? g_strconcat(folder, "/", key, ".so", nullptr) : nullptr;
    size_t length = 0;
    if (!path || !is_own(path, S_IFREG, &(GStatBuf){})) return nullptr;
    if (!g_file_get_contents(path, &entry, &length, nullptr) || length < CHECKSUM_LENGTH) return nullptr;
    g_autofree char *checksum = seal(key, entry, length - CHECKSUM_LENGTH);
    if (!g_str_equal(checksum, entry + length - CHECKSUM_LENGTH)) return nullptr;
    g_utime(path, nullptr);
    return load(arena, path);
}

static void remove_folder(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, nullptr);
        g_unlink(file);
    }
    g_rmdir(path);
}

/* The lock lasts until the descriptor is closed or its process dies. Returns -1 if it cannot be had. */
static int lock_folder(const char *path, int manner) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 || !flock(descriptor, manner)) return descriptor;
    close(descriptor);
    return -1;
}

/* A run locks its workshop before it puts the source there, so one that has a source and no lock is a killed run's. */
static void remove_if_abandoned(const char *workshop) {
    g_autofree char *source = g_build_filename(workshop, "net.c", nullptr);
    GStatBuf status;
    if (!is_own(workshop, S_IFDIR, &status)) return;
    if (g_access(source, F_OK) && time(nullptr) - status.st_mtime < STARTING_SECONDS) return;
    int lock = lock_folder(workshop, LOCK_EX | LOCK_NB);
    if (lock >= 0) remove_folder(workshop), close(lock);
}

static void clear_workshops(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *workshop =
            g_str_has_prefix(name, workshop_prefix) ? g_build_filename(path, name, nullptr) : nullptr;
        if (workshop) remove_if_abandoned(workshop);
    }
}

typedef struct {
    const char *path;
    GStatBuf status;
} Entry;

static int newest_first(const void *a, const void *b) {
    time_t first = ((const Entry *)a)->status.st_mtime, second = ((const Entry *)b)->status.st_mtime;
    return (first < second) - (first > second);
}

/* Drops the entries that were used longest ago. */
static void trim_cache(Arena *arena, const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, nullptr);
    VECTOR(Entry) entries = {};
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        Entry entry = {.path = arena_printf(arena, "%s/%s", path, name)};
        bool is_entry = g_str_has_suffix(name, ".so") || g_str_has_suffix(name, note_suffix);
        if (is_entry && !g_lstat(entry.path, &entry.status)) PUSH(arena, entries, entry);
    }
    if (entries.count) qsort(entries.items, entries.count, sizeof(Entry), newest_first);
    int64_t bytes = 0;
    EACH (entry, entries) {
        bytes += MAX(entry.status.st_size, entry.status.st_blksize);
        if (bytes > CACHE_BYTES) g_unlink(entry.path);
    }
}

static bool run_compiler(NativeSource source, const char *work, const char *library, LanError **error) {
    g_autofree char *file = g_build_filename(work, "net.c", nullptr), *complaint = nullptr;
    g_auto(GStrv) command = compiler_command(source);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)command);
    g_strv_builder_add_many(builder, "-o", library, file, "-lm", nullptr);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", work, true); /* for its own leftovers */
    g_autoptr(GError) problem = nullptr;
    int status = 0;
    if (g_file_set_contents_full(file, source.text->str, (gssize)source.text->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                 &problem) &&
        g_spawn_sync(nullptr, arguments, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, nullptr,
                     nullptr, nullptr, &complaint, &status, &problem) &&
        g_spawn_check_wait_status(status, &problem))
        return true;
    return fail(error, NOWHERE, "the C compiler failed: %.300s\nthe option `engine = interpret` needs none",
                g_strdelimit(complaint && *complaint ? complaint : problem->message, "\n", ' '));
}

static void store(const char *library, const char *folder, const char *key) {
    g_autofree char *bytes = nullptr, *path = g_strconcat(folder, "/", key, ".so", nullptr),
                    *sealed = g_strconcat(library, ".sealed", nullptr);
    size_t length = 0;
    if (!g_file_get_contents(library, &bytes, &length, nullptr)) return;
    g_autofree char *checksum = seal(key, bytes, length);
    g_autoptr(GString) entry = g_string_append(g_string_new_len(bytes, (gssize)length), checksum);
    if (g_file_set_contents_full(sealed, entry->str, (gssize)entry->len, G_FILE_SET_CONTENTS_NONE, 0600, nullptr))
        g_rename(sealed, path);
}

/* Builds in a folder of its own under `parent`, and stores the result if there is a `cache`. */
static NativeRun *build_in(Arena *arena, NativeSource source, const char *parent, const char *cache, const char *key,
                           LanError **error) {
    clear_workshops(parent);
    g_autofree char *work = g_strconcat(parent, "/", workshop_prefix, "XXXXXX", nullptr);
    if (!g_mkdtemp(work)) {
        fail(error, NOWHERE, "cannot compile in %s: %s\nthe option `engine = interpret` needs no files", parent,
             g_strerror(errno));
        return nullptr;
    }
    int lock = lock_folder(work, LOCK_EX);
    g_autofree char *library = g_build_filename(work, "net.so", nullptr);
    NativeRun *run = run_compiler(source, work, library, error) ? load(arena, library) : nullptr;
    if (!run) fail(error, NOWHERE, "cannot load the compiled net\nthe option `engine = interpret` needs no compiler");
    if (run && cache) store(library, cache, key), trim_cache(arena, cache);
    remove_folder(work);
    if (lock >= 0) close(lock);
    return run;
}

NativeRun *native_compile(Arena *arena, NativeSource source, LanError **error) {
    g_autofree char *key = cache_key(source), *cache = cache_folder();
    if (!key) {
        fail(
            error, NOWHERE,
            "the native engine needs a C compiler\ninstall one, name it in CC, or use the option `engine = interpret`");
        return nullptr;
    }
    /* The cache may be on a disk that is full, read-only, or closed to programs. */
    LanError *ignored = nullptr;
    NativeRun *run = cache ? build_in(arena, source, cache, cache, key, &ignored) : nullptr;
    lan_error_free(ignored);
    return run ? run : build_in(arena, source, g_get_tmp_dir(), nullptr, key, error);
}
