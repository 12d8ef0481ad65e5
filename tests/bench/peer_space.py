"""Builds a T1 space with Kernel Tuner and reports as space.c does. Needs peer.py's Python."""

import json
import re
import sys
import time
from pathlib import Path

from kernel_tuner.searchspace import Searchspace


def read_megabytes(field):
    return (
        int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6
    )


def main():
    space = json.loads(Path(sys.argv[1]).read_text())["ConfigurationSpace"]
    # Kernel Tuner's own T1 reader evaluates the values too.
    parameters = {entry["Name"]: eval(entry["Values"]) for entry in space["TuningParameters"]}
    conditions = [entry["Expression"] for entry in space["Conditions"]]
    resident, began = read_megabytes("VmRSS"), time.process_time()
    # Its limit on threads is lifted, so that both sides apply the file's conditions alone.
    built = Searchspace(parameters, conditions, max_threads=2**30)
    seconds = time.process_time() - began
    added = read_megabytes("VmHWM") - resident
    print(json.dumps({"valid": built.size, "seconds": seconds, "added_mb": added}))


if __name__ == "__main__":
    main()
