"""One loop body as a kernel in each language, for tests of what the checks tell apart."""

from programs import ONE_COMPILER, t4_results, tune
from projects import scalar, write_project

N = 256
C_TYPES = {"float": "float", "double": "double", "int32": "int", "uint32": "unsigned"}
FRAMES = {
    "C": ("#include <math.h>\nvoid", "", "for (int i = 0; i < n; i++)", "kernel.c"),
    "OpenCL": ("__kernel void", "__global ", "int i = get_global_id(0);", "kernel.cl"),
    "CUDA": ("__global__ void", "", "int i = blockIdx.x * blockDim.x + threadIdx.x;", "kernel.cu"),
}


def vector(name, access, size=N, element="float", **keys):
    """An array with no fill, unless `keys` give one."""
    return {"Name": name, "Type": element, "Size": size, "AccessType": access, **keys}


def random_input(name="in", **keys):
    return vector(name, "ReadOnly", FillType="Random", **keys)


def write_elementwise(folder, language, body, arrays, modes=2, n=N, **keys):
    """`body` runs for each i below n, and MODE counts from 0, which is the baseline."""
    start, space, loop, file = FRAMES[language]
    pointers = "".join(f"{space}{C_TYPES[a['Type']]} *{a['Name']}, " for a in arrays)
    source = f"{start} k({pointers}int n) {{\n  {loop}\n  {{ {body} }}\n}}\n"
    launch = {"GlobalSizeType": "OpenCL", "GlobalSize": {"X": str(n)}, "LocalSize": {"X": "32"}}
    defaults = {
        "Language": language,
        "KernelName": "k",
        "KernelFile": file,
        "Timing": None,
        "Iterations": 2,
        "Arguments": [*arrays, scalar("n", n)],
        **({} if language == "C" else launch),
    }
    return write_project(folder, source, {"MODE": list(range(modes))}, **{**defaults, **keys})


def faults(project):
    """Tunes it, and gives the message of each failed configuration by its first parameter."""
    tune(project, "--strategy", "exhaustive", *ONE_COMPILER, "--keep-going")
    return {
        next(iter(result["configuration"].values())): result["message"]
        for result in t4_results(project)
        if result["invalidity"] != "correct"
    }
