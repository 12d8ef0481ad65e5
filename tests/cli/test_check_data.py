"""Data that can tell right from wrong: varied inputs, poisoned outputs and tinted guards."""

import pytest
from elementwise import N, faults, random_input, vector, write_elementwise
from programs import ONE_COMPILER, kdyno
from projects import reference, scalar, write_project

OUT = vector("out", "WriteOnly")
ONES = vector("in", "ReadOnly", FillType="Constant", FillValue=1)
# MODE 1 is right only while all inputs are the same.
SKIPS_WORK = "out[i] = 1 + in[i] + in[MODE ? i : (i + 1) % n];"
ZERO_FILL = {"FillType": "Constant", "FillValue": 0}


def test_an_input_with_no_fill_is_varied(tmp_path, language):
    project = write_elementwise(tmp_path, language, SKIPS_WORK, [OUT, vector("in", "ReadOnly")])
    assert faults(project).keys() == {1}


@pytest.mark.parametrize(
    "source",
    [
        ONES,
        vector("in", "ReadOnly", **ZERO_FILL),
        vector("in", "ReadWrite", FillValue=2),
        vector("in", "ReadOnly", FillType="Generator", DataSource="3"),
        vector("in", "ReadOnly", element="int32", FillValue=7),
        vector("in", "ReadOnly", element="double"),
    ],
    ids=["ones", "zeros", "read-write", "generator", "integers", "doubles"],
)
def test_constant_inputs_of_any_kind_are_varied_too(tmp_path, source):
    assert faults(write_elementwise(tmp_path, "C", SKIPS_WORK, [OUT, source])).keys() == {1}


def test_a_stated_reference_does_not_excuse_constant_inputs(tmp_path):
    expected = [reference("out", "3")]
    project = write_elementwise(tmp_path, "C", SKIPS_WORK, [OUT, ONES], ReferenceArguments=expected)
    assert "With varied data" in faults(project)[1]


def test_a_reference_kernel_judges_the_varied_data(tmp_path):
    """The baseline is the wrong one here."""
    body = SKIPS_WORK.replace("MODE", "!MODE")
    right = {"KernelFile": "right.c", "KernelName": "k"}
    project = write_elementwise(tmp_path, "C", body, [OUT, ONES], ReferenceKernel=right)
    (tmp_path / "right.c").write_text((tmp_path / "kernel.c").read_text().replace("!MODE", "0"))
    assert faults(project).keys() == {0}


def test_each_scalar_is_judged_by_its_own_reference_outputs(tmp_path):
    """There are more of them than the runner keeps on disk."""
    source = "float kernel(float *out, int n) { out[0] = n; return n; }\n"
    project = write_project(
        tmp_path,
        source,
        {"x": list(range(1, 18))},
        Arguments=[vector("out", "WriteOnly", 1), scalar("n", "x")],
        ReferenceKernel={"KernelFile": "right.c", "KernelName": "kernel"},
    )
    (tmp_path / "right.c").write_text(source)
    assert not faults(project)


def test_the_stated_data_is_what_is_timed(tmp_path):
    source = "float kernel(float *out, float *in) { out[0] = in[9]; return in[9] == 1 ? x : 50; }"
    project = write_project(tmp_path, source, Arguments=[vector("out", "WriteOnly", 1), ONES])
    assert "Time: 1.00 ms" in kdyno("tune", project).stdout


def test_indices_that_cannot_be_varied_stay_as_stated(tmp_path, language):
    body = "out[i] = in[MODE == 2 ? 0 : i] + table[at[i] * 1000000];"
    indices = vector("at", "ReadOnly", element="int32", **ZERO_FILL)
    arrays = [OUT, ONES, random_input("table", size=4), indices]
    if language != "C":  # a stray read so far away need not crash there
        body = body.replace(" * 1000000", "")
    assert faults(write_elementwise(tmp_path, language, body, arrays, modes=3)).keys() == {2}


def test_inputs_that_must_be_positive_are_varied_with_one_sign(tmp_path):
    body = "out[i] = sqrtf(in[i]) + logf(in[MODE ? i : (i + 1) % n]);"
    assert faults(write_elementwise(tmp_path, "C", body, [OUT, ONES])).keys() == {1}


def test_an_output_starts_poisoned(tmp_path, language):
    body = """if (MODE == 1) out[i] += in[i];
              else if (MODE == 2) { if (in[i] > 0.5f) out[i] = in[i]; }
              else out[i] = fmax(MODE == 3 ? out[i] : 0.f, in[i] * (in[i] > 0.5f));"""
    arrays = [vector("out", "WriteOnly", **ZERO_FILL), random_input(FillRange=[0, 1])]
    found = faults(write_elementwise(tmp_path, language, body, arrays, modes=4))
    assert found.keys() == {1, 2, 3} and "poison" in found[2]


def test_integer_outputs_start_poisoned(tmp_path):
    body = "if (MODE == 0 || i % 2) out[i] = i % 2;"
    arrays = [vector("out", "WriteOnly", element="int32")]
    assert faults(write_elementwise(tmp_path, "C", body, arrays)).keys() == {1}


def test_a_border_may_stay_untouched(tmp_path, language):
    """It may be given its fill too, but nothing else."""
    body = """if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];
              else if (MODE > 1) out[i] = MODE - 2;"""
    project = write_elementwise(tmp_path, language, body, [OUT, random_input()], modes=4)
    assert faults(project).keys() == {3}


def test_an_untouched_border_excuses_no_other_element(tmp_path):
    """MODE 1 skips the elements whose right value is the fill."""
    body = "if (i > 0 && (MODE == 0 || in[i] > 0.5f)) out[i] = in[i] * (in[i] > 0.5f);"
    project = write_elementwise(tmp_path, "C", body, [OUT, random_input(FillRange=[0, 1])])
    assert "poison" in faults(project)[1]


def test_a_baseline_may_add_into_its_output(tmp_path, language):
    body = "out[i] += MODE == 2 ? 2 * in[i] : in[i];"
    project = write_elementwise(tmp_path, language, body, [OUT, random_input()], modes=3)
    assert faults(project).keys() == {2}


def test_fortran_gets_the_same_data(tmp_path):
    source = """subroutine k(out, in, n) bind(c)
      integer, value :: n
      real :: out(n), in(n)
      if (MODE == 0) out = in + cshift(in, 1)
      if (MODE == 1) out = 2 * in
      if (MODE == 2) out = out + in + cshift(in, 1)
      if (MODE == 3) out = cshift(in, 1) + in
    end subroutine
    """
    keys = {"Language": "Fortran", "KernelName": "k", "KernelFile": "k.F90", "Timing": None}
    arguments = [OUT, ONES, scalar("n", N)]
    project = write_project(tmp_path, source, {"MODE": [0, 1, 2, 3]}, Arguments=arguments, **keys)
    assert faults(project).keys() == {1, 2}


@pytest.mark.parametrize("body", ["out[i] = sqrt(-1 - fabs(in[i]));", "", "out[i] = 1 / 0.f;"])
def test_a_baseline_that_writes_no_number_checks_nothing(tmp_path, body):
    project = write_elementwise(tmp_path, "C", body, [OUT, random_input()])
    done = kdyno("tune", project, status=1)
    assert "nothing can be checked" in done.stderr and "Best" not in done.stdout


def test_a_read_outside_an_array_fails_where_it_can_change_an_output(tmp_path, language):
    body = """float stray = MODE == 1 ? in[i + 1] * 0.5f : MODE == 2 ? in[i - 1] * 0.5f : 0;
              out[i] = in[i] + (i == n - 1 && MODE == 1 || i == 0 && MODE == 2 ? stray : 0);
              if (MODE == 3 && i == n - 1) out[i] = fmax(in[i], in[n]);
              if (MODE == 4 && i == n - 1) out[i] = fmin(in[i], in[n]);"""
    project = write_elementwise(tmp_path, language, body, [OUT, random_input()], modes=5)
    assert faults(project).keys() == {1, 2, 3, 4}


def test_a_write_before_an_array_fails(tmp_path, language):
    body = "out[i] = in[i]; if (MODE && i == 0) out[-3] = 1;"
    project = write_elementwise(tmp_path, language, body, [OUT, random_input()])
    assert "out[-3], before the start" in faults(project)[1]


def test_a_baseline_that_reads_outside_leaves_no_winner(tmp_path, language):
    arrays = [OUT, random_input("table", size=64), random_input("at", element="int32")]
    project = write_elementwise(tmp_path, language, "out[i] = table[at[i]];", arrays)
    done = kdyno("tune", project, *ONE_COMPILER, status=1)
    assert "reads outside “table”" in done.stderr and "Best" not in done.stdout


USES_SCRATCH = (
    "work[MODE ? i : 0] = 2 * in[i]; out[i] = work[MODE ? i : 0]; if (MODE == 2) work[n] = 0;"
)


def test_a_failure_in_one_array_suggests_scratch(tmp_path):
    arrays = [OUT, vector("work", "ReadWrite"), random_input()]
    assert "AccessType Scratch" in faults(write_elementwise(tmp_path, "C", USES_SCRATCH, arrays))[1]


def test_an_array_that_is_nearly_right_is_not_taken_for_scratch(tmp_path):
    body = "out[i] = in[i]; speed[i] = 2 * in[i] + MODE * 1e-3f;"
    arrays = [OUT, vector("speed", "WriteOnly"), random_input()]
    assert "Scratch" not in faults(write_elementwise(tmp_path, "C", body, arrays))[1]


def test_scratch_is_guarded_but_not_compared(tmp_path):
    arrays = [OUT, vector("work", "Scratch"), random_input()]
    found = faults(write_elementwise(tmp_path, "C", USES_SCRATCH, arrays, modes=3))
    assert found.keys() == {2} and "past the end" in found[2]


PARTIAL_SUMS = """if (i == 0) for (int p = 0; p <= MODE; p++) sums[p] = 0;
                  if (MODE < 3 || i > 0) sums[i % (MODE + 1)] += in[i];"""


@pytest.mark.parametrize("access", ["WriteOnly", "ReadWrite"])
@pytest.mark.parametrize("element", ["float", "int32"])
def test_partial_results_are_compared_by_their_sum(tmp_path, access, element):
    arrays = [vector("sums", access, 8, element), random_input(element=element, FillRange=[1, 9])]
    project = write_elementwise(tmp_path, "C", PARTIAL_SUMS, arrays, modes=4)
    assert "CompareBy Sum" in faults(project)[1]
    arrays[0]["CompareBy"] = "Sum"
    assert faults(write_elementwise(tmp_path, "C", PARTIAL_SUMS, arrays, modes=4)).keys() == {3}


def test_a_sum_that_is_right_by_accident_is_not_suggested(tmp_path):
    """MODE 1 skips work, and 2 gives the right results in another order."""
    body = "out[MODE == 2 ? n - 1 - i : i] = in[i] + in[MODE == 1 ? i : (i + 1) % n];"
    found = faults(write_elementwise(tmp_path, "C", body, [OUT, random_input()], modes=3))
    assert "CompareBy" not in found[1] and "Sorted" in found[2]


def test_results_in_any_order_are_compared_sorted(tmp_path):
    body = "out[MODE ? n - 1 - i : i] = in[MODE == 2 && i == 5 ? 6 : i];"
    arrays = [vector("out", "WriteOnly", CompareBy="Sorted"), random_input()]
    found = faults(write_elementwise(tmp_path, "C", body, arrays, modes=3))
    assert found.keys() == {2} and "once sorted" in found[2]
