/* Making the run of a witness again. */
#include "engine/debug/stepper.h"
#include "engine/input/arrivals.h"
#include "verify/verifier.h"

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
    LanStepper *stepper = *error ? nullptr : stepper_new(nets[side], engine, error);
    if (!stepper) return nullptr;

    RunSetup setup = {.seed = witness->seed};
    const char *name = witness->input ? "generated arrivals" : arrivals_name(engine);
    if (input) setup.arrivals = arrivals_parse(stepper->arena, nets[side], nets[!side], name, input, engine, error);
    if (witness->ties)
        setup.grains = tie_grains(plan_ties(nets, stepper->arena), stepper->program, witness->seed, stepper->arena);
    return stepper_start(stepper, setup, error);
}
