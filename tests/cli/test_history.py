"""A project is tuned, its circumstances change, and it is tuned again."""

import json
import os
import resource
import signal
import subprocess

import pytest
from hostage import finish, start
from ordeal import query
from programs import ONE_COMPILER, PATIENCE_S, RUNNER, kdyno, tune, wait_until
from projects import array, reference, write_project, write_sized_project

FILES = "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
WITH_REFERENCE = {"ReferenceArguments": [reference("out", "1")]}
CHECKS = pytest.mark.parametrize(
    "checks",
    [{}, WITH_REFERENCE, {"Check": {"Enabled": False}}],
    ids=["baseline", "reference", "unchecked"],
)


def kernel(body="", time="x", value="1"):
    return f"{FILES}float kernel(float *out) {{ {body} out[0] = {value}; return {time}; }}\n"


def exists(path):
    return f'!access("{path}", F_OK)'


def counts(summary):
    return summary["measured"], summary["reused"]


def winner(summary):
    return summary["best"]["configuration"]["x"]


def exported_winner(project, *options):
    done = kdyno("export", project.with_suffix(".kdyno"), "--format", "json", *options)
    return json.loads(done.stdout)["configuration"]["x"]


def causes(project):
    names = "none source limit output hang stall crash memory disk missing build driver hardware"
    names = (names + " killed runner").split()
    stored = query(project.with_suffix(".kdyno"), "SELECT cause FROM results WHERE status")
    return [names[number] for (number,) in stored]


def test_a_stack_limit_is_not_held_against_a_configuration(tmp_path):
    def limit(mebibytes):
        hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
        return lambda: resource.setrlimit(resource.RLIMIT_STACK, (mebibytes << 20, hard))

    body = "volatile char room[x == 1 ? 16 << 20 : 1]; for (int i = sizeof room; i--;) room[i] = 0;"
    project = write_project(tmp_path, kernel(body))
    for _ in range(2):
        assert winner(tune(project, preexec_fn=limit(8))) == 2
    assert causes(project) == ["crash", "crash"]
    summary = tune(project, preexec_fn=limit(64))
    assert (counts(summary), winner(summary)) == ((1, 2), 1)


def test_one_stall_is_tried_again(tmp_path):
    stall = tmp_path / "stall"
    stall.touch()
    project = write_project(tmp_path, kernel(f'if (x == 1 && !unlink("{stall}")) pause();'))
    assert winner(tune(project, "--timeout", 1)) == 2
    assert causes(project) == ["stall"]
    assert winner(tune(project, "--timeout", 1)) == 1


def test_a_missing_library_is_looked_for_again(tmp_path, monkeypatch):
    monkeypatch.setenv("LIBRARY_PATH", str(tmp_path))
    options = ["{'-lhelp' if x == 1 else ''}"]
    project = write_project(tmp_path / "project", CompilerOptions=options)
    assert winner(tune(project)) == 2
    assert causes(project) == ["missing"]
    subprocess.run(["ar", "rcs", tmp_path / "libhelp.a"], check=True)
    assert winner(tune(project)) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("cc1: out of memory allocating 65536 bytes", "memory"),
        ("kernel.c:1:10: fatal error: far.h: No such file or directory", "missing"),
        ("cc: fatal error: Killed signal terminated program cc1", "killed"),
        ("kernel.c:3:1: internal compiler error: Segmentation fault", "build"),
        ("The licence server did not answer", "build"),
    ],
)
def test_a_compiler_that_fails_for_the_moment_is_asked_again(tmp_path, words, cause):
    trouble, compiler = tmp_path / "trouble", tmp_path / "compiler"
    compiler.write_text(
        f'#!/bin/sh\ncase "$*" in *-DOWN=1*) if [ -e {trouble} ]; then echo "{words}" >&2; exit 1;'
        ' fi;; esac\nexec cc "$@"\n'
    )
    compiler.chmod(0o755)
    trouble.touch()
    project = write_project(tmp_path, Compiler=str(compiler), CompilerOptions=["-DOWN={x}"])
    assert winner(tune(project)) == 2
    assert causes(project) == [cause]
    trouble.unlink()
    assert winner(tune(project)) == 1


def test_a_configurations_own_failure_is_reused_and_marked_as_old(tmp_path):
    # The compiler quotes the line, and the words in it are no cause.
    body = '\n#if x == 1\n  undeclared = "No space left on device";\n#endif\n'
    project = write_project(tmp_path, kernel(body, value="1 + (x == 2)"))
    first = kdyno("tune", project)
    assert sorted(causes(project)) == ["output", "source"]
    assert "old, from" not in first.stdout + first.stderr
    second = kdyno("tune", project)
    assert "x=1: Compile error (old, from an earlier run)" in second.stderr
    assert "x=2: Wrong result (old, from an earlier run)" in second.stderr
    assert "2 failures are old" in second.stdout
    summary = tune(project)
    assert (counts(summary), summary["old_failures"]) == ((0, 3), 2)
    assert tune(project, "--fresh")["old_failures"] == 0


def test_a_reference_kernel_that_the_default_mends_gives_new_verdicts(tmp_path):
    (tmp_path / "plain.c").write_text(
        "float plain(float *out) { out[0] = 1 + (x == 3); return 1; }"
    )
    plain = {"KernelFile": "plain.c", "KernelName": "plain"}

    def write(default):
        x = {"Values": "[3, 1, 2]", "Default": default}
        return write_project(tmp_path, parameters={"x": x}, ReferenceKernel=plain)

    assert tune(write(3), status=1)["failed"] == 3
    summary = tune(write(2))
    assert (summary["failed"], winner(summary)) == (0, 1)


def test_so_does_one_whose_launch_the_default_mends(tmp_path):
    fill = "__kernel void k(__global float *out) { %s out[get_global_id(0)%s] = 1; }"
    (tmp_path / "plain.cl").write_text(fill % ("", ""))
    keys = {"Language": "OpenCL", "KernelName": "k", "KernelFile": "k.cl", "Timing": None}
    keys |= {"GlobalSize": {"X": "4 // x"}, "LocalSize": {"X": "1"}, "Arguments": [array("out", 4)]}
    keys["ReferenceKernel"] = {"KernelFile": "plain.cl", "KernelName": "k"}

    def write(default):
        source = fill % ("for (int i = 0; i < x; i++)", " * x + i")
        return write_project(
            tmp_path, source, {"x": {"Values": "1, 2", "Default": default}}, **keys
        )

    assert tune(write(2), *ONE_COMPILER, status=1)["failed"] == 2
    assert tune(write(1), *ONE_COMPILER)["failed"] == 0


@pytest.mark.parametrize("checks", [{}, WITH_REFERENCE], ids=["baseline", "reference"])
def test_a_stored_winner_that_has_gone_wrong_is_not_crowned_again(tmp_path, checks):
    broken = tmp_path / "broken"
    project = write_project(tmp_path, kernel(value=f"1 + (x == 1 && {exists(broken)})"), **checks)
    assert winner(tune(project)) == 1
    broken.touch()
    summary = tune(project)
    assert (winner(summary), summary["failed"], exported_winner(project)) == (2, 1, 2)


def test_nor_is_one_that_now_goes_wrong_once_in_fifty_launches(tmp_path):
    broken = tmp_path / "broken"
    value = f"1 + (x == 1 && ++launches % 50 == 0 && {exists(broken)})"
    project = write_project(tmp_path, kernel("static int launches;", value=value))
    assert winner(tune(project)) == 1
    broken.touch()
    assert (winner(tune(project)), exported_winner(project)) == (2, 2)


def test_a_stored_compromise_that_has_gone_wrong_is_not_offered_again(tmp_path):
    broken = tmp_path / "broken"
    time = "x == 2 ? 1.2 : (x == 1) == (n == 10) ? 1 : 4"
    project = write_sized_project(tmp_path, time, [10, 20], wrong_if=f"x == 2 && {exists(broken)}")
    assert winner(tune(project)) == 2
    broken.touch()
    assert winner(tune(project)) != 2


class Machine:
    """A project whose times are `load` times x."""

    def __init__(self, folder, **keys):
        self.folder, self.keys = folder, keys

    def tune(self, values, load, *options):
        path = self.folder / "load"
        # A file's contents would be an input of the results, which a load is not.
        path.unlink(missing_ok=True)
        path.symlink_to(str(load))
        body = f'char text[9] = ""; float load; readlink("{path}", text, 8);'
        body += 'sscanf(text, "%f", &load);'
        project = write_project(self.folder, kernel(body, "load * x"), {"x": values}, **self.keys)
        done = kdyno("tune", project, "--json", *options)
        self.told = done.stderr
        return json.loads(done.stdout)


@CHECKS
def test_times_from_a_busy_machine_do_not_compete_with_fresh_ones(tmp_path, checks):
    machine = Machine(tmp_path, **checks)
    machine.tune([6, 2], 5)
    summary = machine.tune([6, 2, 3, 4], 1)
    assert (counts(summary), winner(summary)) == ((4, 0), 2)
    assert "x=6 takes 6" in machine.told and "took 30" in machine.told


def test_times_from_an_idle_machine_outlast_a_busy_spell(tmp_path):
    machine = Machine(tmp_path)
    machine.tune([6, 3], 1)
    assert winner(machine.tune([6, 3, 2], 5, "--fresh")) == 2
    summary = machine.tune([6, 3, 2], 1)
    assert (counts(summary), summary["best"]["time_ms"]) == ((1, 2), 2)


def test_ordinary_noise_voids_nothing(tmp_path):
    machine = Machine(tmp_path)
    machine.tune([6, 2], 1)
    assert [counts(machine.tune([6, 2], load)) for load in (1.2, 0.85)] == [(0, 2), (0, 2)]


def test_one_slow_reading_of_the_baseline_voids_nothing(tmp_path):
    hiccup = tmp_path / "hiccup"
    # It lasts as long as the first build that meets it stays loaded.
    body = f'static int is_slow; is_slow |= !unlink("{hiccup}");'
    project = write_project(tmp_path, kernel(body, "is_slow ? 9 * x : x"))
    tune(project)
    hiccup.touch()
    assert counts(tune(project)) == (0, 3)
    assert not hiccup.exists()


def test_a_new_baseline_does_not_hide_a_change_of_pace(tmp_path):
    machine = Machine(tmp_path)
    machine.tune([6, 2], 5)
    assert winner(machine.tune([4, 2, 3], 1)) == 2


class Needle:
    """Only x = 17 is fast. A launch of x = 1 waits while the gate is shut."""

    def __init__(self, folder):
        self.folder, self.shut, self.reached = folder, folder / "shut", folder / "reached"
        self.broken = folder / "broken"
        self.project = self.write()

    def write(self, values="range(20)", conditions=(), **keys):
        wait = f'if (x == 1 && {exists(self.shut)}) {{ fopen("{self.reached}", "w"); pause(); }}'
        source = kernel(wait, "x == 17 ? 1 : 10 + x", f"1 + (x == 17 && {exists(self.broken)})")
        return write_project(self.folder, source, {"x": values}, conditions, **keys)

    def stop(self, *options, number=signal.SIGINT):
        self.shut.touch()
        options = ["--strategy", "exhaustive", "--jobs", 1, "--timeout", PATIENCE_S, *options]
        tuner = start("tune", self.project, *options)
        wait_until(self.reached.exists)
        os.kill(tuner.pid, number)
        told = finish(tuner, 130 if number == signal.SIGINT else -number)[1]
        self.shut.unlink()
        self.reached.unlink()
        return told


@pytest.fixture
def needle(tmp_path):
    needle = Needle(tmp_path)
    assert winner(tune(needle.project)) == 17
    return needle


@pytest.mark.parametrize(
    ("options", "rows"),
    [(["--budget", 3], 3), (["--budget", 1], 2), (["--budget", 3, "--fresh", "--seed", 7], 3)],
)
def test_a_short_run_keeps_the_better_winner(needle, options, rows):
    summary = tune(needle.project, *options)
    assert (winner(summary), sum(counts(summary))) == (17, rows)
    assert exported_winner(needle.project) == 17


def test_a_narrower_space_neither_offers_nor_forgets_the_winner(needle):
    assert winner(tune(needle.write(conditions=["x != 17"]), "--budget", 3)) == 0
    assert exported_winner(needle.project) == 0
    assert winner(tune(needle.write(), "--budget", 3)) == 17


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_stopped_runs_do_not_hide_the_winner(needle, number):
    for _ in range(2):
        told = needle.stop("--fresh", number=number)
        assert ("has not beaten x=17" in told) == (number == signal.SIGINT)
        assert exported_winner(needle.project) == 17
    assert winner(tune(needle.project, "--budget", 2)) == 17


@pytest.mark.parametrize("edit", [{"conditions": ["x != 17"]}, {"Arguments": [array("out", 2)]}])
def test_a_stopped_run_of_another_problem_gives_its_own_winner(needle, edit):
    needle.write(**edit)
    needle.stop("--fresh")
    assert exported_winner(needle.project) == 0


def test_a_winner_that_has_failed_since_stays_beaten(needle):
    needle.broken.touch()
    assert winner(tune(needle.project, "--budget", 3)) == 0
    needle.stop("--fresh")
    assert exported_winner(needle.project) == 0


def test_a_stopped_series_does_not_hide_the_compromise(tmp_path):
    needle = Needle(tmp_path)
    needle.write(ProblemSizes=[10, 20])
    assert winner(tune(needle.project)) == 17
    needle.stop("--fresh")
    assert exported_winner(needle.project) == exported_winner(needle.project, "--size", 20) == 17


def deadly(condition):
    return kernel(f"if ({condition}) {{ kill(getppid(), SIGKILL); pause(); }}")


@pytest.mark.parametrize(
    ("runners", "condition", "failed"),
    [(2, "x == 4", 1), (3, "x == 4", 1), (2, "x == 3 || x == 4 || x == 5", 3)],
)
def test_no_configuration_ends_every_runner(tmp_path, runners, condition, failed):
    project = write_project(tmp_path, deadly(condition), {"x": "range(8, 0, -1)"})
    summary = tune(project, "--runner", RUNNER, "--runners", runners, "--jobs", 1)
    assert (summary["measured"], summary["failed"], winner(summary)) == (8, failed, 1)
    assert causes(project) == ["runner"] * failed


def test_a_configuration_that_ends_the_only_runner_does_not_end_the_next_run(tmp_path):
    project = write_project(tmp_path, deadly("x == 2"), {"x": [3, 2, 1]})
    options = ["--runner", RUNNER, "--strategy", "exhaustive", "--jobs", 1]
    assert "was measuring x=2" in kdyno("tune", project, *options, status=1).stderr
    summary = tune(project, *options)
    assert (summary["failed"], winner(summary)) == (1, 1)


@pytest.mark.parametrize("where", [[], ["--runner", RUNNER, "--runners", 2]], ids=["here", "two"])
def test_a_build_that_ends_its_runner_is_the_only_one_blamed(tmp_path, where):
    compiler = tmp_path / "compiler"
    compiler.write_text(
        '#!/bin/sh\ncase "$*" in *-DOWN=4*) kill -9 $(cut -d" " -f4 /proc/$PPID/stat); sleep 60;;'
        ' esac\nexec cc "$@"\n'
    )
    compiler.chmod(0o755)
    keys = {"Compiler": str(compiler), "CompilerOptions": ["-DOWN={x}"]}
    project = write_project(tmp_path, parameters={"x": "range(8, 0, -1)"}, **keys)
    done = kdyno("tune", project, "--json", "--jobs", 2, *where)
    summary = json.loads(done.stdout)
    assert (summary["measured"], summary["failed"], winner(summary)) == (8, 1, 1)
    assert "x=4: Compile error: The runner was killed" in done.stderr
