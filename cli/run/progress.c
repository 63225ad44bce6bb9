#include "cli/run/progress.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, REDRAW_MICROSECONDS = 200000, PATIENCE_MICROSECONDS = 500000 };

static atomic_bool interrupted;

/* There is one terminal, and so one bar. */
static struct {
    bool visible, drawn;
    int64_t began, last_drawn;
} progress;

/* A wrapper such as `timeout` sends one Ctrl-C twice, so only a later one counts as a second. */
static void on_interrupt(int number) {
    static _Atomic int64_t first;
    if (!atomic_exchange(&interrupted, true)) first = g_get_monotonic_time();
    else if (first && g_get_monotonic_time() - first > PATIENCE_MICROSECONDS) _exit(128 + number);
}

bool follow_progress([[maybe_unused]] void *context, double share) {
    int64_t now = progress.visible ? g_get_monotonic_time() : 0;
    if (progress.visible &&
        now - progress.last_drawn > (progress.drawn ? REDRAW_MICROSECONDS : PATIENCE_MICROSECONDS)) {
        g_autofree char *bar = g_strnfill((gsize)(share * BAR_WIDTH), '#');
        fprintf(stderr, "\r[%-*s] %3.0f%%", BAR_WIDTH, bar, 100 * share);
        if (share > 1e-6) fprintf(stderr, "  %.0f s left", 1e-6 * (double)(now - progress.began) * (1 - share) / share);
        fputs("\033[K", stderr);
        progress.last_drawn = now;
        progress.drawn = true;
    }
    return !interrupted;
}

void progress_begin(bool quiet) {
    progress.visible = !quiet && isatty(STDERR_FILENO);
    progress.began = progress.last_drawn = g_get_monotonic_time();
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, nullptr);
}

void progress_erase(void) {
    if (progress.drawn) fputs("\r\033[K", stderr);
    progress.drawn = false;
}
