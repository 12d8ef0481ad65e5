"""Every check, the most important first. docs/gpu-tests.md says what each proves."""

from functools import partial

from trial import Check

from checks import (
    capture,
    corpus,
    counters,
    faults,
    finals,
    frameworks,
    kernels,
    measuring,
    peaks,
    peer,
    portable,
    record,
)

CHECKS = [
    Check("features", 45, kernels.list_features, is_parallel=True),
    Check("times", 45, measuring.list_times),
    Check("faults", 30, faults.list_faults),
    Check("large", 30, kernels.list_large),
    Check("finals", 20, finals.list_cases),
    Check("record", 25, record.list_cases),
    Check("corpus", 100, corpus.list_cases),
    Check("energy", 30, measuring.list_energy),
    Check("power", 60, measuring.list_power),
    Check("peaks", 25, peaks.list_cases),
    Check("holding", 30, measuring.list_holding),
    Check("nvcc", 50, kernels.list_nvcc, is_parallel=True),
    Check("examples", 30, kernels.list_examples, is_parallel=True),
    Check("sanitizer", 20, faults.list_sanitizer),
    Check("counters", 30, counters.list_cases),
    Check("opencl", 40, partial(portable.list_cases, "opencl"), is_parallel=True),
    Check("vulkan", 30, partial(portable.list_cases, "vulkan"), is_parallel=True),
    Check("capture", 40, capture.list_cases),
    Check("frameworks", 90, frameworks.list_cases),
    Check("loop", 45, kernels.list_loop),
    Check("peer", 120, peer.list_cases),
]
