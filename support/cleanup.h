/* Lets g_autoptr free the handles of the public API. */
#pragma once

#include <glib.h>
#include <lanfold.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanDrawing, lan_drawing_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanError, lan_error_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanNet, lan_net_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanOptimized, lan_optimized_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanStepper, lan_stepper_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanVerdict, lan_verdict_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanChange, lan_change_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanExperiment, lan_experiment_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanNames, lan_names_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LanSweep, lan_sweep_free)
