"""With no answer, whether outputs that differ from the first configuration's are wrong. They may
also differ by right, as they do with a filter's width or with a sum for each block."""

import re

from kdyno._engine.program import Event
from kdyno._project.space import Configuration

# Wrong whatever the outputs are meant to be.
STRAY_WRITE = re.compile(r"The kernel (wrote to|changed the read-only)")


def differs(event: Event) -> bool:
    """Whether it failed only because its outputs are not the expected ones."""
    is_wrong = event["status"] == "correctness" and not STRAY_WRITE.search(event["message"])
    # One that passed at first, and failed in the finals, has no samples. It has a race.
    return is_wrong and bool(event["samples_ms"])


def may_differ_by_right(agreeing: list[Configuration], differing: list[Configuration]) -> bool:
    """Those that differ are no minority, or some parameter has just one value that agrees."""
    return len(differing) >= len(agreeing) or any(
        all(other[name] == value for other in agreeing)
        and all(other[name] != value for other in differing)
        for name, value in agreeing[0].items()
    )
