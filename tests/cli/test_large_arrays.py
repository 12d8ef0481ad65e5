"""Arrays of a MiB and more stay on their device, and are checked there as strictly as any."""

import json

import pytest
from cuda_double import use_double
from opencl_double import use_layer
from programs import kdyno, t4_results, tune
from projects import CUDA_KERNEL, array, scalar, write_project

N = (1 << 18) + 5
BYTES = 4 * N
# One thread does it all. `loose` is an input that is not declared read-only, and out[0] a border.
BODY = """(GLOBAL float *out, GLOBAL float *in, GLOBAL float *loose, GLOBAL int *count, int n,
   int mode) {
  int is_repeated = out[1] == in[1] * 3 + loose[1];
  for (int i = 1; i < n; i++) {
    if (mode != 3 || i != n / 2)
      out[i] = (in[i] * 3 + loose[i]) * (mode == 1 ? 1.00001f : 1);
    count[i] += 2;
  }
  if (mode == 2) out[n - 1] += 0.01f;
  if (mode == 4 || (mode == 6 && is_repeated)) in[0] = 9;
  if (mode == 7) in[5] = -in[5];
  if (mode == 8) out[n] = 1;
  if (mode == 9) loose[7] = 9;
  if (mode == 11) count[n - 1]--;
}"""
WRONG = {
    2: f"out[{N - 1}]: expected",
    3: "That is the poison",
    4: "changed the read-only input in[0]",
    6: "changed the read-only input in[0]",
    7: "changed the read-only input in[5]",
    8: f"wrote to out[{N}], past the end",
    9: "loose[7]: expected",
    11: f"count[{N - 1}]: expected",
}
LAUNCH = {"GlobalSize": {"X": "1"}, "LocalSize": {"X": "1"}}
LANGUAGES = {
    "c": ("#define GLOBAL\nvoid k", {"Timing": None}),
    "cuda": ("#define GLOBAL\n__global__ void k", CUDA_KERNEL | LAUNCH),
    "opencl": (
        "#define GLOBAL __global\n__kernel void k",
        {"Language": "OpenCL", "KernelFile": "kernel.cl", "Timing": None, **LAUNCH},
    ),
}


def write(folder, language, modes):
    head, keys = LANGUAGES[language]
    random = {"FillType": "Random", "FillValue": 1}
    arguments = [
        array("out", N),
        array("in", N, "ReadOnly", **random, RandomSeed=1),
        array("loose", N, "ReadWrite", **random, RandomSeed=2),
        array("count", N, "ReadWrite", "int32", FillType="Random", FillValue=100),
        scalar("n", N),
        scalar("mode", "MODE"),
    ]
    keys = keys | {"KernelName": "k", "Arguments": arguments, "Iterations": 3}
    return write_project(folder, head + BODY, {"MODE": list(modes)}, **keys)


def search(project):
    tune(project, "--strategy=exhaustive", "--power=none", "--jobs=1")
    return {result["configuration"]["MODE"]: result for result in t4_results(project)}


def assert_verdicts(project):
    for mode, result in search(project).items():
        assert result["invalidity"] == ("correctness" if mode in WRONG else "correct"), result
        assert WRONG.get(mode, "") in result.get("message", "")


@pytest.fixture
def bus(monkeypatch, tmp_path, tmp_path_factory):
    """Gives the driver's log, as lists of words."""
    use_double(monkeypatch, tmp_path_factory)
    monkeypatch.setenv("KDYNO_DOUBLE_LOG", str(log := tmp_path / "driver.log"))
    return lambda: [line.split()[2:] for line in log.read_text().splitlines()]


@pytest.mark.parametrize("language", ["c", "opencl"])
def test_each_mistake_is_found_and_spoils_no_other_configuration(tmp_path, language):
    assert_verdicts(write(tmp_path, language, range(13 if language == "c" else 6)))


def test_what_samples_do_to_an_input_is_seen_after_checks_on_further_data(tmp_path):
    project = write(tmp_path, "c", [0, 6])
    document = json.loads(project.read_text())
    # A constant input brings a check on varied data.
    document["KernelSpecification"]["Arguments"][2] = array("loose", N, "ReadOnly", FillValue=1)
    project.write_text(json.dumps(document))
    # The finals would see it too, so there are none.
    assert WRONG[6] in kdyno("run", project, "--set", "MODE=6", status=1).stdout


def test_a_gpu_imitated_on_pocl_finds_the_same(tmp_path, monkeypatch):
    use_layer(monkeypatch)
    monkeypatch.setenv("KDYNO_OPENCL_HABITS", "discrete")
    monkeypatch.setenv("KDYNO_DOUBLE_STORE", str(tmp_path))
    assert_verdicts(write(tmp_path / "project", "opencl", range(6)))


@pytest.mark.parametrize("room", [1 << 30, 5 * BYTES], ids=["roomy", "full"])
def test_cuda_finds_the_same(tmp_path, monkeypatch, bus, room):
    monkeypatch.setenv("KDYNO_DOUBLE_MEMORY", str(room))
    assert_verdicts(write(tmp_path / "project", "cuda", range(13)))


def test_no_array_crosses_the_bus_once_the_baseline_is_checked(tmp_path, bus):
    results = search(write(tmp_path / "project", "cuda", [0, 1, 5, 10]))
    assert {result["invalidity"] for result in results.values()} == {"correct"}
    launches, last_large, after = 0, 0, 0
    for what, *rest in bus():
        launches += [what, *rest] == ["launch", "_Z1kPfS_S_Piii"]
        if what in ("upload", "download") and int(rest[0]) >= BYTES:
            assert rest[1:] == ["pinned"]
            last_large, after = launches, 0
        elif what in ("upload", "download"):
            after += int(rest[0])
    # A launch on the stated data, three in sentinels, ten nudged, and the baseline's own check.
    assert last_large <= 15 < launches / 2
    assert after / (launches - last_large) < 200_000


def test_copies_give_way_to_a_kernel_that_needs_their_room(tmp_path, monkeypatch, bus):
    """The double's cache is flushed with 2 MiB, which only the finals ask for."""
    monkeypatch.setenv("KDYNO_DOUBLE_MEMORY", str(BYTES * 9 // 2))
    source = "__global__ void kernel(float *out, const float *in) { out[0] = in[5]; }"
    arguments = [array("out"), array("in", N * 8 // 5, "ReadOnly", FillType="Random", FillValue=1)]
    keys = CUDA_KERNEL | LAUNCH | {"Arguments": arguments}
    best = tune(write_project(tmp_path / "project", source, {"x": [1]}, **keys))["best"]
    assert best["cold_time_ms"] > 0
    assert any(words[:2] == ["launch", "kdyno_bounds"] for words in bus())


def test_a_small_mistake_shows_beside_so_much_data_that_nudges_are_few(tmp_path):
    source = """float kernel(float *out, float *in, float *pad) {
      for (int i = 0; i < 4096; i++) {
        float cube = in[i] * in[i] * in[i];
        out[i] = MODE && cube < 1e-3f ? cube * 1.0007f : cube;
      }
      return 2 - MODE;
    }"""
    inputs = array("in", 4096, "ReadOnly", FillType="Random", FillRange=[0.05, 1])
    del inputs["FillValue"]
    arguments = [array("out", 4096), inputs, array("pad", 1 << 26, "Scratch")]
    project = write_project(tmp_path, source, {"MODE": [0, 1]}, Arguments=arguments)
    assert search(project)[1]["invalidity"] == "correctness"
