"""The end of a tuning: its winner, its environment, and what the script is told."""

from typing import Any

from kdyno._engine.program import Event
from kdyno._tuning.cache import Cache
from kdyno._tuning.results import COSTS
from kdyno._tuning.session import Session
from kdyno._warnings import warn
from kdyno.util import Result, Winner, get_config_string, is_unchecked

FAILURES = {
    "correctness": "Kernel result verification failed",
    "compile": "Compiling failed",
    "runtime": "The kernel failed",
    "timeout": "The kernel passed its time limit, which timeout= sets,",
    "constraints": "The kernel cannot be launched",
}
DEVICE_KEYS = {"name": "device_name", "driver": "driver_version", "pci_address": "pci_bus_id"}


def explain(event: Event) -> str:
    """Why a configuration failed."""
    name = get_config_string(event["configuration"])
    return f"{FAILURES[event['status']]} for: {name}\n{event['message']}"


def _tell_of_failures(session: Session, failure: Exception | None) -> None:
    """A configuration that is merely beyond the device's limits is no news."""
    faults = [event for event in session.failures.values() if event["status"] != "constraints"]
    works = any("__error__" not in result for result in session.results.values())
    if faults and not works and not session.was_interrupted:
        raise RuntimeError(f"{explain(faults[0])}\n{faults[0]['compile_log']}".strip())
    if failure and not works:
        raise failure
    if failure:
        warn(f"The results are incomplete: {failure}")
    if faults:
        counts = f"{len(faults)} of {len(session.results)} configurations failed"
        warn(f"{counts}. {explain(faults[0])}")
    if count := sum(map(is_unchecked, session.results.values())):
        example = next((f"\n{event['message']}" for event in session.pardoned.values()), "")
        warn(
            f"The outputs of {count} of {len(session.results)} configurations differ from the "
            'first one\'s, and there is no answer to say which are right. They have "checked": '
            "False, and cannot win. Give an answer or verify, or an answer that is all None if "
            f"outputs are meant to differ.{example}"
        )
    if session.was_interrupted:
        warn("Tuning was interrupted, so the results are incomplete")


def _find_best(session: Session, cache: Cache | None) -> Result | list[Result] | None:
    objectives, results = session.goal.objectives, session.results
    if not session.summary.get("best"):
        return None
    if len(objectives) > 1:
        members = session.summary.get("pareto") or [session.summary["best"]]
        front = [results[session.identify(member)[0]] for member in members]
        for result in front:
            result["optimal"] = True
        return front
    key, _ = session.identify(session.summary["best"])
    # A replay knows nothing of the finals that were held when the cache was filled.
    kept = cache.header.get("winner", {}) if cache and session.summary["replayed"] else {}
    if kept.get("objectives") == objectives and kept.get("key") in results:
        key = kept["key"]
    results[key] = Winner(results[key], next(iter(objectives.items())), results.values())
    return results[key]


def _fill_cache(session: Session, best: Any) -> None:
    """With the finals' times. A failure is kept only now that it is known to be one."""
    if not session.cache:
        return
    for key, result in session.results.items():
        is_cached = key in session.cache.entries
        is_new = key not in session.known or not is_cached or key in session.failures
        # Where nothing works, the fault may well be the answer's or the machine's.
        if is_new and (is_cached or (best and not session.was_interrupted)):
            session.cache.add(key, result)
    has_raced_all = session.cache.entries.keys() == session.results.keys()
    if best and has_raced_all and not session.was_interrupted:
        session.cache.header.pop("inherited", None)
    if isinstance(best, Winner) and has_raced_all and not session.was_interrupted:
        key = session.space.make_key(best)
        session.cache.header["winner"] = {"key": key, "objectives": session.goal.objectives}


def _print_best(session: Session, best: Any) -> None:
    names = list(session.goal.objectives)
    if not best:
        session.console.say("no results to report")
    elif isinstance(best, list):
        session.console.say(f"\nBEST PERFORMING CONFIGURATIONS FOR OBJECTIVES: {names}:")
    else:
        session.console.say(f"\nBEST PERFORMING CONFIGURATION FOR OBJECTIVE {names[0]}:")
    for result in best if isinstance(best, list) else [best] if best else []:
        session.console.say(session.describe(result, *names))


def conclude(
    session: Session, failure: Exception | None, cache: Cache | None
) -> tuple[list[Result], dict[str, Any]]:
    best = _find_best(session, cache)
    _fill_cache(session, best)
    _tell_of_failures(session, failure)
    _print_best(session, best)
    results = list(session.results.values())
    started = session.started or {"device": {}, "toolchain": ""}
    device = started["device"]
    env: dict[str, Any] = {to: device[key] for key, to in DEVICE_KEYS.items() if key in device}
    env |= {"toolchain": started["toolchain"], "checked": session.summary.get("checked", False)}
    if best:
        env["best_config"] = best
    if session.was_interrupted:
        env["interrupted"] = True
    return results, env | {f"total_{cost}": sum(r[cost] for r in results) for cost in COSTS}
