"""A project with several problem sizes gets a winner for each, and a compromise."""

import json
import shutil
import signal
import subprocess

import pytest
from programs import KDYNO, ROOT, RUNNER, kdyno, tune, wait_until
from projects import TRADE_OFF, array, reference, scalar, write_project, write_sized_project


def export(project, *arguments, **options):
    return kdyno("export", project.with_suffix(".kdyno"), "--format", *arguments, **options)


def winners(summary):
    return [(size["size"], size["best"]["configuration"]["x"]) for size in summary["sizes"]]


def test_each_size_has_a_winner_and_all_have_a_compromise(tmp_path):
    project = write_sized_project(tmp_path, TRADE_OFF, [10, 1000])
    summary = tune(project)
    assert winners(summary) == [(10, 1), (1000, 3)]
    assert (summary["measured"], summary["reused"], summary["failed"]) == (6, 0, 0)
    best = summary["best"]
    assert best["configuration"] == {"x": 2}
    assert (best["slowdown"], best["worst_slowdown"]) == pytest.approx((1.5, 1.8))
    assert [size["time_ms"] for size in best["sizes"]] == [1.25, 180]

    again = tune(project)
    assert (again["measured"], again["reused"], again["best"]) == (0, 6, best)
    text = kdyno("tune", project)
    assert "Size 1000\nBest: x=3" in text.stdout and "Best for all sizes: x=2" in text.stdout
    assert "1.50× in the geometric mean, 1.80× at worst" in text.stdout
    assert "Comparing" not in text.stderr and "kdyno:" not in text.stderr

    assert export(project, "flags").stdout == "-Dx=2 -O3\n"
    assert json.loads(export(project, "json").stdout) == best
    assert "sizes 10, 1000\n" in export(project, "header").stdout
    assert export(project, "flags", "--size", "10").stdout == "-Dx=1 -O3\n"
    assert "500" in export(project, "csv", "--size", "10**3").stdout
    assert "--size: 10, 1000" in export(project, "t4", status=2).stderr
    assert "only at 10, 1000" in export(project, "csv", "--size", "7", status=2).stderr
    assert "needs --size" in export(project, "json", "--objective", "time", status=2).stderr


def test_disturbed_visits_do_not_cost_a_candidate_the_compromise(tmp_path):
    """Five in eight launches of x = 2 meet other work."""
    busy = "static int launches; int is_busy = x == 2 && launches++ % 8 > 2;"
    time = f"({TRADE_OFF}) + (is_busy && n == 10 ? 60 : 0)"
    summary = tune(write_sized_project(tmp_path, time, [10, 1000], before=busy))
    assert summary["best"]["configuration"] == {"x": 2}
    assert summary["best"]["slowdown"] == pytest.approx(1.5)


def test_the_compromise_is_right_at_every_size(tmp_path):
    keys = {"wrong_if": "x == 2 && n == 1000", "ReferenceArguments": None}
    project = write_sized_project(tmp_path, TRADE_OFF, [10, 1000], **keys)
    assert tune(project)["best"]["configuration"] == {"x": 3}


def test_there_may_be_no_compromise(tmp_path):
    project = write_sized_project(tmp_path, "x", [1, 2], {"x": [1, 2]}, wrong_if="x != n")
    summary = tune(project)
    assert (winners(summary), summary["best"]) == ([(1, 1), (2, 2)], None)
    assert "none of the leaders" in export(project, "header", status=1).stderr


def test_a_size_without_a_winner_fails_the_run(tmp_path):
    project = write_sized_project(tmp_path, "x", [1, 2], wrong_if="n == 1")
    done = kdyno("tune", project, status=1)
    assert "At size 1: No configuration worked" in done.stderr and "Best: x=1" in done.stdout


def test_leaders_are_measured_at_the_sizes_whose_search_missed_them(tmp_path):
    arguments = ["--budget", "2", "--strategy", "exhaustive"]
    # The second size resumes this run, and so meets x = 1.
    tune(write_sized_project(tmp_path, "n * x", [1, 2], {"x": [1]}), "--size", "2", *arguments)
    project = write_sized_project(tmp_path, "n * x", [1, 2], {"x": [9, 8, 1]})
    summary = tune(project, *arguments)
    assert winners(summary) == [(1, 1), (2, 1)]
    assert (summary["sizes"][0]["measured"], summary["best"]["worst_slowdown"]) == (3, 1)
    again = tune(project, *arguments)
    assert (again["measured"], again["best"]) == (0, summary["best"])


def test_a_metric_to_maximise_has_slow_downs_too(tmp_path):
    top = {"Metrics": [{"Name": "rate", "Expression": "ProblemSize / time"}], "Objective": "rate"}
    best = tune(write_sized_project(tmp_path, TRADE_OFF, [10, 1000], top=top))["best"]
    assert (best["configuration"], best["worst_slowdown"]) == ({"x": 2}, pytest.approx(1.8))


def test_a_stopped_tuning_goes_on_where_it_was(tmp_path):
    gate, reached = tmp_path / "gate", tmp_path / "reached"
    wait = f'if (n > 10) {{ creat("{reached}", 0600); while (access("{gate}", 0)) usleep(999); }}'
    project = write_sized_project(tmp_path, TRADE_OFF, [10, 1000], before=wait, Timeout=300)
    tuner = subprocess.Popen([KDYNO, "tune", project, "--json"], stdout=subprocess.PIPE)
    wait_until(reached.exists)
    tuner.send_signal(signal.SIGINT)
    stopped = json.loads(tuner.communicate()[0])
    assert (tuner.returncode, stopped["best"]) == (130, None)
    assert "no compromise yet" in export(project, "flags", status=1).stderr
    gate.touch()
    summary = tune(project)
    assert [size["measured"] for size in summary["sizes"]] == [0, 3]
    assert summary["best"]["configuration"] == {"x": 2}


def count_cached(project, size):
    results = json.loads(export(project, "t4", "--size", size).stdout)["results"]
    return sum(m["name"] == "cached_build" for r in results for m in r["measurements"])


def test_sizes_share_builds_unless_the_source_reads_the_grid(tmp_path):
    project = write_sized_project(tmp_path / "shares", "n + x", [10, 20])
    tune(project)
    assert (count_cached(project, 10), count_cached(project, 20)) == (0, 3)
    project = write_sized_project(tmp_path / "reads", "grid_size_x + x", [10, 20])
    assert [size["best"]["time_ms"] for size in tune(project)["sizes"]] == [11, 21]


def test_one_runner_serves_all_sizes_and_builds_each_configuration_once(tmp_path, monkeypatch):
    monkeypatch.setenv("KDYNO_CACHE_MB", "0")
    # Each size has other right outputs, which only its own baseline gives.
    inputs = array("in", "ProblemSize", "ReadOnly", FillType="Generator", DataSource="ProblemSize")
    source = (
        "float kernel(float *out, float *in, int n) {\n"
        f"  for (int i = 0; i < n; i++) out[i] = in[i] + i;\n  return {TRADE_OFF};\n}}\n"
    )
    arguments = [array("out", "ProblemSize"), inputs, scalar("n", "ProblemSize")]
    project = write_project(tmp_path, source, ProblemSizes=[10, 1000], Arguments=arguments)
    log = tmp_path / "requests"
    summary = tune(project, "--runner", f"sh -c 'tee -a {log} | {RUNNER}'")
    assert (summary["failed"], summary["best"]["configuration"]) == (0, {"x": 2})
    kinds = [json.loads(line)["kind"] for line in log.read_text().splitlines()]
    assert [kinds.count(kind) for kind in ("list_devices", "file", "open")] == [1, 1, 4]
    assert (count_cached(project, 10), count_cached(project, 1000)) == (0, 3)


def test_a_size_may_have_files_of_its_own(tmp_path):
    project = write_sized_project(
        tmp_path,
        "TIME + x",
        [10, 20],
        {"x": [1]},
        before='\n#include "time_of_size.h"\n',
        CompilerOptions=["-Ifor{ProblemSize}"],
    )
    for size in (10, 20):
        (tmp_path / f"for{size}").mkdir()
        (tmp_path / f"for{size}" / "time_of_size.h").write_text(f"#define TIME {size}\n")
    assert [size["best"]["time_ms"] for size in tune(project)["sizes"]] == [11, 21]


def test_other_commands_take_one_size(tmp_path):
    project = write_sized_project(tmp_path, "n", "[2, 3], [4, 5]", length="sum(ProblemSize)")
    assert json.loads(kdyno("space", project, "--json").stdout)["sizes"] == [[2, 3], [4, 5]]
    assert json.loads(kdyno("run", project, "--json").stdout)["time_ms"] == 5
    assert json.loads(kdyno("run", project, "--size", "7x8", "--json").stdout)["time_ms"] == 15
    source = kdyno("inspect", project, "--size", "4x5", "--emit", "source").stdout
    assert "#define grid_size_y 5" in source
    assert "another number of axes" in kdyno("run", project, "--size", "7", status=2).stderr
    summary = tune(project, "--size", "4x5")
    assert "sizes" not in summary and summary["best"]["time_ms"] == 9


def test_results_from_before_the_list_are_reused(tmp_path):
    tune(write_sized_project(tmp_path, "x", None, ProblemSize="2**3"))
    summary = tune(write_sized_project(tmp_path, "x", [16], ProblemSize="2**3"))
    assert [(size["size"], size["reused"]) for size in summary["sizes"]] == [(8, 3), (16, 0)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"ProblemSizes": [4, 0]}, "0 is no size"),
        ({"ProblemSizes": [4, [4, 4]]}, "number of axes"),
        ({"ProblemSizes": "range(1, 40)"}, "more than 32 sizes"),
        ({"ProblemSizes": [4], "ProblemSize": "x"}, "must be a constant"),
        ({"ProblemSizes": [4], "GlobalSize": {"X": 4}}, "give a ProblemSize too"),
    ],
)
def test_bad_sizes_are_refused(tmp_path, keys, message):
    said = kdyno("tune", write_project(tmp_path, **keys), status=2).stderr
    assert message in said and "KernelSpecification.ProblemSize" in said


def test_fills_and_references_follow_the_size(tmp_path):
    source = """float kernel(float *out, float *in, int w, int h) {
      for (int i = 0; i < w * h; i++) out[i] = in[x == 1 ? i : i % h * w + i / h];
      return x;
    }"""
    count = "ProblemSize[0] * ProblemSize[1]"
    columns = {"FillType": "Generator", "DataSource": "i % ProblemSize[0]"}
    project = write_project(
        tmp_path,
        source,
        {"x": [1, 2]},
        ProblemSizes=[[4, 2], [2, 4]],
        Arguments=[
            array("out", count),
            array("in", count, "ReadOnly", **columns),
            scalar("w", "ProblemSize[0]"),
            scalar("h", "ProblemSize[1]"),
        ],
        ReferenceArguments=[reference("out", "i // ProblemSize[1]")],
    )
    summary = tune(project)
    assert winners(summary) == [([4, 2], 2), ([2, 4], 2)]
    assert (summary["reused"], summary["failed"]) == (0, 2)
    for command in ("check", "inspect", "run", "space", "tune"):
        assert "a results file" in kdyno(command, project.with_suffix(".kdyno"), status=2).stderr


def test_a_mistake_at_a_later_size_shows_before_anything_runs(tmp_path):
    project = write_sized_project(tmp_path, "x", [1, 5], length="3 - ProblemSize")
    assert "At size 5: " in kdyno("tune", project, status=2).stderr
    assert not project.with_suffix(".kdyno").exists()


def test_a_file_of_the_first_format_takes_a_series(tmp_path):
    project = write_sized_project(tmp_path, TRADE_OFF, [10, 1000])
    shutil.copy(ROOT / "tests/unit/results/fixtures/format-1.kdyno", tmp_path / "project.kdyno")
    tune(project)
    assert export(project, "flags").stdout == "-Dx=2 -O3\n"
