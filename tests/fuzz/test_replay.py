"""Each fuzz target on its seeds and past findings."""

import os
import subprocess

import pytest
from programs import BUILD, PATIENCE_S
from seeds import TARGETS, write_seeds


@pytest.mark.parametrize("target", TARGETS)
def test_seeds_and_past_findings_are_harmless(target, tmp_path):
    seeds = write_seeds(target, tmp_path)
    done = subprocess.run(
        [BUILD / "tests" / "fuzz" / "replay", *seeds],
        env=os.environ | {"KDYNO_FUZZ": target, "G_SLICE": "always-malloc"},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=PATIENCE_S,
    )
    assert done.returncode == 0 and "runtime error:" not in done.stderr, done.stderr[-5000:]
    assert int(done.stdout) == len(seeds) > 5
