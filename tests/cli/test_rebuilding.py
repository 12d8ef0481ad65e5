"""An application that follows an export gets the code and the outputs that were measured."""

import ctypes
import json
import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing

import opencl_application
import pytest
from cuda_double import use_double
from programs import kdyno, tune
from projects import TIMED_BY_X, array, reference, scalar, write_project, write_sized_project
from timed import write_kernel


def export(project, kind, *arguments, **options):
    return kdyno("export", project.with_suffix(".kdyno"), "--format", kind, *arguments, **options)


def flags_of(project, *arguments):
    return shlex.split(export(project, "flags", *arguments).stdout)


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def save_header(project, kind="header"):
    """Returns the macros that it defines, of which a selector has one set for each variant."""
    text = export(project, kind).stdout
    (project.parent / "tuned.h").write_text(text)
    return dict(re.findall(r"^#define (\w+) (.*)$", text, re.M))


def ways_to_build(project, prefix):
    """The arguments that give a compiler the winner, from each export."""
    build = json.loads(export(project, "json").stdout)["build"]
    options = shlex.split(json.loads(save_header(project)[f"KDYNO_{prefix}_OPTIONS"]))
    export(project, "selector", "--output", project.parent / "all.h")
    return {
        "flags": flags_of(project),
        "header": ["-include", "tuned.h", *options],
        "both": ["-include", "tuned.h", *flags_of(project)],
        "selector": [f"-D{prefix}_VARIANT={prefix}_FALLBACK", "-include", "all.h", *options],
        "json": [f"-D{name}={text}" for name, text in build["defines"].items()] + build["options"],
    }


def instructions(assembly):
    """Without directives, comments and the numbers in labels."""
    lines = (re.sub(r"//.*|(?<=\.L)\w+", "", line).strip() for line in assembly.splitlines())
    return [line for line in lines if line and not line.startswith((".", "#"))]


def print_from_selector(folder, body):
    source = f'#include <stdio.h>\n#include "tuned.h"\nint main(int c, char **v) {{ {body} }}'
    (folder / "ask.c").write_text(source)
    run(folder, "cc", "ask.c", "-o", "ask")
    return lambda *arguments: run(folder, "./ask", *arguments).split("|")


HOST = """#ifndef kernel_tuner
#define SPAN 1
#endif
float kernel(float *out) {
  const float weights[] = WEIGHTS;
#ifdef GONE
#error
#endif
  for (int i = 0; i < 64; i++) out[i] = TWICE(i % SPAN) * weights[i % 2] / 3 + FLAG;
  return 9 - level - shift;
}
"""


@pytest.mark.parametrize("fast", [False, True])
def test_host_code_compiles_to_the_same_instructions(tmp_path, fast):
    options = [
        "-O{level} -DSPAN={2**(shift - shift + 2)} -DGONE -DFLAG",
        "{'-ffast-math' if fast else ''}",
        "-D WEIGHTS={3, 5}",
        "'-DTWICE(a)=(2 * (a))'",
        "-UGONE",
    ]
    parameters = {"level": [0, 2], "shift": [1], "fast": [fast]}
    keys = {"CompilerOptions": options, "Arguments": [array("out", 64)]}
    project = write_project(tmp_path, HOST, parameters, **keys)
    assert tune(project)["best"]["configuration"]["level"] == 2
    measured = kdyno("inspect", project, "--set", "level=2", "--emit", "asm").stdout
    for way, arguments in ways_to_build(project, "KERNEL").items():
        built = run(tmp_path, "cc", "-Werror", "-fPIC", *arguments, "-S", "kernel.c", "-o", "-")
        assert instructions(built) == instructions(measured), way
        assert ("-ffast-math" in arguments) == fast


def test_the_options_that_a_run_adds_are_exported(tmp_path):
    source = "#include <omp.h>\nfloat kernel(float *out) { out[0] = _OPENMP > 0; return x; }\n"
    project = write_project(tmp_path, source)
    tune(project)
    assert flags_of(project) == ["-Dx=1", "-O3", "-fopenmp"]
    tune(write_project(tmp_path))
    assert flags_of(project) == ["-Dx=1", "-O3"]
    assert save_header(project)["KDYNO_KERNEL_OPTIONS"] == '"-O3"'


def test_fortran_builds_from_the_flags(tmp_path):
    source = """real function kernel(out)
      real :: out(1)
      out(1) = SPAN
      kernel = x
    end function
    """
    keys = {"Language": "Fortran", "KernelFile": "kernel.f90"}
    project = write_project(tmp_path, source, {"x": [3]}, CompilerOptions=["-DSPAN={2*x}"], **keys)
    tune(project)
    (tmp_path / "main.f90").write_text(
        "real :: o(1), kernel\nt = kernel(o)\nprint *, int(o(1))\nend\n"
    )
    run(tmp_path, "gfortran", *flags_of(project), "kernel.f90", "main.f90", "-o", "main")
    assert run(tmp_path, "./main").strip() == "6"


OPENCL = """#ifndef SPAN
#define SPAN 1
#endif
__kernel void twice(__global float *out, __global const float *in, __local float *held) {
#ifdef __FAST_RELAXED_MATH__
  for (int j = 0; j < SPAN; j++) {
    int own = get_local_id(0) * SPAN + j;
    int i = get_group_id(0) * block_size_x * SPAN + own;
    held[own] = in[i];
    out[i] = 2 * held[own];
  }
#endif
}
"""


def test_an_opencl_application_gets_every_output_right(tmp_path):
    project = write_project(
        tmp_path,
        OPENCL,
        {"WG": [16], "SHIFT": [2], "FAST": [1]},
        Language="OpenCL",
        KernelName="twice",
        KernelFile="twice.cl",
        Timing=None,
        ProblemSize=256,
        LocalSize={"X": "WG"},
        GridDivX=["WG", "2**SHIFT"],
        CompilerOptions=["-DSPAN={2**SHIFT}", "{'-cl-fast-relaxed-math' if FAST else ''}"],
        Arguments=[
            array("out", 256),
            array("in", 256, "ReadOnly", FillType="Generator", DataSource="i"),
            {"Name": "held", "Type": "float", "MemoryType": "Local", "Size": "WG * 2**SHIFT"},
        ],
        ReferenceArguments=[reference("out", "2 * i")],
    )
    best = tune(project)["best"]
    launch = opencl_application.build(tmp_path)
    right = [2 * i for i in range(256)]

    macros = save_header(project)
    name, options = (json.loads(macros[f"KDYNO_TWICE_{part}"]) for part in ("NAME", "OPTIONS"))
    sizes = [macros[f"KDYNO_TWICE_{part}"] for part in ("GLOBAL_X", "BLOCK_X", "HELD_BYTES")]
    assert sizes == ["64", "16", "256"]
    assert launch((tmp_path / "tuned.h").read_text() + OPENCL, options, name, 256, *sizes) == right

    flags = flags_of(project)
    assert {"-Dgrid_size_x=4", "-Dblock_size_x=16", "-DKDYNO_TWICE_HELD_BYTES=256"} <= set(flags)
    assert launch(OPENCL, " ".join(flags), name, 256, *sizes) == right

    build = json.loads(export(project, "json").stdout)["build"]
    assert build == best["build"]
    assert build == json.loads(export(project, "t4").stdout)["metadata"]["best"]["build"]
    assert build == json.loads(export(project, "kernel-tuner").stdout)["best"]["build"]
    assert (build["defines"]["SPAN"], build["options"]) == ("4", ["-cl-fast-relaxed-math"])
    assert (build["launch"]["global"], build["launch"]["block"]) == ([64, 1, 1], [16, 1, 1])
    assert build["arguments"] == [{"name": "held", "bytes": 256}]

    save_header(project, "selector")
    defines, options, name, *sizes = print_from_selector(
        tmp_path,
        """const twice_parameters *t = twice_select(0, 1024, 1, 1);
        printf("%s|%s|%s|%llu|%llu|%lld", t->defines, t->other_options, t->kernel_name,
               twice_grid(t, 0, 1024) * t->launch_block[0], t->launch_block[0],
               t->a_held_bytes);""",
    )()
    assert launch(defines + OPENCL, options, name, 1024, *sizes) == [2 * i for i in range(1024)]


CUDA = """template <typename T, int STEP> __global__ void add(T *out, const T *in, int n) {
  const T weights[] = WEIGHTS;
  T sum = 0;
#pragma unroll loop_unroll_factor_i
  for (int i = 0; i < n; i++) sum += in[i] / weights[1];
#pragma unroll OTHER
  for (int i = 0; i < n; i += STEP) sum *= in[i];
  out[threadIdx.x] = sum;
}
template __global__ void add<float, 2>(float *, const float *, int);
"""


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
@pytest.mark.parametrize("factor", [4, 0])
def test_nvcc_makes_the_same_ptx(tmp_path, factor, monkeypatch, tmp_path_factory):
    project = write_project(
        tmp_path,
        CUDA,
        {"loop_unroll_factor_i": [factor], "step": [2], "block_size_x": [32]},
        Language="CUDA",
        KernelName="add<float, step>",
        KernelFile="add.cu",
        Timing=None,
        ProblemSize=32,
        SharedMemory="8 * step",
        CompilerOptions=["-O{step}", "--use_fast_math", "-DWEIGHTS={3,5}", "-DOTHER={step + 1}"],
        Arguments=[
            array("out", 32),
            array("in", 8, "ReadOnly", FillType="Random"),
            scalar("n", 8),
        ],
    )
    with monkeypatch.context() as only_here:
        use_double(only_here, tmp_path_factory)
        tune(project)
    measured = kdyno("inspect", project, "--arch", "sm_90", "--emit", "ptx").stdout
    ways = ways_to_build(project, "ADD")
    assert "-Xptxas=-O2" in ways.pop("json")
    for way, arguments in ways.items():
        command = ["nvcc", "-arch=sm_90", "-Werror", "all-warnings", *arguments, "add.cu"]
        run(tmp_path, *command, "-ptx", "-o", f"{way}.ptx")
        assert instructions((tmp_path / f"{way}.ptx").read_text()) == instructions(measured), way
    run(tmp_path, "nvcc", "-Werror", "all-warnings", *ways["flags"], "-c", "add.cu")
    macros = save_header(project)
    assert (macros["KDYNO_ADD_NAME"], macros["KDYNO_ADD_SHARED_BYTES"]) == ('"add<float, 2>"', "16")
    assert "Launch add<float, 2> with grid 1 x 1 x 1, block 32" in export(project, "flags").stderr


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_nvcc_takes_the_unroll_factor_of_another_tuners_winner(tmp_path):
    entry = {"loop_unroll_factor_i": 4, "time": 1.0}
    cache = tmp_path / "cache.json"
    cache.write_text(json.dumps({"tune_params_keys": list(entry)[:1], "cache": {"4": entry}}))
    kdyno("import", cache, "--results", cache.with_suffix(".kdyno"))
    save_header(cache)
    (tmp_path / "add.cu").write_text(CUDA.replace("OTHER", "1").replace("WEIGHTS", "{3, 5}"))
    run(tmp_path, "nvcc", "-Werror", "all-warnings", "-include", "tuned.h", "-ptx", "add.cu")


SETS_ITS_OWN = """#define TILE 8 /* rows */
#ifndef kernel_tuner
const int UNTUNED = 1;
#endif
constexpr int BM = 64, BN = 64;
extern "C" float kernel(float *out) {
  const unsigned SAME = 3;
  out[0] = 1;
  return 1000 - TILE - BM - BN - SAME - UNTUNED;
}
"""
OWN_VALUES = {"TILE": [8, 16], "BM": [128], "BN": [32], "SAME": [3], "UNTUNED": [2]}
CALLER = '#include <cstdio>\n#include "k.cpp"\nint main() { float o; printf("%g", kernel(&o)); }'


def apply_edits(path, text):
    lines = path.read_text().split("\n")
    for line, old, new in re.findall(rf"{path.name}:(\d+): change “(.*)” to “(.*)”", text):
        assert lines[int(line) - 1].strip() == old
        lines[int(line) - 1] = new
    path.write_text("\n".join(lines))


@pytest.mark.parametrize("way", ["flags", "header", "selector"])
def test_the_lines_that_set_a_value_are_listed_and_changing_them_gives_the_winner(tmp_path, way):
    keys = {"Language": "C++", "KernelFile": "k.cpp"}
    project = write_project(tmp_path, SETS_ITS_OWN, OWN_VALUES, **keys)
    best = tune(project)["best"]
    assert best["time_ms"] == 1000 - 16 - 128 - 32 - 3 - 2
    assert [(edit["line"], edit["new"]) for edit in best["build"]["edits"]] == [
        (1, "#define TILE 16 /* rows */"),
        (5, "constexpr int BM = 128, BN = 32;"),
    ]
    (tmp_path / "main.cpp").write_text(CALLER)
    command = ["c++", *ways_to_build(project, "KERNEL")[way], "main.cpp", "-o", "main"]
    unchanged = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert unchanged.returncode == 0 and '"TILE" redefined' in unchanged.stderr

    done = export(project, way)
    assert "k.cpp:5: change" in done.stderr
    apply_edits(tmp_path / "k.cpp", done.stderr)
    assert way == "flags" or "k.cpp:5: change “constexpr int BM = 64, BN = 64;”" in done.stdout
    run(tmp_path, *command)
    assert float(run(tmp_path, "./main")) == best["time_ms"]


USES_TILE = "\nfloat kernel(float *out) { out[0] = 1; return 1000 * TILE; }\n"
IN_FORTRAN = "real function kernel(out)\n%s\nreal :: out(1)\nout = 1\nkernel = 1000 * TILE\nend\n"


@pytest.mark.parametrize(
    "files",
    [
        {"k.c": "\ufeff  #  define TILE \\\r\n (2 * \\\r\n 4)\r" + USES_TILE},
        {"k.c": "#ifdef NO\nconst int TILE = 8;\n#else\nconst int TILE = 9;\n#endif" + USES_TILE},
        {"k.c": "#ifndef TILE\nconst int TILE = 8;\n#endif" + USES_TILE},
        {"k.c": "enum { A, TILE = 8, NEXT };" + USES_TILE},
        {"k.c": f'R"(\n#define TILE 8{USES_TILE})"'},
        {"k.c": "#include <sizes.h>" + USES_TILE, "../far/sizes.h": "#define TILE 8"},
        {"k.cpp": '#include "sizes.h"' + USES_TILE, "sizes.h": "constexpr int TILE{\n8};"},
        {"k.f90": IN_FORTRAN % "integer, parameter :: a = 1, &\n  tile = 2 * &\n 4"},
        {"k.f90": IN_FORTRAN % "include 'n.inc'", "n.inc": "integer, parameter :: TILE = 8\n"},
    ],
)
def test_wherever_a_value_is_set_the_listed_edits_give_the_winner(tmp_path, files):
    folder = tmp_path / "project"
    (tmp_path / "far").mkdir()
    project = write_kernel(folder, files, {"TILE": [3]}, CompilerOptions=[f"-I{tmp_path}/far"])
    best = tune(project)["best"]
    for edit in best["build"].get("edits", []):
        path = folder / edit["file"]
        *head, rest = path.read_bytes().decode().split("\n", edit["line"] - 1)
        assert edit["old"] in rest
        path.write_text("\n".join([*head, rest.replace(edit["old"], edit["new"], 1)]))
    source = folder / next(iter(files))
    source.write_text(source.read_text().removeprefix('R"(').removesuffix(')"'))
    run(folder, "cc", "-Werror", *flags_of(project), "-shared", "-fPIC", source, "-o", "k.so")
    name = {".c": "kernel", ".cpp": "_Z6kernelPf", ".f90": "kernel_"}[source.suffix]
    kernel = ctypes.CDLL(str(folder / "k.so"))[name]
    kernel.restype = ctypes.c_float
    assert kernel((ctypes.c_float * 1)()) == best["time_ms"] == 3000


def test_a_references_own_lines_are_not_to_be_changed(tmp_path):
    (tmp_path / "right.c").write_text("#define x 7\nvoid right(float *out) { out[0] = x / 7; }\n")
    keys = {"KernelName": "right", "KernelFile": "./right.c"}
    assert "edits" not in tune(write_project(tmp_path, ReferenceKernel=keys))["best"]["build"]


def test_a_value_that_an_earlier_version_never_ran_is_not_exported(tmp_path):
    project = write_project(tmp_path, "#define x 8\n" + TIMED_BY_X)
    tune(project)
    with closing(sqlite3.connect(project.with_suffix(".kdyno"))) as database, database:
        database.execute("UPDATE runs SET checks_version = NULL")
    assert "x" not in save_header(project)
    assert (
        "kernel.c:1: an earlier version measured “#define x 8”" in export(project, "flags").stderr
    )


@pytest.fixture
def sized(tmp_path):
    options = ["-DN={ProblemSize}", "-DSPAN={2 * x}"]
    time = "N == n && SPAN == 2 * x ? x : 0"
    project = write_sized_project(tmp_path, time, [10, 20], {"x": [2, 1]}, CompilerOptions=options)
    return project, tune(project)


def test_a_compromise_leaves_open_what_the_size_decides(sized, tmp_path):
    project, summary = sized
    assert "N: 10 at size 10; 20 at size 20" in export(project, "flags", status=2).stderr
    assert flags_of(project, "--size", 20) == ["-Dx=1", "-DN=20", "-DSPAN=2", "-O3"]
    best = json.loads(export(project, "json").stdout)
    assert best == summary["best"]
    assert best["build"]["defines"] == {"x": "1", "SPAN": "2"}
    assert [size["build"]["defines"]["N"] for size in best["sizes"]] == ["10", "20"]

    save_header(project)
    command = ["cc", "-include", "tuned.h", "-c", "kernel.c"]
    assert "Define N" in subprocess.run(command, cwd=tmp_path, capture_output=True).stderr.decode()
    run(tmp_path, *command, "-DN=30")


def test_a_selector_gives_no_size_the_macros_of_another(sized, tmp_path):
    project, summary = sized
    save_header(project, "selector")
    ask = print_from_selector(
        tmp_path,
        """const kernel_parameters *t = kernel_select(v[1], v[2][0] == 'a' ? 20 : 21, 1, 1);
        for (int i = 0; i < KERNEL_N_OPTIONS; i++) printf("%s ", t->options[i]);
        printf("|%s", t->size_decides ? t->size_decides : "");""",
    )
    assert ask(summary["device"], "at") == ["-Dx=1 -DN=20 -DSPAN=2 -O3 ", ""]
    assert ask(summary["device"], "near") == ["-Dx=1 -DSPAN=2 -O3 -DKDYNO_NO_OPTION ", "N"]


@pytest.mark.parametrize("command", [["import"], ["tune", "--replay"]])
def test_a_results_file_that_is_imported_or_replayed_exports_the_same_build(tmp_path, command):
    project = write_project(tmp_path, CompilerOptions=["-DSPAN={2**x}"])
    tune(project)
    copy = tmp_path / "elsewhere" / "copy.json"
    copy.parent.mkdir()
    kdyno(*command, project.with_suffix(".kdyno"), "--results", copy.with_suffix(".kdyno"))
    assert flags_of(copy) == flags_of(project) == ["-Dx=1", "-DSPAN=2", "-O3"]
