"""Puts a layer with the habits of GPUs' drivers in front of PoCL."""

import pytest
from programs import BUILD

LAYER = BUILD / "tests" / "doubles" / "opencl" / "libgpu-layer.so"


def use_layer(monkeypatch):
    if not LAYER.exists():
        pytest.skip("these OpenCL headers have no layers")
    monkeypatch.setenv("OPENCL_LAYERS", str(LAYER))
