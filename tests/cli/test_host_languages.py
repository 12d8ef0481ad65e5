"""C++, Fortran, nvcc, linked files, prebuilt libraries and generators."""

import json
import shutil
import subprocess
import sys

import pytest
from programs import kdyno, t4_results, tune
from projects import array, reference, scalar, write_project

needs_fortran = pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is not installed")
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
LANGUAGES = {"c": "C", "cpp": "C++", "cu": "C++", "f90": "Fortran", "f": "Fortran"}
NULL = {"Name": "none", "Type": "float", "MemoryType": "Null"}


def project(folder, extension, source, name="kernel", values=(2,), **keys):
    """A kernel that must set its four floats to n + x, which is 7."""
    keys = {
        "Language": LANGUAGES[extension],
        "KernelName": name,
        "KernelFile": f"kernel.{extension}",
        "Timing": None,
        "Iterations": 2,
        "Arguments": [array("out", 4), scalar("n", 5)],
        "ReferenceArguments": [reference("out", "7")],
        **keys,
    }
    return write_project(folder, source, {"x": list(values)}, **keys)


def assert_right(path):
    summary = tune(path)
    assert (summary["failed"], summary["checked"]) == (0, True)
    return summary


def failure(path, status=1):
    return kdyno("inspect", path, status=status).stderr


FILL = "{ for (int i = 0; i < 4; i++) out[i] = n + x; }"
FILL_2D = "{ for (auto &row : out) for (auto &item : row) item = n + x; }"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("kernel", f"static void kernel(float *__restrict out, int n) noexcept {FILL}"),
        ("kernel", f'extern "C" void kernel(float (&out)[4], const int &n) {FILL}'),
        ("a::kernel", f"namespace a {{ void kernel(float (&out)[2][2], int n) {FILL_2D} }}"),
        ("kernel", f"void kernel(double *, int) {{}} void kernel(float *out, int n) {FILL}"),
        (
            "kernel",
            f"void kernel(int *, int) {{}} void kernel(float (&out)[2][2], int n) {FILL_2D}",
        ),
        ("k<float, x>", f"template <class T, int X> void k(T *out, int n) {FILL}"),
        ("kernel", f"template <class T, int N> void kernel(T (&out)[N], int n) {FILL}"),
        ("kernel", f"void kernel(float *out, int n, int = 0) {FILL}"),
    ],
    ids=["static", "c", "namespace", "overload", "overload-2d", "template", "deduced", "default"],
)
def test_cpp_is_called_however_it_is_declared(tmp_path, name, source):
    options = ["-std=c++11", "-Wall", "-Wextra", "-Werror"]
    assert_right(project(tmp_path, "cpp", source, name, CompilerOptions=options))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("void kernel(double *, int) {}", "“out”, an array of float with length 4, does not fit"),
        ("void kernel(float (&)[5], int) {}", "does not fit parameter 1"),
        ("void kernel(float *, float) {}", "“n”, a scalar of int32, does not fit parameter 2"),
        ("void kernel(float *) {}", "“kernel” cannot be called with the project's arguments"),
        ("void other(float *, int) {}", "“kernel” cannot be called with the project's arguments"),
        ("\n\nvoid kernel(float *, int) { oops; }", "kernel.cpp:3:"),
    ],
)
def test_a_cpp_mismatch_is_explained(tmp_path, source, message):
    """A macro hides the function from the project's own check, which leaves it to the compiler."""
    hidden = source.replace("kernel", "JOIN(ker, nel)")
    options = ["-DJOIN(a,b)=a##b"]
    assert message in failure(project(tmp_path, "cpp", hidden, CompilerOptions=options))


def test_cpp_configurations_do_not_share_static_variables(tmp_path):
    source = """template <class T> T first(T value) { static T kept = value; return kept; }
    double kernel() { return first(x + 0.0); }"""
    keys = {"Timing": "returned", "Arguments": [], "ReferenceArguments": None}
    path = project(tmp_path, "cpp", source, values=[3, 1, 2], **keys)
    assert tune(path)["best"]["configuration"] == {"x": 1}
    assert sorted(result["times"]["runtimes"][0] for result in t4_results(path)) == [1, 2, 3]


def test_parameters_with_common_names_do_not_break_the_wrapper(tmp_path):
    parameters = {name: [1] for name in ("type", "value", "Size", "T", "N")}
    source = "float kernel(float *out) { out[0] = type + value + Size + T + N; return 1; }"
    keys = {"Language": "C++", "ReferenceArguments": [reference("out", "5")]}
    assert_right(write_project(tmp_path, source, parameters, **keys))


def test_cpp_takes_wide_scalars_by_value(tmp_path):
    source = """#include <complex>
    struct Pair { int a; float b; };
    struct Half { unsigned short bits; };
    typedef float Four __attribute__((vector_size(16)));
    void kernel(float *out, bool yes, std::complex<float> z, Four v, Pair p, Half h, int *none) {
      out[0] = yes && !none && h.bits == 0x3c00 ? 7 : 0;
      out[1] = z.real() + 2 * z.imag();
      out[2] = v[3] + x;
      out[3] = p.a + p.b;
    }"""
    fields = [scalar("a", 3), scalar("b", 4, "float")]
    fields = [{k: v for k, v in field.items() if k != "MemoryType"} for field in fields]
    arguments = [
        array("out", 4),
        scalar("yes", 1, "bool"),
        scalar("z", [1, 3], "complex64"),
        scalar("v", [0, 0, 0, 5], "float4"),
        {"Name": "p", "Type": "custom", "MemoryType": "Scalar", "Fields": fields},
        scalar("h", 1, "half"),
        NULL,
    ]
    assert_right(project(tmp_path, "cpp", source, Arguments=arguments))


def test_c_takes_bool_complex_and_null(tmp_path):
    source = """#include <complex.h>
    void kernel(float *out, _Bool yes, double complex z, float complex w, float *none) {
      for (int i = 0; i < 4; i++) out[i] = yes && !none ? creal(z * w) : 0;
    }"""
    z, w = scalar("z", [1, 3], "complex128"), scalar("w", "[1, -x]", "complex64")
    arguments = [array("out", 4), scalar("yes", 1, "bool"), z, w, NULL]
    assert_right(project(tmp_path, "c", source, Arguments=arguments))


def test_c_refuses_a_value_whose_passing_is_unknown(tmp_path):
    source = "typedef struct { float a, b; } float2;\nvoid kernel(float *out, float2 v) {}"
    path = project(tmp_path, "c", source, Arguments=[array("out", 4), scalar("v", 1, "float2")])
    assert "“v” cannot be passed by value" in kdyno("run", path, status=2).stderr


def procedure(out="real :: out(4)", n="integer :: n", bind=""):
    return f"subroutine Kernel(out, n) {bind}\n{out}\n{n}\nout = n + x\nend subroutine\n"


def module(name, text):
    return f"module {name}\ncontains\n{text}end module\n"


FIXED_FORM = """C A comment.
      SUBROUTINE KERNEL(OUT, N)
      REAL OUT(4)
      OUT = N +
     &  x
      N = 0
      END
"""
OPENMP = """subroutine kernel(out, n)
use omp_lib
real :: out(4)
!$omp parallel do num_threads(2)
do i = 1, 4
  out(i) = n + x + &
    omp_get_level() - 1
end do
end subroutine
"""


@needs_fortran
@pytest.mark.parametrize(
    ("extension", "name", "source"),
    [
        ("f90", "kernel", procedure()),
        ("f90", "KERNEL", module("m", procedure(n="integer, value :: n"))),
        ("f90", "b::kernel", module("a", procedure(n="real :: n")) + module("b", procedure())),
        ("f90", "kernel", module("m", procedure(bind='bind(C, name="Other")'))),
        ("f90", "Other", procedure(n="integer, value :: n", bind='bind(C, name="Other")')),
        ("f", "kernel", FIXED_FORM),
        ("f90", "kernel", "\ufeff" + OPENMP.replace("\n", "\r\n")),
    ],
    ids=["external", "module-value", "qualified", "bind", "label", "fixed", "openmp-crlf"],
)
def test_fortran_is_called_however_it_is_declared(tmp_path, extension, name, source):
    assert_right(project(tmp_path, extension, source, name))


@needs_fortran
@pytest.mark.parametrize(
    ("source", "message"),
    [
        (procedure(out="real(8) :: out(4)"), "the dummy argument “out” is real(kind=8)"),
        (module("m", procedure(out="real :: out(:)")), "“out” is assumed-shape"),
        (procedure(n="integer :: n(4)"), "“n” must be an array"),
        (module("a", procedure()) + module("b", procedure()), "several procedures"),
        ("subroutine other\nend", "no public procedure named “kernel”"),
        (procedure(n="integr :: n"), "kernel.f90:3:"),
    ],
    ids=["type", "shape", "scalar", "ambiguous", "unknown", "syntax"],
)
def test_a_fortran_mismatch_is_explained(tmp_path, source, message):
    assert message in failure(project(tmp_path, "f90", source))


@needs_fortran
@pytest.mark.parametrize("kind", [4, 8])
def test_a_fortran_function_returns_its_time_and_cannot_change_a_scalar(tmp_path, kind):
    source = f"""real({kind}) function kernel(out, n)
    real :: out(4)
    out = n + x
    kernel = n
    n = n - 1
    end function"""
    path = project(tmp_path, "f90", source, Timing="returned")
    assert assert_right(path)["best"]["time_ms"] == 5


@needs_fortran
def test_sources_in_three_languages_are_linked(tmp_path):
    files = {
        "first.f90": "module first\ninteger, parameter :: a = x\nend module\n",
        "second.f90": "module second\nuse first\ninteger, parameter :: b = a\nend module\n",
        "one.c": "int two(void);\nint one(void) { return two() - x; }\n",
        "two.cpp": '#include <string>\nextern "C" int two() { return std::stoi("2"); }\n',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    source = """subroutine kernel(out, n)
    use second
    interface
      integer function one() bind(C)
      end function
    end interface
    real :: out(4)
    out = n + b + one()
    end subroutine"""
    keys = {"SourceFiles": list(files), "CompilerOptions": ["-std=f2008"]}
    assert_right(project(tmp_path, "f90", source, **keys))


def cc(folder, source, *options):
    command = ["cc", "-fPIC", "-xc", "-", *options]
    subprocess.run(command, input=source, text=True, cwd=folder, check=True)


def test_objects_archives_and_libraries_are_linked(tmp_path):
    cc(tmp_path, "int a(void) { return 1; }", "-c", "-o", "a.o")
    cc(tmp_path, "int b(void) { return 2; }", "-c", "-o", "b.o")
    subprocess.run(["ar", "rc", "libb.a", "b.o"], cwd=tmp_path, check=True)
    cc(tmp_path, "int c(void) { return 4; }", "-shared", "-Wl,-soname,libc4.so.1", "-o", "c.so")
    source = """int a(void), b(void), c(void);
    void kernel(float *out, int n) { for (int i = 0; i < 4; i++) out[i] = a() + b() + c(); }"""
    assert_right(project(tmp_path, "c", source, SourceFiles=["a.o", "libb.a", "c.so"]))


def test_an_error_in_a_linked_source_names_it(tmp_path):
    (tmp_path / "more.c").write_text("\nint broken = ;\n")
    path = project(tmp_path, "c", f"void kernel(float *out, int n) {FILL}", SourceFiles=["more.c"])
    assert "more.c:2:" in failure(path)


def prebuilt(folder, name):
    keys = {"KernelName": name, "KernelFile": "lib.so", "Arguments": [scalar("n", "x")]}
    path = write_project(folder, "", **keys)
    cc(
        folder,
        '#include <stdio.h>\nfloat f(int n) { puts(""); return n; }',
        "-shared",
        "-o",
        "lib.so",
    )
    return path


def test_a_prebuilt_kernel_takes_parameters_as_scalars(tmp_path):
    best = tune(prebuilt(tmp_path, "f"))["best"]
    assert (best["configuration"], best["time_ms"]) == ({"x": 1}, 1)


@pytest.mark.parametrize("name", ["absent", "puts"])
def test_an_unknown_symbol_is_one_error(tmp_path, name):
    errors = kdyno("tune", prebuilt(tmp_path, name), status=2).stderr
    assert errors.count(f"lib.so has no symbol named “{name}”") == 1


def generated(folder, script, interpreter=sys.executable):
    (folder / "generate.py").write_text(script)
    path = write_project(folder, "", Generator=[interpreter, "generate.py"])
    document = json.loads(path.read_text())
    del document["KernelSpecification"]["KernelFile"]
    path.write_text(json.dumps(document))
    return path


def test_a_generator_is_given_each_configuration(tmp_path):
    script = """import json, sys
print("float kernel(float *out) { out[0] = 1; return 10 - %d; }" % json.load(sys.stdin)["x"])"""
    best = tune(generated(tmp_path, script))["best"]
    assert (best["configuration"], best["time_ms"]) == ({"x": 3}, 7)


def test_a_failing_generator_has_its_say(tmp_path):
    assert "ValueError: too wide" in failure(generated(tmp_path, "raise ValueError('too wide')"))


def test_a_missing_generator_is_an_error(tmp_path):
    errors = failure(generated(tmp_path, "", "no-such-interpreter"))
    assert "no-such-interpreter" in errors and "Install it" in errors


def test_host_code_is_shown_as_source_or_assembly(tmp_path):
    path = project(tmp_path, "cpp", f"void kernel(float *out, int n) {FILL}")
    assert "#define x 2\n" in kdyno("inspect", path, "--emit", "source").stdout
    assert "_Z6kernelPfi:" in kdyno("inspect", path, "--emit", "asm").stdout
    assert "“source” and “asm”" in kdyno("inspect", path, "--emit", "ptx", status=2).stderr


@needs_nvcc
def test_nvcc_builds_host_code_that_launches_kernels(tmp_path, monkeypatch):
    source = """__global__ void fill(float *out) { out[0] = x; }
    void kernel(float *out, int n) { fill<<<1, 1>>>(out); }"""
    path = project(tmp_path, "cu", source)
    assert ".entry _Z4fillPf" in kdyno("inspect", path, "--emit", "ptx").stdout
    # With no GPU in sight the launch fails, which the kernel does not check and the wrapper must.
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "CUDA reported an error" in kdyno("run", path, status=1).stderr


def test_missing_compilers_come_with_their_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    listed = kdyno("devices", "--json")
    cpu = next(device for device in json.loads(listed.stdout)["devices"] if device["id"] == "cpu")
    assert cpu["languages"] == ["C"]
    assert "apt install gfortran" in listed.stdout + listed.stderr
