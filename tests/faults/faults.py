"""Slips that would give a wrong winner, a stale result or lost work, and a test that sees each."""

from typing import NamedTuple


class Fault(NamedTuple):
    file: str  # under src
    right: str  # occurs once in that file
    wrong: str
    test: str  # FOLDER/NAME of tests/unit, or FILE::TEST of tests/cli


CHECK = "runner/worker/check/"
FINALS = "engine/stages/finals/"
STORE = "results/store/"

FAULTS = {
    # Checking
    "nan-matches-anything": Fault(
        CHECK + "differences.c",
        "(isnan(got) && isnan(expected))",
        "(isnan(got) || isnan(expected))",
        "runner/compare",
    ),
    "summed-error-of-one-part": Fault(
        CHECK + "differences.c",
        "merged.sum = all->sum + next->sum;",
        "merged.sum = MAX(all->sum, next->sum);",
        "runner/compare",
    ),
    "quick-comparison-without-ceiling": Fault(
        CHECK + "differences.c",
        "MIN(MAX(margins[i], share), tolerance.ceiling)",
        "MAX(margins[i], share)",
        "test_tolerances.py::test_a_step_below_the_usual_tolerance_must_be_taken",
    ),
    "greater-noise-bound-holds": Fault(
        CHECK + "baseline/tolerance.c",
        "growth * MIN(own, most)",
        "growth * MAX(own, most)",
        "test_tolerances.py::test_a_mistake_in_small_outputs_is_not_hidden_by_large_ones",
    ),
    "guard-in-front-unread": Fault(
        CHECK + "compare.c",
        "is_intact(layout, before, layout->start)",
        "is_intact(layout, after, layout->start)",
        "runner/compare",
    ),
    "large-output-without-guards": Fault(
        CHECK + "verdict.c",
        "return kd_compare_only_guards(trial->data, slot, error);",
        "return TRUE;",
        "test_large_arrays.py::test_each_mistake_is_found_and_spoils_no_other_configuration",
    ),
    "any-element-may-stay-unwritten": Fault(
        CHECK + "verdict.c",
        "may_skip_any ? NULL : answer->untouched",
        "NULL",
        "test_check_data.py::test_an_untouched_border_excuses_no_other_element",
    ),
    "samples-may-spoil-large-inputs": Fault(
        CHECK + "checker.c",
        "checking->owes_inputs |= kd_slot_is_large",
        "checking->owes_inputs &= kd_slot_is_large",
        "test_large_arrays.py::test_each_mistake_is_found_and_spoils_no_other_configuration",
    ),
    "reference-of-another-size": Fault(
        CHECK + "reference.c",
        " && g_str_equal(stored, label)",
        "",
        "test_check_data.py::test_each_scalar_is_judged_by_its_own_reference_outputs",
    ),
    "new-worker-loses-ceiling": Fault(
        CHECK + "golden.c",
        "golden->answers[i].ceiling = entries[i].ceiling;",
        "",
        "runner/golden",
    ),
    "command-passes-once-for-all": Fault(
        CHECK + "command/command.c",
        "g_hash_table_contains(command->passed, outputs)",
        "g_hash_table_contains(command->passed, inputs)",
        "test_check_command.py::test_outputs_that_vary_pass_and_are_not_judged_at_every_launch",
    ),
    # Identity
    "driver-ignored": Fault(
        "plan/identity.c",
        "add_text(checksum, identity->opened->device->driver);",
        "",
        "engine/reuse",
    ),
    "swaps-ignored": Fault(
        "plan/identity.c",
        "step->swaps->len * sizeof(KdSwap)",
        "step->swaps->len",
        "project/steps",
    ),
    "baseline-outputs-ignored": Fault(
        "engine/stages/begin.c",
        "identity.outputs = digest;",
        "",
        "engine/reuse",
    ),
    "hang-held-to-other-timeout": Fault(
        "engine/history/reuse.c",
        "(isnan(result->compile_ms) ?",
        "(!isnan(result->compile_ms) ?",
        "engine/reuse",
    ),
    "finals-kept-for-other-goal": Fault(
        "engine/history/reuse.c",
        "session->run->goal, resumed->goal",
        "resumed->goal, resumed->goal",
        "engine/reuse",
    ),
    "cached-build-hides-new-header": Fault(
        "runner/backends/cache.c",
        " || !are_unchanged(folders)",
        "",
        "test_build_cache.py::test_a_header_that_was_only_asked_for_is_compiled_once_it_is_there",
    ),
    "recorded-results-trusted-later": Fault(
        STORE + "results.c",
        "result->reused ? NULL : make_key",
        "make_key",
        "test_events.py::test_adopted_results_are_not_trusted_by_later_runs",
    ),
    # The finals
    "winner-failing-last-check-stands": Fault(
        FINALS + "finals.c",
        "if (!(*must_repeat = winner->has_failed))",
        "if (!winner->has_failed)",
        "engine/finals",
    ),
    "race-spans-two-devices": Fault(
        FINALS + "finals.c",
        "n_device_changes != n_device_changes",
        "n_device_changes < n_device_changes",
        "engine/finals",
    ),
    "other-cache-in-own-time": Fault(
        FINALS + "retest.c",
        "request.swaps_cache ? retest->other_samples_ms : retest->samples_ms,",
        "retest->samples_ms,",
        "engine/finals",
    ),
    "earlier-winner-left-out": Fault(
        FINALS + "admission.c",
        "give_credit(&all[row], INFINITY, limit);",
        "give_credit(&all[row], 1, limit);",
        "engine/drift",
    ),
    "rounds-in-order-of-rank": Fault(
        "stats/race.c",
        "if (!race->is_decided)\n    shuffle(race);",
        "",
        "stats/race",
    ),
    "failed-leader-keeps-rivals-out": Fault(
        "stats/race.c",
        "->has_ousted |= race",
        "->has_ousted = race",
        "stats/race",
    ),
    # The store
    "oldest-result-found": Fault(
        STORE + "results.c",
        "ORDER BY id DESC LIMIT 1",
        "ORDER BY id LIMIT 1",
        "results/store",
    ),
    "busy-devices-timeouts-reused": Fault(
        STORE + "results.c",
        "KD_STATUS_CORRECT, KD_STATUS_TIMEOUT);",
        "KD_STATUS_CORRECT, KD_STATUS_CORRECT);",
        "results/store",
    ),
    "journal-not-flushed": Fault(
        STORE + "file.c",
        "synchronous = FULL",
        "synchronous = OFF",
        "results/store-sharing",
    ),
    "log-left-out-of-shared-file": Fault(
        STORE + "file.c",
        "sqlite3_wal_checkpoint(database->handle, NULL);",
        "",
        "results/store-sharing",
    ),
    "names-outlive-rollback": Fault(
        STORE + "store.c",
        "g_hash_table_remove_all(store->figure_ids);\n"
        "  g_ptr_array_set_size(store->figure_names, 0);",
        "",
        "results/store",
    ),
    "writer-locks-late": Fault(
        STORE + "database.c",
        '"BEGIN IMMEDIATE"',
        '"BEGIN"',
        "results/store-sharing",
    ),
}
