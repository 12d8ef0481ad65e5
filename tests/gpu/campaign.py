"""Runs the checks in order of importance, and shares the time among them."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import toolkit
from checks import CHECKS
from report import FAILED, SKIPPED, UNTRIED, Report, Row
from trial import GRACE_S, KDYNO, PROBE, Failure, Machine, Skip, Trial, stop_all

# A case that hangs may take this many times its even share, and leaves the rest to the others.
HANG_FACTOR = 3
# Starting a context and a compiler can take this long on a cold machine.
LEAST_CASE_S = 25
LOOK_S = 45


def parse_options():
    names = [check.name for check in CHECKS]
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--output", type=Path, default="gpu-report", help="folder for the report")
    parser.add_argument("--corpus", type=Path, help="folder of the corpus's sources")
    parser.add_argument("--seconds", type=float, default=480, help="time for everything")
    parser.add_argument("--budget", type=int, default=20, help="configurations of each example")
    parser.add_argument("--only", choices=names, action="append", help="a check to run; repeatable")
    options = parser.parse_args()
    if options.corpus and not options.corpus.is_dir():
        parser.error(f"--corpus: {options.corpus} is not a folder")
    if not options.seconds > 0 or options.budget < 1:
        parser.error("--seconds and --budget must be positive")
    return options


def run_case(machine, check, case, deadline):
    """Gives its rows, whatever happens."""
    name, function = case
    trial = Trial(machine, f"{check.name}/{name}", deadline)
    if trial.is_late():
        return [Row(name, UNTRIED, "there was no time left")]
    rows = []
    try:
        rows.extend(function(trial))
    except Skip as reason:
        rows.append(Row(name, SKIPPED, str(reason)))
    except Failure as reason:
        rows.append(Row(name, FAILED, str(reason)))
    except Exception as error:
        machine.report.log(traceback.format_exc())
        rows.append(Row(name, FAILED, f"{type(error).__name__}: {error}"))
    return rows or [Row(name, FAILED, "it checked nothing")]


def run_check(machine, check, deadline):
    cases = check.list_cases(machine)
    at_once = machine.contexts_at_once if check.is_parallel else 1

    def run(index):
        turns_left = -(-(len(cases) - index) // at_once)
        share_s = HANG_FACTOR * (deadline - time.monotonic()) / turns_left
        own_deadline = min(deadline, time.monotonic() + max(share_s, LEAST_CASE_S))
        machine.report.add(check.name, run_case(machine, check, cases[index], own_deadline))

    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(run, range(len(cases))))


def run_checks(machine, checks, end):
    """A check may take twice the time that it should, at the cost of the last ones."""
    for index, check in enumerate(checks):
        start = time.monotonic()
        share = check.seconds / sum(later.seconds for later in checks[index:])
        left_s = end - start
        run_check(machine, check, start + min(left_s, max(share * left_s, 2 * check.seconds)))
        machine.report.end_check(check.name, time.monotonic() - start)


def find_gpu(machine, deadline):
    trial = Trial(machine, "devices", deadline)
    inventory = json.loads(trial.run(KDYNO, "devices", "--json").out)
    for device in inventory["devices"]:
        if not device["is_cpu"]:
            machine.gpus.setdefault(device["backend"], device)
    machine.gpu = machine.gpus.get("cuda")
    if not machine.gpus:
        print("SKIPPED: there is no GPU to test. kdyno devices says:\n")
        print(trial.run(KDYNO, "devices").out)
        return
    named = machine.gpu or next(iter(machine.gpus.values()))
    machine.report.describe("{name}, driver {driver}".format(**named))
    if not machine.gpu:
        return
    try:
        machine.learn(json.loads(trial.run(*PROBE, "facts").out))
    except Failure as reason:
        machine.report.add("devices", [Row("the driver's facts", FAILED, str(reason))])


def main():
    options = parse_options()
    end = time.monotonic() + options.seconds - GRACE_S
    if not KDYNO.exists():
        sys.exit("Run this from the archive that ./dev bundle makes.")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop_all())
    toolkit.offer_python_packages()
    os.environ.pop("LANGUAGE", None)
    os.environ.update(LC_ALL="C.UTF-8", KDYNO_CACHE_MB="0")

    with tempfile.TemporaryDirectory(prefix="kdyno-gpu-") as scratch:
        os.environ["XDG_CACHE_HOME"] = os.path.join(scratch, "cache")
        report = Report(options.output.resolve(), Path(scratch))
        machine = Machine(options, Path(scratch), report)
        # Without persistence mode, the driver would set the card up anew for every process.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        holder = subprocess.Popen([*PROBE, "hold"], stdin=subprocess.PIPE, **quiet)
        try:
            find_gpu(machine, time.monotonic() + LOOK_S)
            if not machine.gpus:
                return 0
            chosen = [check for check in CHECKS if not options.only or check.name in options.only]
            chosen = [check for check in chosen if machine.gpu or check.name in machine.gpus]
            run_checks(machine, chosen, end)
        except Failure as reason:
            report.add("devices", [Row("kdyno devices", FAILED, str(reason))])
        finally:
            holder.kill()
        return 0 if report.conclude() else 1
