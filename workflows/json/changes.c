/* The JSON of the rules, and of the nets that they and the operations make. */
#include "workflows/json/json.h"

struct LanSurvey {
    json_t *rows;
};

json_t *steps_json(const LanOptimized *optimized) {
    json_t *steps = json_array();
    for (size_t i = 0; i < optimized->step_count; i++)
        json_array_append_new(steps, json_pack("{s:s, s:o, s:o}", "rule", optimized->steps[i].rule, "elements",
                                               json_names(optimized->steps[i].elements), "change",
                                               json_figure(optimized->steps[i].change)));
    return steps;
}

static json_t *levels_json(size_t rule) {
    json_t *levels = json_array();
    for (LanLevel level = LAN_EXACT; level < LAN_LEVELS; level++)
        if (lan_rule_keeps(rule, level)) json_array_append_new(levels, json_string(lan_level_name(level)));
    return levels;
}

char *lan_rules_json(void) {
    json_t *rules = json_array();
    for (size_t i = 0; lan_rule(i); i++) {
        const LanRule *rule = lan_rule(i);
        json_array_append_new(rules, json_pack("{s:s, s:s, s:o, s:s, s:s}", "name", rule->name, "level",
                                               lan_level_name(rule->level), "levels", levels_json(i), "summary",
                                               rule->summary, "condition", rule->condition));
    }
    return json_text(json_pack("{s:o}", "rules", rules));
}

char *lan_change_json(const LanChange *change, const LanWording *wording) {
    if (!change) return nullptr;

    json_t *steps = change->optimized ? steps_json(change->optimized) : nullptr;
    json_t *check = change->verdict ? verdict_json(change->verdict, wording) : json_null();
    json_t *proved = change->optimized ? json_integer((json_int_t)change->steps_proved) : nullptr;
    return json_text(json_pack("{s:o, s:o, s:o*, s:o*, s:o, s:o*}", "before", complexity_json(&change->before), "after",
                               complexity_json(&change->after), "steps", steps, "steps_proved", proved, "check", check,
                               "speed_does_more", change->optimized ? json_boolean(change->speed_does_more) : nullptr));
}

static json_t *rule_counts(const LanOptimized *optimized) {
    json_t *counts = json_object();
    for (size_t i = 0; optimized && i < optimized->step_count; i++) {
        const char *rule = optimized->steps[i].rule;
        json_object_set_new(counts, rule, json_integer(json_integer_value(json_object_get(counts, rule)) + 1));
    }
    return counts;
}

static json_t *row_json(const LanChange *change) {
    size_t before = lan_element_total(&change->before), after = lan_element_total(&change->after);
    return json_pack("{s:o, s:o, s:f, s:o, s:f, s:s?}", "before", complexity_json(&change->before), "after",
                     complexity_json(&change->after), "left", before ? (double)after / (double)before : 1.0, "rules",
                     rule_counts(change->optimized), "seconds", change->seconds, "check",
                     change->verdict ? lan_verdict_name(change->verdict->verdict) : nullptr);
}

LanSurvey *lan_survey_new(void) { return g_memdup2(&(LanSurvey){json_array()}, sizeof(LanSurvey)); }

void lan_survey_add(LanSurvey *survey, const char *name, const LanChange *change, const LanError *error,
                    const LanWording *wording) {
    if (!survey) return;

    json_t *row = json_pack("{s:o}", "file", json_any_text(name));
    if (change) json_object_update_new(row, row_json(change));
    if (error) json_object_set_new(row, "error", error_json(error, wording));
    json_array_append_new(survey->rows, row);
}

char *lan_survey_json(const LanSurvey *survey) {
    return survey ? json_text(json_pack("{s:O}", "models", survey->rows)) : nullptr;
}

void lan_survey_free(LanSurvey *survey) {
    if (survey) json_decref(survey->rows);
    g_free(survey);
}
