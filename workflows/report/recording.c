#include "workflows/report/report.h"

#include <math.h>

/* Each firing looks at every element. */
enum { MOST_FRAMES = 2000, FEWEST_FRAMES = 20, LOOKS = 2000000, TOKENS_SHOWN = 8 };

typedef struct {
    int64_t count;
    char *contents;
} Seen;

/* Each is a list of the element, its count of tokens, and its contents. */
static json_t *changes(const LanStepper *stepper, Seen *seen, size_t elements) {
    json_t *list = json_array();
    for (size_t i = 0; i < elements; i++) {
        Seen now = {lan_stepper_count(stepper, i), lan_stepper_contents(stepper, i, TOKENS_SHOWN)};
        if (now.count != seen[i].count || g_strcmp0(now.contents, seen[i].contents))
            json_array_append_new(list, json_pack("[I, I, s]", (json_int_t)i, (json_int_t)now.count, now.contents));
        g_free(seen[i].contents);
        seen[i] = now;
    }
    return list;
}

static uint64_t count_firings(double until, StepperMaker *start, void *context) {
    g_autoptr(LanError) error = nullptr;
    g_autoptr(LanStepper) stepper = start(context, &error);
    uint64_t count = 0;
    for (LanFiring firing; stepper && lan_stepper_next(stepper, until, &firing, &error);) count++;
    return count;
}

static json_t *frame_json(const LanFiring *firing, json_t *changed) {
    return json_pack("{s:s, s:f, s:I, s:s?, s:o, s:o}", "time", firing->time, "at", firing->at, "element",
                     (json_int_t)firing->element, "event", firing->event, "entries", json_names(firing->entries),
                     "changes", changed);
}

json_t *record_run(Reporter *reporter, const LanNet *net, double until, StepperMaker *start, void *context) {
    size_t elements = net->elements.count;
    uint64_t most = CLAMP(LOOKS / (elements + 1), FEWEST_FRAMES, MOST_FRAMES);
    uint64_t firings = isfinite(until) ? count_firings(until, start, context) : 0;
    uint64_t skipped = firings - MIN(firings, most);
    g_autoptr(LanStepper) stepper = start(context, reporter->error);
    if (!stepper) return or_error(reporter, nullptr);

    LanFiring firing = {.time = "0"};
    for (uint64_t i = 0; i < skipped; i++) lan_stepper_next(stepper, until, &firing, reporter->error);

    g_autofree Seen *seen = g_new0(Seen, elements + 1);
    json_t *frames = json_array();
    for (bool goes_on = true; goes_on;) {
        json_array_append_new(frames, frame_json(&firing, changes(stepper, seen, elements)));
        goes_on = json_array_size(frames) <= most && lan_stepper_next(stepper, until, &firing, reporter->error);
    }
    for (size_t i = 0; i < elements; i++) g_free(seen[i].contents);

    json_t *recording = json_pack("{s:I, s:o}", "skipped", (json_int_t)skipped, "frames", frames);
    json_object_update_new(recording, or_error(reporter, json_object()));
    return recording;
}
