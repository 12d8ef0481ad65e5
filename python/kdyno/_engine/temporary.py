"""A temporary folder that goes even when the script is told to end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """By default these signals end Python at once. They still end it, but after the block."""
    is_main = threading.current_thread() is threading.main_thread()
    taken = [n for n in ENDING_SIGNALS if is_main and signal.getsignal(n) is signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        # A second one must not cut the clearing up short.
        if len(received) == 1:
            raise SystemExit(128 + number)

    for number in taken:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def temporary_home() -> Iterator[Path]:
    with _unwinding_on_signals(), TemporaryDirectory(prefix="kdyno-") as home:
        yield Path(home)
