import pytest
from programs import EXAMPLES, tune

PROJECTS = sorted(str(path.relative_to(EXAMPLES)) for path in EXAMPLES.glob("*/*.json"))


@pytest.mark.parametrize("name", PROJECTS)
def test_an_example_tunes_with_checked_outputs(examples, name):
    if "numba" in name:
        pytest.skip("this example needs Numba and a GPU")
    summary = tune(examples / name, "--strategy", "random", "--budget", 3, "--timeout", 60)
    assert (summary["measured"], summary["failed"], summary["checked"]) == (3, 0, True)
    assert summary["best"]["time_ms"] > 0
