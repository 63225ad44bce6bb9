/* The results of `solve` as JSON. */
#include "workflows/json/json.h"

static json_t *shares_json(const LanSolvedChannel *channel) {
    json_t *shares = json_array();
    for (size_t i = 0; i < channel->share_count; i++)
        json_array_append_new(shares, json_pack("{s:o, s:o}", "value", json_figure(channel->shares[i].value), "share",
                                                json_figure(channel->shares[i].share)));
    return shares;
}

static json_t *channel_json(const LanSolvedChannel *channel) {
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "kind", lan_channel_kind_name(channel->kind),
                     "mean", json_figure(channel->mean.value), "rate", json_figure(channel->rate.value), "error",
                     json_figure(fmax(channel->mean.error, channel->rate.error)), "mean_error",
                     json_figure(channel->mean.error), "rate_error", json_figure(channel->rate.error), "min",
                     json_figure(channel->min), "max", json_figure(channel->max), "shares", shares_json(channel));
}

static json_t *end_json(const LanSolution *solution) {
    return json_pack("{s:o, s:o, s:o, s:o}", "probability", json_figure(solution->end_probability.value),
                     "probability_error", json_figure(solution->end_probability.error), "mean_time",
                     json_figure(solution->end_time.value), "mean_time_error", json_figure(solution->end_time.error));
}

json_t *solution_json(const LanSolution *solution, const LanWording *wording) {
    static const char *const statuses[] = {"solved", "rough", "over_budget", "interrupted"};
    json_t *channels = json_object(), *notes = json_array();
    for (size_t i = 0; i < solution->channel_count; i++)
        json_object_set_new(channels, solution->channels[i].name, channel_json(&solution->channels[i]));
    for (size_t i = 0; i < solution->notes.count; i++)
        json_array_append_new(notes, json_message(solution->notes.items[i], wording));

    bool has_figures = solution->status < LAN_OVER_BUDGET;
    json_t *object = json_pack("{s:s, s:o, s:o, s:o}", "status", statuses[solution->status], "states",
                               json_figure(has_figures ? (double)solution->states : NAN), "lumped_states",
                               json_figure(has_figures ? (double)solution->lumped_states : NAN), "channels", channels);
    if (solution->can_end) json_object_set_new(object, "end", end_json(solution));
    json_object_set_new(object, "notes", notes);
    return object;
}

char *lan_solution_json(const LanSolution *solution, const LanWording *wording) {
    return solution ? json_text(solution_json(solution, wording)) : nullptr;
}

char *lan_solved_sweep_json(const LanSolvedSweep *solved, const LanWording *wording) {
    if (!solved) return nullptr;
    if (!solved->sweep->parameters.count) return lan_solution_json(solved->solutions[0], wording);

    json_t *points = json_array();
    for (size_t point = 0; point < solved->sweep->point_count; point++) {
        json_t *object = settings_json(solved->sweep, point);
        json_object_update_new(object, solution_json(solved->solutions[point], wording));
        json_array_append_new(points, object);
    }
    return json_text(json_pack("{s:o}", "points", points));
}
