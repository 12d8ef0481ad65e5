"""A few of the rounds of tests/bench/bench_kills.py."""

import pytest
from kills import COUNT, VICTIMS, play_round
from ordeal import write_ordeal

# About as long as the run takes under the sanitisers. A round passes whenever its signal comes.
SPAN_S = 1


@pytest.mark.parametrize("victim", VICTIMS)
def test_a_signal_at_a_random_moment_loses_and_doubles_nothing(tmp_path, victim):
    play_round(write_ordeal(tmp_path, COUNT), victim, VICTIMS.index(victim), SPAN_S)
