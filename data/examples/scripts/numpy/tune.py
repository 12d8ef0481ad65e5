"""Tunes scale.cl on NumPy arrays, and prints the winner."""

import json
import subprocess

import numpy as np

a = np.random.default_rng(1).random(1 << 16, dtype=np.float32)
np.save("in.npy", a)
np.save("expected.npy", 2 * a)
summary = json.loads(subprocess.check_output(["kdyno", "tune", "scale.json", "--json"]))
winner: dict[str, int] = summary["best"]["configuration"]
print(winner)
