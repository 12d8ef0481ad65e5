"""Arrays that a kernel reaches through a struct, in each language that has such structs."""

import pytest
from cuda_double import use_double
from programs import ONE_COMPILER, t4_results, tune
from projects import array, reference, write_project

STRUCT = "struct Job { int n; const float *in; float factor; float *out; };\n"
# Mode 1 is wrong, mode 2 writes past its output, and mode 3 changes its input.
BODY = """{
  for (int i = 0; i < JOB.n + (MODE == 2); i++)
    JOB.out[i] = JOB.factor * JOB.in[i % 8] + (MODE == 1);
  if (MODE == 3) ((float *)JOB.in)[0] = 7;
}"""
FORTRAN = """subroutine kernel(job) bind(c)
  use iso_c_binding
  type, bind(c) :: job_type
    integer(c_int) :: n
    type(c_ptr) :: in
    real(c_float) :: factor
    type(c_ptr) :: out
  end type
  type(job_type) VALUE :: job
  real(c_float), pointer :: in(:), out(:)
  call c_f_pointer(job%in, in, [job%n])
  call c_f_pointer(job%out, out, [job%n + 1])
  out(:job%n) = job%factor * in + merge(1, 0, MODE == 1)
  if (MODE == 2) out(job%n + 1) = 1
  if (MODE == 3) in(1) = 7
end subroutine
"""
FILES = {"C": "kernel.c", "C++": "kernel.cpp", "Fortran": "kernel.F90", "CUDA": "kernel.cu"}


def write_source(language, by_pointer):
    if language == "Fortran":
        return FORTRAN.replace("VALUE", "" if by_pointer else ", value")
    head = "__global__ " if language == "CUDA" else ""
    parameter = "const struct Job *job" if by_pointer else "struct Job job"
    body = BODY.replace("JOB.", "job->" if by_pointer else "job.")
    return f"{STRUCT}{head}void kernel({parameter}) {body}"


def write(folder, language, by_pointer, modes, **keys):
    fields = [
        {"Type": "int32", "FillValue": 8},
        {"Type": "pointer", "Argument": "in"},
        {"Type": "float", "FillValue": 2},
        {"Type": "pointer", "Argument": "out"},
    ]
    arguments = [
        array("in", 8, "ReadOnly", FillType="Generator", DataSource="i"),
        {"Name": "job", "Type": "custom", "Fields": fields, "ByPointer": by_pointer},
        array("out", 8),
    ]
    if language == "CUDA":
        keys |= {"GlobalSize": {"X": 1}, "LocalSize": {"X": 1}}
    return write_project(
        folder,
        write_source(language, by_pointer),
        {"MODE": modes},
        Language=language,
        KernelFile=FILES[language],
        Timing=None,
        Iterations=2,
        Arguments=arguments,
        **keys,
    )


def run(project):
    tune(project, "--strategy", "exhaustive", *ONE_COMPILER)
    return sorted(t4_results(project), key=lambda result: result["configuration"]["MODE"])


@pytest.mark.parametrize("by_pointer", [False, True])
@pytest.mark.parametrize("language", FILES)
def test_held_arrays_are_filled_guarded_and_checked(
    tmp_path, monkeypatch, tmp_path_factory, language, by_pointer
):
    if language == "CUDA":
        use_double(monkeypatch, tmp_path_factory)
    modes = [0, 1] if by_pointer else [0, 1, 2, 3]
    expected = [reference("out", "2 * i")]
    right, *wrong = run(write(tmp_path, language, by_pointer, modes, ReferenceArguments=expected))
    assert right["invalidity"] == "correct"
    for result, words in zip(wrong, ["out[0]", "past the end of", "in[0]"], strict=False):
        assert result["invalidity"] == "correctness" and words in result["message"], result


def test_a_reference_in_c_takes_a_cuda_kernels_struct(tmp_path, monkeypatch, tmp_path_factory):
    use_double(monkeypatch, tmp_path_factory)
    (tmp_path / "plain.c").write_text(write_source("C", False).replace("MODE", "0"))
    plain = {"Language": "C", "KernelFile": "plain.c", "KernelName": "kernel"}
    results = run(write(tmp_path, "CUDA", False, [1, 0], ReferenceKernel=plain))
    assert [result["invalidity"] for result in results] == ["correct", "correctness"]
