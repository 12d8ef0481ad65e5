import pytest
from programs import RUNNER, t4_results, tune
from projects import write_project

STRATEGIES = ["auto", "exhaustive", "random", "genetic", "annealing", "particle-swarm"]
STRATEGIES += ["differential-evolution", "local-search"]


def tried(project):
    return [result["configuration"]["x"] for result in t4_results(project)]


@pytest.mark.parametrize(
    ("strategy", "size", "budget", "expected"),
    [("auto", 4, 1, 1), ("genetic", 4, 100, 4), *((name, 10, "30%", 3) for name in STRATEGIES)],
)
def test_a_budget_counts_distinct_configurations(tmp_path, strategy, size, budget, expected):
    project = write_project(tmp_path, parameters={"x": f"range(1, {size + 1})"})
    assert tune(project, "--strategy", strategy, "--budget", budget)["measured"] == expected
    assert len(set(tried(project))) == expected


def test_a_budget_is_spent_on_valid_configurations_only(tmp_path):
    project = write_project(tmp_path, parameters={"x": "range(1, 101)"}, conditions=["x % 10 == 0"])
    assert tune(project, "--strategy", "random", "--budget", 5)["measured"] == 5
    assert all(x % 10 == 0 for x in tried(project))


def test_a_seed_repeats_a_search(tmp_path):
    project = write_project(tmp_path, parameters={"x": "range(1, 1000)"})
    orders = []
    for seed in (7, 7, 8):
        tune(project, "--strategy", "random", "--budget", 4, "--seed", seed, "--fresh")
        orders.append(tried(project))
    assert orders[0] == orders[1] != orders[2]


def test_a_time_budget_ends_a_search_that_would_take_hours(tmp_path):
    project = write_project(tmp_path, parameters={"x": "range(1, 60000)"})
    assert 0 < tune(project, "--budget", "1s")["measured"] < 59999


def test_the_project_can_hold_the_budget(tmp_path):
    budget = {"Budget": [{"Type": "ConfigurationCount", "BudgetValue": 2}]}
    assert tune(write_project(tmp_path, top=budget))["measured"] == 2


def test_two_runners_share_a_search_and_the_baseline(tmp_path):
    source = "float kernel(float *out) { out[0] = x % 2; return x; }\n"
    project = write_project(tmp_path, source, {"x": "range(12, 0, -1)"})
    summary = tune(project, "--runner", RUNNER, "--runner", RUNNER, "--jobs", 1)
    assert (summary["measured"], summary["failed"]) == (12, 6)
    assert summary["best"]["configuration"] == {"x": 2}
