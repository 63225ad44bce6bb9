/* Making the run of a witness again. */
#include "engine/debug/stepper.h"
#include "engine/input/arrivals.h"
#include "verify/verifier.h"

static const Net *with_paired_streams(const Net *const *nets, const LanVerifyOptions *options, Arena *arena) {
    Renamings renamings = pair_streams(find_counterparts(nets, options, arena), options, arena);
    return renamings.count ? with_streams_renamed(nets[1], renamings, arena) : nets[1];
}

LanStepper *lan_stepper_of_witness(const LanNet *const nets[2], int side, const LanVerifyOptions *options,
                                   const LanWitness *witness, LanError **error) {
    if (!is_given(nets, "pair of nets", error) || !is_given(witness, "witness", error)) return nullptr;
    if (!is_given(nets[0], "first net", error) || !is_given(nets[1], "second net", error)) return nullptr;
    if (side != 0 && side != 1) {
        fail(error, NOWHERE, "the side is 0 or 1, not %d", side);
        return nullptr;
    }

    const LanEngineOptions *engine = options ? &options->engine : nullptr;
    g_autoptr(GString) input = witness->input ? g_string_new(witness->input) : arrivals_text(engine, error);
    Arena *arena = arena_new();
    const Net *paired[] = {nets[0], with_paired_streams(nets, options ? options : &(LanVerifyOptions){}, arena)};
    LanStepper *stepper = *error ? nullptr : stepper_new(paired[side], engine, error);
    if (stepper) arena_retain(stepper->arena, arena);
    arena_release(arena);
    if (!stepper) return nullptr;

    RunSetup setup = {.seed = witness->seed};
    const char *name = witness->input ? "generated arrivals" : arrivals_name(engine);
    if (input) setup.arrivals = arrivals_parse(stepper->arena, nets[side], nets[!side], name, input, engine, error);
    if (witness->ties)
        setup.grains = tie_grains(plan_ties(paired, stepper->arena), stepper->program, witness->seed, stepper->arena);
    return stepper_start(stepper, setup, error);
}
