"""Clusters, cooperative launch, the carve-out, tensor maps, pointers in structs and FP8, on the
double of the driver."""

import json
import subprocess

import pytest
from cuda_double import use_double
from programs import CASES, ONE_COMPILER, kdyno, t4_results, tune
from projects import CUDA_KERNEL, array, reference, write_project

# The double runs neither PTX nor tensor cores.
ONLY_COMPILED = ["assembly", "linking-ptx", "tensor-cores"]
FEATURES = sorted({path.stem for path in CASES.glob("cuda-features/*.json")} - set(ONLY_COMPILED))
NEED_SM_90 = ["cluster-dims", "clusters", "tensor-map"]


@pytest.fixture(autouse=True)
def log(monkeypatch, tmp_path, tmp_path_factory):
    use_double(monkeypatch, tmp_path_factory)
    monkeypatch.setenv("KDYNO_DOUBLE_MAJOR", "9")
    monkeypatch.setenv("KDYNO_DOUBLE_LOG", str(tmp_path / "driver.log"))
    return tmp_path / "driver.log"


def edit(cases, name, change=lambda kernel: None, values=None, **keys):
    """A feature's project, with other values for its first parameter and other keys."""
    path = cases / "cuda-features" / f"{name}.json"
    document = json.loads(path.read_text())
    document["KernelSpecification"].update({"Iterations": 2, **keys})
    change(document["KernelSpecification"])
    if values:
        document["ConfigurationSpace"]["TuningParameters"][0]["Values"] = values
    path.write_text(json.dumps(document))
    return path


def outcomes(project, status=0):
    """Each configuration's status and message, by the value of its first parameter."""
    kdyno("tune", project, "--strategy", "exhaustive", *ONE_COMPILER, status=status)
    return {
        next(iter(result["configuration"].values())): (result["invalidity"], result.get("message"))
        for result in t4_results(project)
    }


def write_plain(folder, values, attribute="", body="", **keys):
    source = f"""__global__ void {attribute} kernel(float *out) {{
      {body}
      if (blockIdx.x == 0) out[threadIdx.x] = threadIdx.x;
    }}"""
    defaults = {
        **CUDA_KERNEL,
        "Iterations": 2,
        "GlobalSize": {"X": "32"},
        "LocalSize": {"X": "8"},
        "Arguments": [array("out", 8)],
        "ReferenceArguments": [reference("out", "i")],
    }
    return write_project(folder, source, {"P": values}, **{**defaults, **keys})


def assert_refused(outcome, words):
    assert outcome[0] == "constraints" and words in outcome[1], outcome


@pytest.mark.parametrize("name", FEATURES)
def test_each_feature_is_right(cases, name, log):
    project = edit(cases, name)
    assert tune(project, "--strategy", "exhaustive", *ONE_COMPILER)["measured"] > 1
    assert {result["invalidity"] for result in t4_results(project)} == {"correct"}
    carveouts = {line.split()[3] for line in log.read_text().splitlines() if "carveout" in line}
    assert carveouts == ({"0", "100"} if name == "carveout" else set())


@pytest.mark.parametrize("name", NEED_SM_90)
def test_an_older_card_refuses_what_it_lacks(cases, name, monkeypatch):
    monkeypatch.delenv("KDYNO_DOUBLE_MAJOR")
    for outcome in outcomes(edit(cases, name), status=1).values():
        assert_refused(outcome, "__cluster_dims__" if name == "cluster-dims" else "need sm_90")


def test_a_cluster_of_one_block_runs_on_an_older_card(tmp_path, monkeypatch):
    monkeypatch.delenv("KDYNO_DOUBLE_MAJOR")
    found = outcomes(write_plain(tmp_path, [1, 2], ClusterSize={"X": "P"}))
    assert found[1][0] == "correct"
    assert_refused(found[2], "need sm_90")


def test_clusters_that_cannot_be_launched_cost_no_worker(tmp_path, log):
    bounds = "__launch_bounds__(8, 1, 4)"
    found = outcomes(write_plain(tmp_path, [1, 3, 8, 32, 4], bounds, ClusterSize={"X": "P"}))
    assert found[1][0] == found[4][0] == "correct"
    assert_refused(found[3], "not a multiple of the cluster's 3")
    assert_refused(found[8], "no room for a cluster of 8")
    assert_refused(found[32], "over the limit of 16")
    assert len({line.split()[0] for line in log.read_text().splitlines()}) == 1


def test_compilers_do_not_start_the_driver(tmp_path, monkeypatch):
    starts = tmp_path / "starts"
    starts.mkdir()
    monkeypatch.setenv("KDYNO_DOUBLE_STARTS", str(starts))
    assert tune(write_plain(tmp_path, [1, 2, 3]), "--jobs", 3)["measured"] == 3
    assert len(list(starts.iterdir())) == 2, "one lists the devices, and one measures"


def test_the_kernels_own_cluster_must_fit_the_project(tmp_path):
    project = write_plain(tmp_path / "both", [2, 4], "__cluster_dims__(2)", ClusterSize={"X": "P"})
    found = outcomes(project)
    assert found[2][0] == "correct"
    assert_refused(found[4], "__cluster_dims__ are 2 × 1 × 1")
    found = outcomes(write_plain(tmp_path / "grid", [2, 3], "__cluster_dims__(P)"))
    assert_refused(found[3], "not a multiple")
    found = outcomes(write_plain(tmp_path / "open", [1], "__cluster_dims__()"), status=1)
    assert_refused(found[1], "Give a ClusterSize")


def test_a_cooperative_grid_must_be_resident(tmp_path):
    keys = {"GlobalSize": {"X": "P"}, "Cooperative": "P < 20", "ClusterSize": {"X": 2}}
    found = outcomes(write_plain(tmp_path, [16, 18, 20], **keys))
    assert found[16][0] == found[20][0] == "correct"
    assert_refused(found[18], "all its 18 blocks on the device at once, and there is room for 16")


@pytest.mark.parametrize("code", [701, 720, 912])
def test_a_launch_that_the_driver_refuses_keeps_the_worker(tmp_path, monkeypatch, log, code):
    monkeypatch.setenv("KDYNO_DOUBLE_FAIL", f"cuLaunchKernelEx={code}")
    found = outcomes(write_plain(tmp_path, [1, 2, 3], ClusterSize={"X": "2 if P == 2 else 1"}))
    assert [found[value][0] for value in (1, 2, 3)] == ["correct", "constraints", "correct"]
    assert len({line.split()[0] for line in log.read_text().splitlines()}) == 1


@pytest.mark.parametrize("name", NEED_SM_90)
def test_without_a_gpu_such_a_project_is_inspected_for_sm_90(cases, name, monkeypatch):
    monkeypatch.setenv("KDYNO_DOUBLE_DEVICES", "0")
    assert "sm_90" in json.loads(kdyno("inspect", edit(cases, name), "--json").stdout)["device"]


def test_inspection_shows_what_the_carveout_does_to_occupancy(cases):
    def occupancy(percent):
        arguments = ("--arch", "sm_90", "--set", f"PERCENT={percent}", "--json")
        done = kdyno("inspect", edit(cases, "carveout"), *arguments)
        return json.loads(done.stdout)["occupancy"]

    # Blocks of two warps and 17 KiB, in 32 KiB and in 228.
    assert [occupancy(0), occupancy(100)] == [2 / 64, 26 / 64]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"Box": [16, 257]}, "Box[1] is 257"),
        ({"Box": [6, 16]}, "24 bytes, which is not a multiple of 16"),
        ({"Swizzle": 32}, "more than the swizzle's 32"),
        ({"Strides": [232]}, "stride of axis 1 is 232 bytes"),
        ({"ElementStrides": [1, 9]}, "ElementStrides[1] is 9"),
        ({"Sizes": [56, 41]}, "spans 9824 bytes, but “in” has 9600"),
    ],
)
def test_a_map_that_the_hardware_cannot_take_says_why(cases, keys, words):
    project = edit(cases, "tensor-map", lambda k: k["Arguments"][0]["TensorMap"].update(keys))
    done = kdyno("inspect", project, "--arch", "sm_90", status=1)
    assert "Tensor map “map”" in done.stdout + done.stderr and words in done.stdout + done.stderr


def test_a_map_follows_its_array_through_a_swap(cases):
    def swap(kernel):
        kernel["Arguments"][1]["Size"] = 3072
        kernel["Steps"] = [{"KernelName": "pad", "Repeat": 2, "Swap": ["in", "out"]}]

    inside = "{0} % 64 < 56 and {0} // 64 < 40"
    once = "(i // 64 * 60 + i % 64)"
    twice = f"{once} // 64 * 60 + {once} % 64 + 1"
    right = f"{twice} if {inside.format('i')} and {inside.format(once)} else 0"
    kdyno("run", edit(cases, "tensor-map", swap, ReferenceArguments=[reference("out", right)]))


def test_a_reference_in_c_takes_the_array_in_place_of_its_map(cases):
    (cases / "cuda-features/plain.c").write_text("""void pad(const float *in, float *out) {
      for (int i = 0; i < 64 * 48; i++)
        out[i] = i % 64 < 56 && i / 64 < 40 ? in[i / 64 * 60 + i % 64] : 0;
    }""")
    plain = {"Language": "C", "KernelFile": "plain.c", "KernelName": "pad"}
    project = edit(cases, "tensor-map", ReferenceArguments=None, ReferenceKernel=plain)
    kdyno("run", project, "--set", "COLUMNS=32")


@pytest.mark.parametrize(("taken", "status"), [("float *before, ", 0), ("", 2)])
def test_a_reference_in_c_takes_a_symbol_as_a_pointer(tmp_path, taken, status):
    plain = f"void plain({taken}float *out) {{ for (int i = 0; i < 8; i++) out[i] = i; }}"
    (tmp_path / "plain.c").write_text(plain)
    before, after = (array(name, 1, "ReadOnly", MemoryType="Symbol") for name in ("a", "b"))
    project = write_plain(
        tmp_path,
        [1],
        Arguments=[before, array("out", 8), after],
        ReferenceArguments=None,
        ReferenceKernel={"Language": "C", "KernelFile": "plain.c", "KernelName": "plain"},
    )
    source = tmp_path / "kernel.cu"
    source.write_text("__constant__ float a[1], b[1];\n" + source.read_text())
    kdyno("run", project, status=status)


def test_a_reference_in_cuda_keeps_the_baselines_box(cases):
    same = {"KernelFile": "tensor-map.cu", "KernelName": "pad"}
    project = edit(cases, "tensor-map", ReferenceArguments=None, ReferenceKernel=same)
    kdyno("run", project, "--set", "COLUMNS=32", "--timeout", 20)


@pytest.mark.parametrize("is_in_struct", [True, False])
def test_a_map_arrives_in_a_struct_or_in_device_memory(cases, is_in_struct):
    source = cases / "cuda-features/tensor-map.cu"
    held = "struct Held { int n; alignas(128) CUtensorMap map; };\n__global__"
    parameter = "const __grid_constant__ Held held" if is_in_struct else "const CUtensorMap *map"
    text = source.read_text().replace("const __grid_constant__ CUtensorMap map", parameter)
    text = text.replace("&map", "&held.map" if is_in_struct else "map")
    source.write_text(text.replace("__global__", held))

    def change(kernel):
        fields = [{"Type": "int32", "FillValue": 0}, {"Type": "tensormap", "Argument": "map"}]
        if is_in_struct:
            kernel["Arguments"].insert(0, {"Name": "held", "Type": "custom", "Fields": fields})
        else:
            kernel["Arguments"][0]["ByPointer"] = True

    kdyno("run", edit(cases, "tensor-map", change))


@pytest.mark.parametrize("name", ONLY_COMPILED)
def test_what_only_a_card_can_run_compiles(cases, name):
    done = kdyno("inspect", cases / "cuda-features" / f"{name}.json", "--arch", "sm_90", "--json")
    assert json.loads(done.stdout)["registers"] > 0 and not done.stderr


def test_exports_carry_the_launch_and_the_maps_box(cases, tmp_path):
    keys = {"ClusterSize": {"Y": 3}, "Cooperative": True, "SharedMemoryCarveout": "ROWS + 9"}
    project = edit(cases, "tensor-map", **keys)
    tune(project, "--budget", 1)

    def export(name):
        return kdyno("export", project.with_suffix(".kdyno"), "--format", name).stdout

    build = json.loads(export("json"))["build"]
    launch = [build["launch"][key] for key in ("cluster", "cooperative", "carveout_percent")]
    assert launch == [[1, 3, 1], True, 25]
    assert {"name": "map_Box1", "value": 16} in build["arguments"]
    header = export("header")
    for macro in ("CLUSTER_Y 3", "IS_COOPERATIVE 1", "CARVEOUT_PERCENT 25", "MAP_BOX0_VALUE 16"):
        assert f"#define KDYNO_PAD_{macro}\n" in header
    (tmp_path / "pad.h").write_text(export("selector"))
    (tmp_path / "main.c").write_text("""#include "pad.h"
      int main(void) {
        const pad_parameters *tuned = pad_variant(1);
        return tuned->launch_cluster[1] * tuned->launch_is_cooperative *
               tuned->launch_carveout_percent;
      }""")
    subprocess.run(["cc", "-Wall", "-Werror", "main.c"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 75
