/* A verdict as JSON. */
#include "workflows/json/json.h"

#include <math.h>

static json_t *witness_json(const LanWitness *witness, const LanWording *wording) {
    json_t *first = json_message(witness->first, wording), *second = json_message(witness->second, wording);
    return json_pack("{s:s?, s:o, s:I, s:b, s:o, s:o, s:s?, s:[o, o]}", "channel", witness->channel, "time",
                     witness->time ? json_figure(g_ascii_strtod(witness->time, nullptr)) : json_null(), "seed",
                     (json_int_t)witness->seed, "ties", witness->ties, "first", first, "second", second, "input",
                     witness->input, "firings", json_names(witness->firings[0]), json_names(witness->firings[1]));
}

static json_t *coverage_json(const LanNetReport *net) {
    return json_pack("{s:I, s:I, s:o}", "points", (json_int_t)net->points, "covered",
                     (json_int_t)(net->points - net->uncovered.count), "never", json_names(net->uncovered));
}

static json_t *scope_json(const LanScope *scope, const LanWording *wording) {
    json_t *parameters = json_object();
    for (const LanSetting *setting = scope->parameters; setting < scope->parameters + scope->parameter_count;
         setting++) {
        json_t *value = json_loads(setting->value, JSON_DECODE_ANY, nullptr);
        json_object_set_new(parameters, setting->name, value ? value : json_any_text(setting->value));
    }
    return json_pack("{s:o, s:s, s:o, s:{s:o, s:I}, s:i, s:o, s:o, s:o}", "parameters", parameters, "clock",
                     scope->step > 0 ? "fixed-step" : "next-event", "step",
                     json_figure(scope->step > 0 ? scope->step : NAN), "longest_run", "time",
                     json_figure(scope->longest_time), "tokens", (json_int_t)scope->longest_tokens, "failed_runs",
                     (int)scope->failed_runs, "failure", json_message(scope->failure, wording), "agreeing",
                     json_names(scope->agreeing), "differing", json_names(scope->differing));
}

static json_t *pairs_json(const LanVerdict *verdict) {
    json_t *pairs = json_array();
    for (const LanPair *pair = verdict->pairs; pair < verdict->pairs + verdict->pair_count; pair++)
        json_array_append_new(pairs, json_pack("{s:s, s:o, s:o}", "kind", pair->kind, "names",
                                               json_names((LanNames){pair->names, 2}), "texts",
                                               pair->texts[0] ? json_names((LanNames){pair->texts, 2}) : json_null()));
    return pairs;
}

json_t *verdict_json(const LanVerdict *verdict, const LanWording *wording) {
    json_t *witness = verdict->verdict == LAN_DIFFERENT ? witness_json(&verdict->witness, wording) : json_null();
    return json_pack("{s:s, s:b, s:I, s:i, s:o, s:o, s:[o, o], s:s?, s:o, s:o}", "verdict",
                     lan_verdict_name(verdict->verdict), "proved", verdict->proved, "compared",
                     (json_int_t)verdict->compared, "runs", (int)verdict->runs, "reason",
                     json_message(verdict->reason, wording), "witness", witness, "coverage",
                     coverage_json(&verdict->nets[0]), coverage_json(&verdict->nets[1]), "proof", verdict->proof,
                     "pairs", pairs_json(verdict), "scope", scope_json(&verdict->scope, wording));
}

static json_t *costs_json(const LanVerdict *verdict, const LanCosts *costs) {
    json_t *nets = json_array();
    for (int side = 0; side < 2; side++) {
        const LanNetReport *net = &verdict->nets[side];
        json_array_append_new(nets, json_pack("{s:o, s:o, s:o}", "complexity", json_figure(costs->complexity[side]),
                                              "seconds", json_figure(costs->measured ? net->seconds : NAN), "bytes",
                                              json_figure(costs->measured ? (double)net->bytes : NAN)));
    }
    return json_pack("{s:o, s:o}", "nets", nets, "improvement",
                     costs->measured ? json_boolean(costs->improves) : json_null());
}

char *lan_verdict_json(const LanVerdict *verdict, const LanCosts *costs, const char *command,
                       const LanWording *wording) {
    if (!verdict) return nullptr;

    json_t *object = verdict_json(verdict, wording);
    if (command) json_object_set_new(json_object_get(object, "witness"), "command", json_any_text(command));
    if (costs) json_object_update_new(object, costs_json(verdict, costs));
    return json_text(object);
}

char *lan_verdict_worded(const LanVerdict *verdict, const char *first_name, const char *second_name,
                         const LanWording *wording) {
    if (!verdict) return nullptr;

    g_autofree char *reason = g_strdup(reworded(verdict->reason, wording));
    g_autofree char *first = g_strdup(reworded(verdict->witness.first, wording));
    g_autofree char *second = g_strdup(reworded(verdict->witness.second, wording));
    LanVerdict own = *verdict;
    own.reason = reason;
    own.witness.first = first;
    own.witness.second = second;
    return lan_verdict_text(&own, first_name, second_name);
}
