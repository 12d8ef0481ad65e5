"""Whatever a build uses, a change to it gives a new build and a new measurement."""

import json
import os
import shutil
import subprocess

import pytest
from programs import ONE_COMPILER, RUNNER, kdyno, t4_results, tune
from projects import array, reference
from timed import list_times, write_files, write_kernel

# Only the last configuration, which is not the baseline, depends on anything.
ONE_USES = (
    "#if x == 2\n%s\n#endif\n"
    "float kernel(float *out) { *out = 1;\n#if x == 2\nreturn %s;\n#endif\nreturn x; }"
)
CALLS_LIBRARY = ONE_USES % ("int helper(void);", "helper()")
# Includes tile_2.h, whose name is nowhere in the text.
COMPUTED_INCLUDE = "#define S(a) #a\n#define NAME(n) S(tile_##n.h)\n#include NAME(2)"


@pytest.fixture
def far(tmp_path, monkeypatch):
    """A folder outside the project, at the start of PATH."""
    folder = tmp_path / "far"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return folder


def shell(folder, command):
    subprocess.run(command, shell=True, check=True, cwd=folder)


def write_program(path, text):
    path.write_text(text)
    path.chmod(0o755)


def build_library(folder, value, name="help", source="int helper(void) { return %d; }", more=""):
    folder.mkdir(exist_ok=True)
    (folder / "library.c").write_text(source % value)
    shell(folder, f"cc -fPIC -shared library.c -o lib{name}.so {more}")


def follows(project, change):
    """`change` makes the last configuration's time what it is given."""
    for value in (10, 20):
        change(value)
        assert list_times(project) == [3, 1, value]
    assert tune(project)["measured"] == 0


def test_a_system_header_that_no_scanner_could_name(tmp_path, far):
    source = ONE_USES % (COMPUTED_INCLUDE, "VALUE")
    project = write_kernel(tmp_path / "project", {"k.c": source}, CompilerOptions=f"-I{far}")
    follows(project, lambda value: (far / "tile_2.h").write_text(f"#define VALUE {value}"))


def test_such_a_header_in_the_project(tmp_path):
    source = ONE_USES % (COMPUTED_INCLUDE, "VALUE")
    project = write_kernel(tmp_path, {"k.c": source})
    follows(project, lambda value: (tmp_path / "tile_2.h").write_text(f"#define VALUE {value}"))


def test_a_header_that_only_the_runners_environment_leads_to_is_hidden(tmp_path, far):
    runner = far / "runner"
    write_program(runner, f'#!/bin/sh\nCPATH={far}/20:{far}/10 exec {RUNNER} "$@"\n')
    project = write_kernel(tmp_path / "project", {"k.c": ONE_USES % ("#include <a/b.h>", "VALUE")})
    for value in (10, 20):
        write_files(far, {f"{value}/a/b.h": f"#define VALUE {value}"})
        assert list_times(project, "--runner", runner) == [3, 1, value]


@pytest.mark.parametrize("kind", ["shared", "static", "hidden", "indirect"])
def test_a_library(tmp_path, far, monkeypatch, kind):
    monkeypatch.setenv("LIBRARY_PATH", f"{far}/20:{far}/10:{far}")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{far}/20:{far}/10:{far}")

    def change(value):
        if kind == "static":
            (far / "help.c").write_text(f"int helper(void) {{ return {value}; }}")
            shell(far, "cc -fPIC -c help.c && ar rc libhelp.a help.o")
        elif kind == "indirect":
            build_library(far, value, "inner", "int inner(void) { return %d; }")
            if value == 10:
                outer = "int inner(void); int helper(void) { return inner() + %d; }"
                build_library(far, 0, source=outer, more="-linner")
        else:
            build_library(far / str(value) if kind == "hidden" else far, value)

    follows(write_kernel(tmp_path / "p", {"k.c": CALLS_LIBRARY}, CompilerOptions="-lhelp"), change)


def test_a_library_that_was_missing(tmp_path, far):
    keys = {"CompilerOptions": [f"-L{far}", "{'-lhelp' if x == 2 else ''}"]}
    project = write_kernel(tmp_path / "project", {"k.c": CALLS_LIBRARY}, **keys)
    assert list_times(project) == [3, 1, "compile"]
    follows(project, lambda value: build_library(far, value))


@pytest.mark.parametrize("options", ["-Wl,-Llibs -lhelp", "@options.txt"])
def test_a_library_of_the_project_that_an_option_leads_to(tmp_path, options):
    files = {"k.c": CALLS_LIBRARY, "options.txt": "-Llibs -lhelp", "libs/README": ""}

    def change(value):
        (tmp_path / "help.c").write_text(f"int helper(void) {{ return {value}; }}")
        shell(tmp_path, "cc -fPIC -c help.c && ar rc libs/libhelp.a help.o")

    follows(write_kernel(tmp_path, files, CompilerOptions=options), change)


def test_what_a_prebuilt_library_needs(tmp_path, far):
    build_library(far, 0)
    source = "int helper(); float kernel(float *o, int x) { *o=1; return x == %d ? helper() : x; }"
    arguments = [array("out"), {"Name": "x", "Type": "int32", "FillValue": "x"}]
    project = write_kernel(tmp_path / "p", {"libk.so": ""}, Arguments=arguments)
    build_library(tmp_path / "p", 2, "k", source, f"-L{far} -Wl,-rpath,{far} -lhelp")
    follows(project, lambda value: build_library(far, value))


USES_MODULE = (
    "real function kernel(out)\nUSE Sizes\nreal :: out(1)\n"
    "out = 1\nkernel = merge(n, x, x == 2)\nend"
)
MODULE = "module sizes\ninteger, parameter :: n = %d\nend module\n"


@pytest.mark.parametrize("is_relative", [False, True])
def test_a_fortran_module(tmp_path, is_relative):
    modules = tmp_path / "modules"
    options = "-Imodules" if is_relative else f"-I{modules}"

    def change(value):
        write_files(modules, {"sizes.f90": MODULE % value})
        shell(modules, "gfortran -c sizes.f90")

    follows(write_kernel(tmp_path, {"k.f90": USES_MODULE}, CompilerOptions=options), change)


def test_an_old_module_file_does_not_hide_the_linked_source(tmp_path):
    files = {"k.f90": USES_MODULE, "sizes.f90": MODULE % 5}
    project = write_kernel(tmp_path, files, SourceFiles="sizes.f90")
    shell(tmp_path, "gfortran -c sizes.f90")
    follows(project, lambda value: (tmp_path / "sizes.f90").write_text(MODULE % value))


@pytest.mark.parametrize("name", ["mycc", "gcc"])
@pytest.mark.parametrize("reads_flags", [False, True])
def test_a_compiler_wrapper(tmp_path, far, name, reads_flags):
    real = os.path.realpath(shutil.which("cc"))
    write_program(far / name, f'#!/bin/sh\nexec {real} $(cat {far}/flags) "$@"\n')

    def change(value):
        if reads_flags:
            (far / "flags").write_text(f"-DVALUE={value}")
        else:
            write_program(far / name, f'#!/bin/sh\nexec {real} -DVALUE={value} "$@"\n')

    follows(write_kernel(tmp_path / "p", {"k.c": ONE_USES % ("", "VALUE")}, Compiler=name), change)


def test_a_generator_on_the_path(tmp_path, far):
    script = "#!/bin/sh\necho 'float kernel(float *out) { *out = 1; return x == 2 ? %d : x; }'\n"
    project = write_kernel(tmp_path / "project", {"k.c": ""}, Generator="mygen")
    follows(project, lambda value: write_program(far / "mygen", script % value))


def test_a_module_that_a_generator_imports_for_one_configuration(tmp_path, far, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(far))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    script = """import json, sys
x = json.load(sys.stdin)["x"]
if x == 2:
    from table import x
print(f"float kernel(float *out) {{ *out = 1; return {x}; }}")"""
    files = {"k.c": "", "gen.py": script}
    project = write_kernel(tmp_path / "project", files, Generator="python3 gen.py")
    # Python tells a changed source by its size and its time in seconds.
    follows(project, lambda value: (far / "table.py").write_text(f"x = {value}" + "\n" * value))


def test_a_library_of_the_reference_kernel(tmp_path, far, monkeypatch):
    monkeypatch.setenv("LIBRARY_PATH", str(far))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(far))
    files = {
        "k.c": "float kernel(float *out) { return out[0] = x; }",
        "plain.c": "int helper(void); float kernel(float *out) { return out[0] = helper(); }",
    }
    plain = {"KernelName": "kernel", "KernelFile": "plain.c", "CompilerOptions": "-lhelp"}
    project = write_kernel(tmp_path / "project", files, ReferenceKernel=plain)
    for value in (1, 2):
        build_library(far, value)
        assert tune(project)["best"]["configuration"] == {"x": value}


def test_an_opencl_header_that_no_scanner_could_name(tmp_path, far):
    source = COMPUTED_INCLUDE + "\n"
    source += "__kernel void fill(__global float *out) { out[0] = x == WRONG ? 0 : 1; }"
    keys = {"Language": "OpenCL", "KernelName": "fill", "Timing": None, "GlobalSize": {"X": "1"}}
    keys |= {"ReferenceArguments": [reference("out", "1")], "LocalSize": {"X": "1"}}
    project = write_kernel(tmp_path / "p", {"k.cl": source}, CompilerOptions=f"-I{far}", **keys)
    for wrong in (1, 2):
        (far / "tile_2.h").write_text(f"#define WRONG {wrong}\n")
        tune(project, *ONE_COMPILER)
        failed = [r["configuration"] for r in t4_results(project) if r["invalidity"] != "correct"]
        assert failed == [{"x": wrong}]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA toolkit")
def test_a_cached_cuda_build_follows_a_header_outside_the_project(tmp_path, far):
    source = "#include <size.h>\n__global__ void kernel(float *out) {\n"
    source += "__shared__ volatile float a[SIZE];\n"
    keys = {"Language": "CUDA", "Timing": None, "GlobalSize": {"X": "1"}, "LocalSize": {"X": "1"}}
    files = {"k.cu": source + "out[0] = a[threadIdx.y]; }"}
    project = write_kernel(tmp_path / "project", files, CompilerOptions=f"-I{far}", **keys)
    for size in (100, 200):
        (far / "size.h").write_text(f"#define SIZE {size}\n")
        for is_cached in (False, True):
            shown = json.loads(kdyno("inspect", project, "--arch", "sm_90", "--json").stdout)
            assert (shown["shared_bytes"], "cached_build" in shown) == (4 * size, is_cached)


@pytest.mark.parametrize("options", ["", "-flto", "-fuse-ld=bfd -lpthread", "-MMD -MP"])
def test_the_lists_stay_out_of_the_log(tmp_path, options):
    files = {"k.c": "#include <stdio.h>\nfloat kernel(float *out) { *out = 1; return x; }"}
    done = kdyno("inspect", write_kernel(tmp_path, files, CompilerOptions=options))
    assert ".o\n" not in done.stdout + done.stderr and "libc" not in done.stdout + done.stderr


def test_a_header_that_only_a_linked_cpp_source_reaches(tmp_path, far):
    other = COMPUTED_INCLUDE + "\n"
    files = {"k.cpp": CALLS_LIBRARY, "other.cpp": other + "int helper() { return VALUE; }"}
    project = write_kernel(
        tmp_path / "p", files, SourceFiles="other.cpp", CompilerOptions=f"-I{far}"
    )
    follows(project, lambda value: (far / "tile_2.h").write_text(f"#define VALUE {value}"))


def test_a_large_header_that_keeps_its_size_and_time(tmp_path, far):
    def change(value):
        (far / "tile_2.h").write_text(f"#define VALUE {value}" + "\n" * (1 << 20))
        os.utime(far / "tile_2.h", (0, 0))

    source = ONE_USES % (COMPUTED_INCLUDE, "VALUE")
    follows(write_kernel(tmp_path / "project", {"k.c": source}, CompilerOptions=f"-I{far}"), change)


READERS = {
    "fopen": 'FILE *f = fopen(PATH, "r"); fread(text, 1, 2, f); fclose(f);',
    "open": "int f = open(PATH, O_RDONLY); read(f, text, 2); close(f);",
    "dlopen": 'strcpy(text, dlsym(dlopen(LIBRARY, RTLD_NOW), "text"));',
}


@pytest.mark.parametrize("reader", READERS)
def test_a_file_that_the_kernel_opens(tmp_path, far, reader):
    def change(value):
        (far / "table").write_text(str(value))
        build_library(far, value, source='char text[] = "%d";')

    headers = "".join(
        f"#include <{h}.h>\n" for h in ["dlfcn", "fcntl", "stdio", "stdlib", "string", "unistd"]
    )
    helper = f"""{headers}#define PATH "{far}/table"
#define LIBRARY "{far}/libhelp.so"
int helper(void) {{
  char text[3] = "";
  {READERS[reader]}
  FILE *log = fopen(PATH ".log", "a");
  fputs(text, log), fclose(log), fclose(fopen(PATH ".log", "r"));
  return atoi(text);
}}"""
    follows(write_kernel(tmp_path / "project", {"k.c": ONE_USES % (helper, "helper()")}), change)
