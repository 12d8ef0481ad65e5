"""Points kdyno at the double of the CUDA driver, and shrinks the examples to suit it."""

import json

import pytest
from programs import BUILD, ROOT, share_folder

DOUBLE = BUILD / "tests" / "doubles" / "cuda"
# No tile of an example is larger than this side, and the reduction keeps its odd tail.
SMALLER = {
    "2048": "128",
    "16000003": "100003",
    "67108864": "262147",
    "1048576": "1024",
    "2000}": "20}",
    "500, 500": "30, 30",
}


def use_double(monkeypatch, tmp_path_factory):
    if not (DOUBLE / "libcuda.so.1").exists():
        pytest.skip("the double of the CUDA driver is built only where the CUDA toolkit is")
    store = share_folder(tmp_path_factory, "twins")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(DOUBLE), prepend=":")
    monkeypatch.setenv("CUDA_HOME", str(DOUBLE))
    monkeypatch.setenv("KDYNO_DOUBLE_STORE", str(store))


def use_nvml_double(monkeypatch):
    folder = DOUBLE.with_name("nvml")
    assert (folder / "libnvidia-ml.so.1").exists(), "no test may reach a real card"
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder), prepend=":")


def shrink(project):
    text = project.read_text()
    for large, small in SMALLER.items():
        text = text.replace(large, small)
    project.write_text(text)
    return project


def use_ncu_double(monkeypatch, folder, metrics):
    """`metrics` has, for each kernel, the unit and the value of each metric."""
    monkeypatch.setenv("PATH", str(ROOT / "tests" / "doubles" / "ncu"), prepend=":")
    monkeypatch.setenv("KDYNO_DOUBLE_NCU", str(folder))
    (folder / "metrics.json").write_text(json.dumps(metrics))
