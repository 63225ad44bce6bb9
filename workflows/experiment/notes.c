/* What the user should know about the results of a run, in words. */
#include "workflows/experiment/experiment.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_NAMED = 8 };

typedef struct {
    Arena *arena;
    Names texts;
} Notes;

#define ADD_NOTE(notes, ...) PUSH((notes)->arena, (notes)->texts, arena_printf((notes)->arena, __VA_ARGS__))

/* Counts one more item of a list. Returns whether to write it, after the separator that it needs. */
static bool begin_item(GString *list, size_t *count) {
    if (*count == MOST_NAMED) g_string_append(list, ", and more");
    else if (*count && *count < MOST_NAMED) g_string_append(list, ", ");
    return (*count)++ < MOST_NAMED;
}

static char *tokens_text(const LanStuck *items, size_t count) {
    GString *list = g_string_new(nullptr);
    for (size_t i = 0, listed = 0; i < count; i++)
        if (begin_item(list, &listed))
            g_string_append_printf(list, "%" PRId64 " in `%s`", items[i].tokens, items[i].name);
    return g_string_free(list, false);
}

static void note_end(Notes *notes, const LanResults *results) {
    g_autofree char *where = tokens_text(results->stuck, results->stuck_count);
    if (results->stuck_count)
        ADD_NOTE(notes, "the net stopped at time %.15g with tokens stuck: %s", results->dead_since, where);
    else if (!isnan(results->dead_since)) ADD_NOTE(notes, "nothing happens after time %.15g", results->dead_since);

    if (results->stopped && results->replications == 1)
        ADD_NOTE(notes, "a `stop` condition ended the run at time %.15g", results->end);
    if (results->uncut) ADD_NOTE(notes, "the run ends by itself, so the option `warmup = auto` left nothing out");
}

static void note_growth(Notes *notes, const LanResults *results) {
    bool withheld = false;
    EACH_CHANNEL (channel, results) {
        if (channel->growing) ADD_NOTE(notes, "`%s` keeps growing, so its mean is no steady state", channel->name);
        withheld |= channel->doubt == LAN_DOUBT_UNSTABLE || channel->rate_doubt == LAN_DOUBT_UNSTABLE;
    }
    if (!results->growing_count) return;

    g_autofree char *where = tokens_text(results->growing, results->growing_count);
    ADD_NOTE(notes, "%sthe net is unstable or far from settled, as a queue keeps growing: %s",
             withheld ? "no intervals: " : "", where);
}

/* The figures that one note is about. */
typedef struct {
    GString *names;
    size_t count;
    double needed_until, unseen_rate_bound;
} Subject;

/* Without a doubt, those that keep their intervals though they have not settled. A watch's rate is of little interest,
 * so only JSON tells of it. */
static Subject subject_of(const LanResults *results, LanDoubt doubt) {
    Subject subject = {g_string_new(nullptr), 0, NAN, NAN};
    EACH_CHANNEL (channel, results) {
        bool of_mean = channel->doubt == doubt;
        bool of_rate = channel->rate_doubt == doubt && channel->kind != LAN_CHANNEL_WATCH;
        if (!doubt) {
            of_mean &= channel->unsettled && channel->rate_doubt != LAN_DOUBT_UNSETTLED;
            of_rate = false;
        }
        if (!of_mean && !of_rate) continue;

        const char *figure = of_mean || isnan(channel->mean) ? "" : "the rate of ";
        if (begin_item(subject.names, &subject.count))
            g_string_append_printf(subject.names, "%s`%s`", figure, channel->name);
        subject.needed_until = fmax(subject.needed_until, channel->needed_until);
        subject.unseen_rate_bound = fmax(subject.unseen_rate_bound, channel->unseen_rate_bound);
    }
    return subject;
}

static const char *advice_on(const Subject *subject, LanDoubt doubt, Arena *arena) {
    if (doubt == LAN_DOUBT_NOT_FINITE) return "min, max and quantiles leave out NaN";
    if (doubt == LAN_DOUBT_UNSEEN)
        return arena_printf(arena, "what was not seen begins at most %.2g times per unit of time, with 95%% confidence",
                            subject->unseen_rate_bound);
    if (!isnan(subject->needed_until))
        return arena_printf(arena, "try the option `until = %g` %s", subject->needed_until,
                            doubt ? "or more" : "along with the option `warmup = auto`");
    if (doubt == LAN_DOUBT_UNSETTLED) return "some end by themselves, so leave out the option `warmup = auto`";
    return "try more of the option `replications`";
}

static void note_doubt(Notes *notes, const LanResults *results, LanDoubt doubt) {
    static const char *const causes[LAN_DOUBTS] = {[LAN_DOUBT_SHORT] = "the run is too short, or has not settled",
                                                   [LAN_DOUBT_UNSETTLED] = "each replication has not settled",
                                                   [LAN_DOUBT_RARE] = "too few events were seen",
                                                   [LAN_DOUBT_UNSEEN] = "there was no entry, or only one value",
                                                   [LAN_DOUBT_NOT_FINITE] = "a value is infinite or NaN"};
    Subject subject = subject_of(results, doubt);
    g_autoptr(GString) names = subject.names;
    if (!subject.count) return;

    const char *advice = advice_on(&subject, doubt, notes->arena);
    if (doubt) ADD_NOTE(notes, "no interval for %s: %s; %s", names->str, causes[doubt], advice);
    else
        ADD_NOTE(notes,
                 "the run has not settled in %s: the intervals are for the time from %g to %g; for a steady state, %s",
                 names->str, results->warmup, results->end, advice);
}

LanNames *lan_results_notes(const LanResults *results) {
    if (!results) return nullptr;

    LanNames *texts = NEW_RESULT(LanNames);
    Notes notes = {.arena = result_arena(texts)};
    note_end(&notes, results);
    note_growth(&notes, results);
    for (LanDoubt doubt = LAN_DOUBT_NONE; doubt < LAN_DOUBTS; doubt++)
        if (doubt != LAN_DOUBT_UNSTABLE) note_doubt(&notes, results, doubt);
    if (results->imprecise)
        ADD_NOTE(&notes, "the precision was not reached; the option `keep` names the channels that need it");

    *texts = public_names(notes.texts);
    return texts;
}
