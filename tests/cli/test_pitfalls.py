"""Faults that are known from other tuners, each with the tests that rule it out here."""

import re

import pytest
from programs import ROOT

EVERY_FAULT = "cli/test_faults.py every_fault_is_a_row_with_its_reason"
# A test is its file under tests/, and its name without "test_".
PITFALLS = {
    "a sound kernel among faulty ones does not win": [EVERY_FAULT],
    "a wild write ends the run": [EVERY_FAULT],
    "an endless kernel stalls the run": [EVERY_FAULT],
    "a compile error points into generated source": [EVERY_FAULT],
    "one wrong element goes unseen or unexplained": [EVERY_FAULT],
    "a NaN passes the check": [EVERY_FAULT],
    "stale output covers for a kernel that skips elements": [
        EVERY_FAULT,
        "cli/test_faults.py a_faulty_kernel_neither_gains_from_nor_harms_its_neighbours",
    ],
    "a spoilt input fails the configuration after the guilty one": [
        EVERY_FAULT,
        "cli/test_faults.py a_faulty_kernel_neither_gains_from_nor_harms_its_neighbours",
    ],
    "an exit with status 0, or a refused launch, counts as success": [EVERY_FAULT],
    "a write just past an array goes unseen": [EVERY_FAULT],
    "a kernel's printing derails the tuner": [EVERY_FAULT],
    "times from before an edit compete with those after it": [
        "cli/test_reuse.py an_edit_is_measured_again",
        "cli/test_reuse.py times_from_before_a_header_changed_are_not_ranked",
    ],
    "adding a value throws earlier results away": [
        "cli/test_reuse.py only_a_new_value_is_measured"
    ],
    "a killed tuner starts over, or leaves files and processes": [
        "cli/test_reuse.py a_run_that_is_ended_leaves_nothing_behind_and_resumes",
        "cli/test_kills.py a_signal_at_a_random_moment_loses_and_doubles_nothing",
    ],
    "a kernel that updates its input is checked or timed on its own output": [
        "cli/test_faults.py an_in_place_kernel_always_starts_from_fresh_inputs"
    ],
    "a stuck compiler stalls the run or outlives it": [
        "cli/test_runner.py a_compiler_that_hangs_ends_with_its_children"
    ],
    "one mistake is reported for every configuration": [
        "cli/test_faults.py a_common_cause_stops_the_run_early_with_one_message"
    ],
    "a time that cannot be true wins": [
        "cli/test_faults.py an_impossible_returned_time_never_wins"
    ],
    "whichever runs first pays for warming up": [
        "cli/test_faults.py a_slow_start_does_not_penalise_the_first_configuration"
    ],
    "noise picks among equal configurations": [
        "cli/test_finals.py a_parameter_with_no_effect_is_a_tie"
    ],
    "a very slow configuration gets all its repeats": [
        "cli/test_faults.py a_hopeless_configuration_is_not_repeated"
    ],
    "a strategy fails or repeats itself on a tiny budget or space": [
        "cli/test_budgets.py a_budget_counts_distinct_configurations",
        "unit/search/test-search.c tiny_spaces_and_budgets_end_cleanly",
    ],
    "excluded configurations use up the budget": [
        "cli/test_budgets.py a_budget_is_spent_on_valid_configurations_only",
        "unit/search/test-search.c excluded_configurations_cost_no_budget",
    ],
    "ten billion combinations are walked to find ten valid ones": [
        "unit/space/test-space.c equal_parameters_are_listed_however_written"
    ],
    "an empty space comes with no reason": [
        "cli/test_commands.py the_condition_that_excludes_everything_is_named"
    ],
    "a typing mistake in a condition is hard to find": [
        "cli/test_commands.py a_misspelt_name_gets_a_suggestion"
    ],
    "a parameter that reaches no code is tuned in silence": [
        "cli/test_commands.py only_an_unused_parameter_gets_a_warning"
    ],
    "a reference of a wider type is compared byte by byte": [
        "cli/test_checking.py a_float_output_is_compared_with_a_double_reference_by_value"
    ],
    "host code is warned about block sizes": [
        "cli/test_commands.py only_an_unused_parameter_gets_a_warning"
    ],
    "sensors are not read while host code runs": [
        "cli/test_power.py long_window_gives_power_energy_and_a_trace"
    ],
    "an interrupted run leaves the GPU's clocks changed": [
        "cli/test_power.py settings_are_restored_when_the_tuner_is_ended"
    ],
}


@pytest.mark.parametrize("pitfall", PITFALLS)
def test_a_pitfall_has_tests_that_exist(pitfall):
    assert PITFALLS[pitfall]
    for file, name in map(str.split, PITFALLS[pitfall]):
        defined = rf"^def test_{name}\(|g_test_add_func\([^;]*\btest_{name}\)"
        assert re.search(defined, (ROOT / "tests" / file).read_text(), re.MULTILINE), name
