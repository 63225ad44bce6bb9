/* The JSON of the analyses. */
#include "workflows/json/json.h"

json_t *complexity_json(const LanComplexity *complexity) {
    json_t *elements = json_object(), *links = json_object();
    for (unsigned i = 0; i < LAN_ELEMENT_KINDS; i++)
        json_object_set_new(elements, lan_element_kind_name(i), json_integer((json_int_t)complexity->elements[i]));
    for (unsigned i = 0; i < LAN_LINK_KINDS; i++)
        json_object_set_new(links, lan_link_kind_name(i), json_integer((json_int_t)complexity->links[i]));
    return json_pack("{s:o, s:o, s:o}", "complexity", json_figure(complexity->complexity), "elements", elements,
                     "links", links);
}

static json_t *groups_json(LanGroups groups, bool named) {
    json_t *all = named ? json_object() : json_array();
    for (size_t i = 0; i < groups.count; i++)
        if (named) json_object_set_new(all, groups.items[i].name, json_names(groups.items[i].members));
        else json_array_append_new(all, json_names(groups.items[i].members));
    return all;
}

static json_t *shares_json(LanShares shares) {
    json_t *object = json_object();
    for (size_t i = 0; i < shares.count; i++)
        json_object_set_new(object, shares.items[i].name, json_figure(shares.items[i].value));
    return object;
}

json_t *structure_json(const LanStructure *structure) {
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:s?}", "components",
                     groups_json(structure->components, false), "loops", groups_json(structure->loops, false),
                     "depends_on", groups_json(structure->channels, true), "largest_elements",
                     shares_json(structure->elements), "largest_parts", shares_json(structure->parts), "loads",
                     shares_json(structure->loads), "closed", structure->closed, "bottleneck",
                     structure->loads.count ? structure->loads.items[0].name : nullptr);
}

static json_t *flows_json(LanFlows flows) {
    json_t *list = flows.complete ? json_array() : json_null();
    for (size_t i = 0; i < flows.count; i++) {
        json_t *object = json_object();
        for (size_t j = 0; j < flows.items[i].count; j++)
            json_object_set_new(object, flows.items[i].terms[j].name, json_integer(flows.items[i].terms[j].value));
        json_array_append_new(list, object);
    }
    return list;
}

json_t *invariants_json(const LanInvariants *invariants, bool semiflows) {
    json_t *bounds = json_object();
    for (size_t i = 0; i < invariants->bound_count; i++) {
        LanTerm bound = invariants->bounds[i];
        json_object_set_new(bounds, bound.name, bound.value < 0 ? json_null() : json_integer(bound.value));
    }

    json_t *object = json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o}", "place_flows", flows_json(invariants->place_flows), "transition_flows",
        flows_json(invariants->transition_flows), "bounds", bounds, "implicit", json_names(invariants->implicit),
        "never_marked", json_names(invariants->never_marked), "never_enabled", json_names(invariants->never_enabled));
    if (!semiflows) return object;

    json_object_set_new(object, "place_semiflows", flows_json(invariants->place_semiflows));
    json_object_set_new(object, "transition_semiflows", flows_json(invariants->transition_semiflows));
    return object;
}

char *lan_analysis_json(const LanComplexity *complexity, const LanStructure *structure, const LanInvariants *invariants,
                        const LanInvariantOptions *asked) {
    if (!complexity) return nullptr;

    json_t *object = complexity_json(complexity);
    if (structure) json_object_update_new(object, structure_json(structure));
    if (invariants) json_object_update_new(object, invariants_json(invariants, asked && asked->semiflows));
    return json_text(object);
}

char *lan_comparison_json(const LanComplexity *before, const LanComplexity *after) {
    if (!before || !after) return nullptr;
    return json_text(json_pack("{s:o, s:o}", "before", complexity_json(before), "after", complexity_json(after)));
}

static json_t *finding_json(LanSeverity severity, const LanError *what, const LanWording *wording) {
    json_t *message = json_message(what->message, wording), *fix = json_message(what->hint, wording);
    return json_pack("{s:s, s:o, s:o, s:o, s:i, s:i}", "severity", lan_severity_name(severity), "message", message,
                     "fix", fix, "file", json_any_text(what->file), "line", (int)what->line, "column",
                     (int)what->column);
}

json_t *findings_json(const LanFindings *findings, const LanWording *wording) {
    json_t *list = json_array();
    for (size_t i = 0; i < findings->count; i++)
        json_array_append_new(list, finding_json(findings->items[i].severity, findings->items[i].what, wording));
    return list;
}

char *lan_findings_json(const LanFindings *findings, const LanWording *wording) {
    return findings ? json_text(json_pack("{s:o}", "findings", findings_json(findings, wording))) : nullptr;
}

char *lan_error_json(const LanError *error, const LanWording *wording) {
    if (!error) return nullptr;

    json_t *list = json_array();
    for (; error; error = error->next) json_array_append_new(list, finding_json(LAN_FAULT, error, wording));
    return json_text(json_pack("{s:o}", "findings", list));
}

char *lan_exploration_json(const LanExploration *exploration) {
    if (!exploration) return nullptr;

    bool complete = exploration->complete, deadlock = exploration->deadlock;
    return json_text(json_pack("{s:I, s:I, s:b, s:o, s:o, s:I, s:o}", "states", (json_int_t)exploration->states,
                               "edges", (json_int_t)exploration->edges, "complete", complete, "deadlock",
                               complete || deadlock ? json_boolean(deadlock) : json_null(), "path",
                               deadlock ? json_names(exploration->path) : json_null(), "max_in_place",
                               (json_int_t)exploration->max_in_place, "dead_transitions",
                               complete ? json_names(exploration->dead_transitions) : json_null()));
}
