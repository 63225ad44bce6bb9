/* A verdict holds for the values that the parameters had. This tries others. */
#include "verify/verifier.h"
#include "workflows/workflow.h"

/* Where they do not count, other values get a brief look, and only for so long. */
static constexpr double GLANCING_EFFORT = 0.02;
static constexpr double GLANCING_SECONDS = 0.5;
static constexpr double COUNTING_EFFORT = 0.25;

typedef struct {
    LanModel models[2];
    LanVerifyOptions options;
    Arena *arena;
} Pair;

/* A verdict with its nets. */
typedef struct {
    LanVerdict *verdict;
    LanNet *nets[2];
} Judgement;

static void judgement_clear(Judgement *judgement) {
    g_clear_pointer(&judgement->verdict, lan_verdict_free);
    for (int side = 0; side < 2; side++) g_clear_pointer(&judgement->nets[side], lan_net_free);
}

static const char *setting_text(Arena *arena, LanSetting setting) {
    return arena_printf(arena, "%s=%s", setting.name, setting.value);
}

/* The settings override those of the models. Only the first reading tells its notes. */
static Judgement judge(const Pair *pair, const LanSetting *settings, size_t count, LanError **error) {
    LanModel models[2] = {pair->models[0], pair->models[1]};
    for (int side = 0; side < 2 && count; side++) {
        LanReadOptions *options = &models[side].options;
        VECTOR(LanSetting) all = {};
        for (size_t i = 0; i < options->setting_count + count; i++)
            PUSH(pair->arena, all,
                 i < options->setting_count ? options->settings[i] : settings[i - options->setting_count]);
        options->settings = all.items;
        options->setting_count = all.count;
        models[side].listener = (LanListener){};
    }

    Judgement judgement = {};
    if (lan_model_read_pair(models, pair->options.map, pair->options.map_count, judgement.nets, error))
        judgement.verdict = lan_verify(judgement.nets[0], judgement.nets[1], &pair->options, error);
    if (!judgement.verdict) return judgement;

    Arena *arena = verdict_arena(judgement.verdict);
    Names texts = {};
    for (size_t i = 0; i < count; i++) PUSH(arena, texts, setting_text(arena, settings[i]));
    judgement.verdict->scope.settings = public_names(texts);
    return judgement;
}

static void add_name(LanVerdict *verdict, LanNames *names, const char *name) {
    Arena *arena = verdict_arena(verdict);
    Names grown = {(const char **)names->items, (uint32_t)names->count};
    UNSHARE(arena, grown);
    PUSH(arena, grown, arena_join(arena, "", name));
    *names = public_names(grown);
}

/* Keeps the verdict that is further from `equivalent`. */
static void count_in(Judgement *judgement, Judgement other, const char *label) {
    LanVerdict *verdict = judgement->verdict;
    bool is_worse = other.verdict->verdict == LAN_DIFFERENT ||
                    (other.verdict->verdict == LAN_INCONCLUSIVE && verdict->verdict == LAN_EQUIVALENT);
    if (other.verdict->verdict == LAN_EQUIVALENT) add_name(verdict, &verdict->scope.agreeing, label);
    if (!other.verdict->proved) {
        verdict->proved = false;
        verdict->proof = nullptr;
    }

    judgement_clear(is_worse ? judgement : &other);
    if (is_worse) *judgement = other;
}

static void count_sweep(const Pair *pair, const LanSweep *sweep, Judgement *judgement, LanError **error) {
    for (size_t i = 0; i < sweep->point_count && judgement->verdict->verdict != LAN_DIFFERENT && !*error; i++) {
        Judgement other = judge(pair, sweep->points[i].settings, sweep->parameters.count, error);
        if (!other.verdict) {
            judgement_clear(&other);
            return;
        }

        g_autoptr(GString) label = g_string_new(nullptr);
        for (size_t j = 0; j < sweep->parameters.count; j++)
            g_string_append_printf(label, "%s%s", j ? ", " : "", other.verdict->scope.settings.items[j]);
        count_in(judgement, other, label->str);
    }
}

typedef VECTOR(LanSetting) Settings;

static void add_other_values(Settings *settings, const Net *net, const Parameter *parameter, Arena *arena) {
    Type type = parameter->value->type;
    Value value = parameter->value->value,
          others[2] = {{clamped_sum(value.integer, 1)},
                       {value.integer > 1 ? value.integer / 2 : clamped_sum(value.integer, 3)}};
    if (type == TYPE_TIME) others[0].integer = clamped_sum(value.integer, value.integer / 4 + 1);
    if (type == TYPE_REAL) {
        others[0].real = value.real != 0 ? value.real * 1.25 : 0.5;
        others[1].real = value.real != 0 ? value.real / 2 : 2;
    }

    for (int i = 0; i < (type == TYPE_BOOL ? 1 : 2); i++) {
        const char *text = type == TYPE_BOOL
                               ? (value.integer ? "false" : "true")
                               : arena_join(arena, "", value_numeral(others[i], type, net->resolution).text);
        PUSH(arena, *settings, (LanSetting){arena_join(arena, "", parameter->name), text});
    }
}

/* Two for each number that both nets have as a parameter, one parameter at a time. */
static Settings other_values(LanNet *const *nets, Arena *arena) {
    Settings settings = {};
    EACH (parameter, nets[0]->parameters)
        if (is_constant(parameter->value) && lan_net_has_parameter(nets[1], parameter->name))
            add_other_values(&settings, nets[0], parameter, arena);
    return settings;
}

/* A value at which a net cannot be read or run, or which `assume` rules out, is passed over. */
static void try_other_values(Pair pair, bool counts, Judgement *judgement) {
    double effort = pair.options.effort > 0 ? pair.options.effort : 1;
    int64_t deadline =
        counts ? INT64_MAX : g_get_monotonic_time() + (int64_t)(1e6 * fmin(GLANCING_SECONDS * effort, 1e6));
    pair.options.effort = effort * (counts ? COUNTING_EFFORT : GLANCING_EFFORT);
    pair.options.sampled |= !counts;
    pair.options.has_until &= counts;

    Settings settings = other_values(judgement->nets, pair.arena);
    EACH_AT (setting, settings) {
        if (judgement->verdict->verdict == LAN_DIFFERENT || g_get_monotonic_time() > deadline) return;

        g_autoptr(LanError) unusable = nullptr;
        Judgement other = judge(&pair, setting, 1, &unusable);
        LanScope *scope = &judgement->verdict->scope;
        const char *label = setting_text(pair.arena, *setting);
        if (other.verdict && counts) count_in(judgement, other, label);
        else {
            if (other.verdict && other.verdict->verdict != LAN_INCONCLUSIVE)
                add_name(judgement->verdict,
                         other.verdict->verdict == LAN_DIFFERENT ? &scope->differing : &scope->agreeing, label);
            judgement_clear(&other);
        }
    }
}

static bool can_be_read_again(const char *path) {
    return !path || (!g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

static void vary_parameters(const Pair *pair, const LanParameterOptions *parameters, Judgement *judgement,
                            LanError **error) {
    bool counts = parameters->any || parameters->sweep.count;
    if (!can_be_read_again(pair->options.engine.input)) {
        if (counts)
            fail(error, NOWHERE,
                 "other values of the parameters need arrivals that can be read again\ngive them as a file");
        return;
    }

    g_autoptr(LanSweep) sweep = parameters->sweep.count ? lan_sweep_parse(parameters->sweep, error) : nullptr;
    if (sweep) count_sweep(pair, sweep, judgement, error);

    bool glances = !counts && judgement->verdict->verdict == LAN_EQUIVALENT && pair->options.preserve == LAN_EXACT &&
                   !pair->options.seeds;
    if (!*error && (parameters->any || glances)) try_other_values(*pair, parameters->any, judgement);
}

LanVerdict *lan_verify_models(const LanModel models[2], const LanVerifyOptions *options,
                              const LanParameterOptions *parameters, LanNet *nets[2], LanError **error) {
    if (!is_given(nets, "room for the nets", error)) return nullptr;
    nets[0] = nets[1] = nullptr;
    if (!is_given(models, "pair of models", error)) return nullptr;

    int64_t began = g_get_monotonic_time();
    Pair pair = {{models[0], models[1]}, options ? *options : (LanVerifyOptions){}, arena_new()};
    Judgement judgement = {};
    if (load_model(&pair.models[0], pair.arena, error) && load_model(&pair.models[1], pair.arena, error))
        judgement = judge(&pair, nullptr, 0, error);
    if (judgement.verdict)
        vary_parameters(&pair, parameters ? parameters : &(LanParameterOptions){}, &judgement, error);
    arena_release(pair.arena);
    if (*error) judgement_clear(&judgement);

    if (judgement.verdict) judgement.verdict->seconds = 1e-6 * (double)(g_get_monotonic_time() - began);
    nets[0] = judgement.nets[0];
    nets[1] = judgement.nets[1];
    return judgement.verdict;
}
