"""Prints the totals of JUnit reports: summarise.py FAILED_STEPS REPORT..."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case):
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


counts = Counter(
    outcome(case)
    for report in sys.argv[2:]
    if Path(report).exists()
    for case in ElementTree.parse(report).iter("testcase")
)
# A step can fail with no failing case to show for it: the style check, or a test program's crash.
failed = max(counts["failed"], int(sys.argv[1]))
print(f"{counts['passed']} passed, {failed} failed, {counts['skipped']} skipped")
sys.exit(failed > 0)
