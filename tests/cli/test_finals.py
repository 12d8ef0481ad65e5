"""A run ends by measuring its leaders again."""

import json

import pytest
from programs import kdyno, t4_results, tune
from projects import write_project, write_sized_project

COUNTS_LAUNCHES = "float kernel(float *out) {{ *out = 1; static int launches; launches++; {} }}\n"


def test_the_winner_has_an_interval_and_a_speed_up(tmp_path):
    best = tune(write_project(tmp_path))["best"]
    assert (best["time_low_ms"], best["time_ms"], best["time_high_ms"]) == (1, 1, 1)
    assert (best["speedup"], best["ties"]) == (3, [])


@pytest.mark.parametrize(
    ("values", "speedup", "basis", "line"),
    [
        ([1.005, 1], 1, "tie", "The default is just as fast."),
        ([500, 1], 500, "apart", "500.0× as fast as the default, timed apart."),
    ],
)
def test_a_speed_up_says_what_it_rests_on(tmp_path, values, speedup, basis, line):
    project = write_project(tmp_path, parameters={"x": values})
    assert line in kdyno("tune", project).stdout.splitlines()
    best = json.loads(kdyno("export", tmp_path / "project.kdyno", "--format", "json").stdout)
    assert (best["speedup"], best["speedup_basis"]) == (speedup, basis)


def test_a_parameter_with_no_effect_is_a_tie(tmp_path):
    project = write_project(tmp_path, parameters={"x": [2, 1], "idle": [0, 1]})
    best = tune(project)["best"]
    tied = [best["configuration"], *best["ties"]]
    assert sorted((c["x"], c["idle"]) for c in tied) == [(1, 0), (1, 1)]
    assert "Ties with" in kdyno("tune", project).stdout


def test_a_lucky_first_measurement_does_not_win_or_get_exported(tmp_path):
    source = COUNTS_LAUNCHES.format("return x == 1 ? (launches < 11 ? 0.9 : 1.2) : x == 2 ? 1 : 3;")
    project = write_project(tmp_path, source, {"x": [3, 1, 2]})
    assert tune(project)["best"]["configuration"] == {"x": 2}
    assert min(t4_results(project)[1]["times"]["runtimes"]) < 1
    assert kdyno("export", tmp_path / "project.kdyno", "--format", "flags").stdout == "-Dx=2 -O3\n"


def test_a_kernel_that_is_right_only_at_first_does_not_win(tmp_path):
    source = COUNTS_LAUNCHES.format("*out += x == 1 && launches > 11; return x;")
    summary = tune(write_project(tmp_path, source))
    assert (summary["failed"], summary["best"]["configuration"]) == (1, {"x": 2})


def test_a_fixed_number_of_iterations_is_kept(tmp_path):
    project = write_project(tmp_path, Iterations=11)
    tune(project)
    assert [len(result["times"]["runtimes"]) for result in t4_results(project)] == [11, 11, 11]


FADES = COUNTS_LAUNCHES.format("return x == 1 ? (launches < 11 ? 1 : 3.5) : x;")
BOUNDED = {"Objective": {"Name": "time", "Bound": "time < 2.5"}}


@pytest.mark.parametrize("top", [None, BOUNDED])
def test_a_leader_that_fades_lets_in_those_it_kept_out(tmp_path, top):
    assert tune(write_project(tmp_path, FADES, top=top))["best"]["configuration"] == {"x": 2}


def test_finals_that_are_much_slower_than_the_search_get_a_notice(tmp_path):
    source = COUNTS_LAUNCHES.format("return x == 3 ? 9 : launches < 11 ? x : 2 * x;")
    printed = kdyno("tune", write_project(tmp_path, source)).stderr
    assert "took 2.00 ms in the finals, but the search’s best took 1.00 ms" in printed


def test_that_notice_names_one_of_several_sizes(tmp_path):
    time = "n == 20 && x < 3 && launches >= 11 ? 2 * x : x"
    project = write_sized_project(
        tmp_path, time, [10, 20], before="static int launches; launches++;"
    )
    printed = kdyno("tune", project).stderr
    assert printed.count("in the finals") == printed.count("At size 20: The winner took") == 1


def test_each_leader_that_fails_in_the_race_lets_in_the_next(tmp_path):
    source = COUNTS_LAUNCHES.format("return x < 3 && launches > 16 ? -1 : x;")
    summary = tune(write_project(tmp_path, source, {"x": [8, 1, 2, 4]}))
    assert (summary["failed"], summary["best"]["configuration"]) == (2, {"x": 4})


def test_nothing_wins_if_all_break_the_bound_in_the_finals(tmp_path):
    project = write_project(tmp_path, FADES, {"x": [3, 1]}, top=BOUNDED)
    assert "“time < 2.5”" in kdyno("tune", project, status=1).stderr


def test_one_visit_beyond_the_bound_is_forgiven(tmp_path):
    source = COUNTS_LAUNCHES.format("return x == 1 && launches > 16 && launches < 22 ? 9 : x;")
    best = tune(write_project(tmp_path, source, top=BOUNDED))["best"]
    assert best["configuration"] == {"x": 1}


def test_a_long_checked_launch_is_the_sample_of_its_visit(tmp_path):
    # Only a checked launch finds poison in `out`. The others report a longer time.
    source = (
        "#include <unistd.h>\n"
        "float kernel(float *out) { int is_checked = *out != 1 && *out != 0; *out = 1;\n"
        "  usleep(11000); return x + (is_checked ? 11 : 11.25); }\n"
    )
    best = tune(write_project(tmp_path, source, {"x": [0, 1]}), "--budget", "4s")["best"]
    assert (best["time_low_ms"], best["time_high_ms"]) == (11, 11)


# The machine's state is a file: x = 6 makes it three times slower, until x = 11 runs.
SLOW_STRETCH = """#include <fcntl.h>
#include <time.h>
#include <unistd.h>
static double now_ms(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}
float kernel(float *out) {
  if (x == 6 || x == 11) close(creat(x == 6 ? "began" : "ended", 0600));
  int is_slow = access("began", F_OK) == 0 && access("ended", F_OK) != 0;
  double time_ms = (x == 9 ? 0.10 : 0.12 + 0.01 * x) * (is_slow ? 3 : 1);
  for (double end_ms = now_ms() + time_ms; now_ms() < end_ms;) *out = 1;
  return *out = 1, time_ms;
}
"""


def test_a_slow_stretch_does_not_keep_the_best_out(tmp_path):
    project = write_project(tmp_path, SLOW_STRETCH, {"x": "range(14)"})
    assert tune(project, "--strategy", "exhaustive")["best"]["configuration"] == {"x": 9}
    assert min(t4_results(project)[9]["times"]["runtimes"]) == pytest.approx(0.3)
