"""The window with a million results: its scatter against cairo arcs, and its longest stalls."""

import subprocess
import sys
import tempfile
from pathlib import Path

from programs import BUILD

sys.path.append(str(Path(__file__).parents[1] / "gui"))


def main():
    from desktop import Desktop

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, Desktop() as desktop:
        desktop.start(Path(home))
        subprocess.run(
            [BUILD / "tests" / "bench" / "bench-window", home, *sys.argv[1:]],
            env=desktop.environment | {"GTK_A11Y": "none"},
            check=True,
        )


if __name__ == "__main__":
    main()
