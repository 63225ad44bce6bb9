/* A speed of 0, or a kind that no table has, ends a run before it has compared anything. So one token is sought that
 * the first net survives, and then each likely value of each attribute is tried in it. */
#include "engine/runtime/random.h"
#include "verify/verifier.h"

enum { MOST_FIRST_TRIES = 60, ARRIVALS_PER_INPUT = 3, BUDGET_OF_A_TRY = 2000 };

typedef struct {
    Verifier *verifier;
    int64_t *spent, limit;
    unsigned arrivals;
    Value *token;
} Tamer;

static bool survives(const Tamer *tamer) {
    Verifier *verifier = tamer->verifier;
    if (*tamer->spent > tamer->limit || broken_assumptions(verifier->pairing.nets, tamer->token)) return false;

    Arena *arena = arena_new();
    g_autoptr(GString) input =
        generate_inputs(verifier->pairing.nets, &(InputPlan){.count = tamer->arrivals, .token = tamer->token});
    Trial trial = make_trial(verifier, verifier->options->seed, input, arena);
    trial.budget = BUDGET_OF_A_TRY;
    TrialResult result = *verifier->error ? (TrialResult){TRIAL_FAILED} : run_trial(&verifier->pairing, &trial, arena);
    arena_release(arena);

    lan_error_free(result.error);
    *tamer->spent += result.effort;
    return result.end != TRIAL_FAILED;
}

static bool find_survivor(const Tamer *tamer, const Values *likely) {
    uint64_t random = 0;
    for (unsigned attempt = 0; attempt < MOST_FIRST_TRIES; attempt++) {
        EACH (attribute, tamer->verifier->pairing.nets[0]->attributes) {
            const Values *own = &likely[attribute->index];
            if (own->count)
                tamer->token[attribute->index] = own->items[spawn_bits(&random) % MIN(own->count, 4 + attempt)];
        }
        if (survives(tamer)) return true;
    }
    return false;
}

const Values *find_safe_values(Verifier *verifier, int64_t budget, int64_t *spent) {
    const Net *net = verifier->pairing.nets[0];
    Tamer tamer = {verifier, spent, *spent + budget,
                   .token = NEW_ARRAY(verifier->scratch, Value, net->attributes.count)};
    EACH (element, net->elements) tamer.arrivals += is_input(element) ? ARRIVALS_PER_INPUT : 0;
    Values *values = likely_values(verifier->pairing.nets, verifier->scratch);
    if (!find_survivor(&tamer, values)) return nullptr;

    EACH (attribute, net->attributes) {
        Values *own = &values[attribute->index];
        Value survivor = tamer.token[attribute->index];
        uint32_t kept = 0;
        EACH (value, *own) {
            tamer.token[attribute->index] = value;
            if (value.bits == survivor.bits || survives(&tamer)) own->items[kept++] = value;
        }
        own->count = kept < own->count ? kept : 0;
        tamer.token[attribute->index] = survivor;
    }
    return values;
}
