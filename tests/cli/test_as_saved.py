"""Files as people save them, and locales as people set them, change no result."""

import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from programs import ROOT, kdyno, t4_results, tune
from projects import array, reference, scalar, write_project

FORMATS = ("header", "flags", "json", "csv", "t4", "kernel-tuner")
HEADER = "#define SCALED(a) \\\n  ((a) * x)\n"
SOURCES = {
    "C": "float kernel(float *out, float s) { out[0] = SCALED(s) / x; return SCALED(1); }\n",
    "OpenCL": "__kernel void scale(__global float *out, float s) { out[0] = SCALED(s) / x; }\n",
}


def as_on_windows(path):
    path.write_bytes(("\ufeff" + path.read_text().replace("\n", "\r\n")).encode())


def reverse_keys(value):
    if isinstance(value, dict):
        return {key: reverse_keys(value[key]) for key in reversed(value)}
    return [reverse_keys(item) for item in value] if isinstance(value, list) else value


def outcomes(project):
    return {result["configuration"]["x"]: result["invalidity"] for result in t4_results(project)}


@pytest.mark.parametrize("language", SOURCES)
def test_a_project_from_windows_in_an_odd_folder_tunes(tmp_path, monkeypatch, language):
    folder = tmp_path / "Mes noyaux (été)"
    (folder / "en-têtes").mkdir(parents=True)
    (folder / "en-têtes" / "mis à l’échelle.h").write_text(HEADER)
    launch = {"Timing": None, "KernelName": "scale", "ProblemSize": 1, "LocalSize": {"X": "1"}}
    project = write_project(
        folder,
        '#include "en-têtes/mis à l’échelle.h"\n' + SOURCES[language],
        {"x": "2,"},
        Language=language,
        KernelFile="mon noyau é" + {"C": ".c", "OpenCL": ".cl"}[language],
        Arguments=[array("out"), scalar("s", 1.5, "float")],
        ReferenceArguments=[reference("out", "1.5")],
        **(launch if language == "OpenCL" else {}),
    ).rename(folder / "réglage 1.json")
    for path in folder.rglob("*.*"):
        as_on_windows(path)
    assert tune(project)["checked"] and outcomes(project) == {2: "correct"}


@pytest.mark.parametrize(
    "example", ["tutorial/edges.cl", "stencil-fortran/stencil.F90", "matmul-triton/matmul.py"]
)
def test_line_endings_change_no_proposal_and_utf_16_is_named(tmp_path, example):
    original = ROOT / "data" / "examples" / example
    source = tmp_path / original.name

    def propose(ending):
        source.write_text(original.read_text(), newline=ending)
        done = kdyno("new", source, "--no-try", "--json")
        project = Path(json.loads(done.stdout)["project"])
        return project.rename(tmp_path / "last").read_text()

    assert propose("\n") == propose("\r\n") == propose("\r")
    source.write_text(original.read_text(), encoding="utf-16")
    assert f"{source.name} is UTF-16" in kdyno("new", source, "--no-try", status=2).stderr


def test_a_value_that_follows_a_lone_carriage_return_is_tuned(tmp_path):
    source = "// The default:\r#define x 8\rfloat kernel(float *out) { out[0] = 1; return x; }\r"
    best = tune(write_project(tmp_path, source, {"x": [4, 2]}))["best"]
    assert (best["configuration"], best["time_ms"]) == ({"x": 2}, 2)


def test_every_spelling_of_a_project_reuses_the_same_results(tmp_path):
    project = write_project(tmp_path / "clean", parameters={"x": [1, 2, 4]})
    clean = tune(project)
    folder = shutil.move(project.parent, tmp_path / "déjà vu")
    project = folder / project.name
    document = reverse_keys(json.loads(project.read_text()))
    del document["ConfigurationSpace"]["Conditions"]
    for key in ("MemoryType", "FillType"):
        del document["KernelSpecification"]["Arguments"][0][key]
    for values in ([1, 2, 4], "1, 2, 4", " (1,2,4,) "):
        document["ConfigurationSpace"]["TuningParameters"][0]["Values"] = values
        project.write_text(json.dumps(document, indent="\t"))
        as_on_windows(project)
        summary = tune(project)
        assert (summary["reused"], summary["best"]) == (3, clean["best"])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("1 2 4", "column 3"),
        ("1; 2; 4", "column 2"),
        ("[1, 2", "column"),
        ("0,5, 0,25", "decimal"),
        ("1,000, 2,000", "thousands"),
        ("float, double", "“float”"),
    ],
)
def test_ambiguous_values_get_their_place_and_cause(tmp_path, values, cause):
    project = write_project(tmp_path, parameters={"x": values})
    done = kdyno("space", project, status=0 if cause in ("decimal", "thousands") else 2)
    assert "TuningParameters[0].Values" in done.stderr and cause in done.stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text.encode("utf-16"), ["line 1", "UTF-8"]),
        (lambda text: text.replace('"x",', '"x",,').encode(), ["line 5", "comma"]),
        (lambda text: text.replace('"Name": "x"', '"Name": "x", "Name": "y"').encode(), ["Name"]),
    ],
)
def test_a_broken_project_gets_its_place_and_cause(tmp_path, change, words):
    project = write_project(tmp_path)
    project.write_bytes(change(project.read_text()))
    errors = kdyno("space", project, status=2).stderr
    assert all(word in errors for word in ["project.json", *words]), errors


def test_a_misspelt_key_gets_a_warning(tmp_path):
    project = write_project(tmp_path, CompilerOption=["-O1"], top={"budget": []})
    errors = kdyno("run", project).stderr
    assert "“CompilerOptions”" in errors and "“Budget”" in errors


def test_a_decimal_comma_reaches_no_define_file_or_export(tmp_path, decimal_comma):
    german = os.environ | decimal_comma
    assert subprocess.check_output(["locale", "decimal_point"], env=german) == b",\n"
    source = """#include <stdio.h>
    float kernel(float *out, float s) {
      printf("%.2f\\n", x);
      out[0] = s + OPTION - x;
      return x;
    }"""
    project = write_project(
        tmp_path,
        source,
        {"x": [1234.5, 0.25]},
        ["x > 0.125"],
        top={"Metrics": [{"Name": "rate", "Expression": "0.375 / time_ms"}]},
        CompilerOptions=["-DOPTION={x + 0.5}"],
        Arguments=[array("out"), scalar("s", 1.25, "float")],
        ReferenceArguments=[reference("out", "1.75")],
    )
    summary = tune(project, "--timeout", "30.5", env=german)
    assert (summary["failed"], summary["best"]["time_ms"], summary["best"]["rate"]) == (
        0,
        0.25,
        1.5,
    )
    assert t4_results(project)[0]["output"].startswith("1234.50\n")
    results = project.with_suffix(".kdyno")
    exports = {name: kdyno("export", results, "--format", name).stdout for name in FORMATS}
    for name, usual in exports.items():
        assert kdyno("export", results, "--format", name, env=german).stdout == usual
    assert "#define x 0.25\n" in exports["header"]
    assert tune(project)["reused"] == 2
    for name in ("t4", "kernel-tuner"):
        (tmp_path / "recording").write_text(exports[name])
        replayed = kdyno("tune", "--replay", tmp_path / "recording", "--json", env=german).stdout
        assert json.loads(replayed)["best"]["configuration"] == {"x": 0.25}


def test_names_and_values_that_look_like_formulas_stay_text(tmp_path):
    texts = ["=1+1", "+1", "-a", "@SUM(A1)", "\t=1", 'a",=1', "a\n=1", "a;=1"]
    entries = {str(i): {"=p": text, "time": 1, "@figure": -1} for i, text in enumerate(texts)}
    (tmp_path / "cache").write_text(json.dumps({"tune_params_keys": ["=p"], "cache": entries}))
    kdyno("import", tmp_path / "cache", "--results", tmp_path / "r")
    exported = kdyno("export", tmp_path / "r", "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(exported)))
    assert [row["'=p"] for row in rows] == ["'" + text for text in texts[:5]] + texts[5:]
    assert {row["'@figure"] for row in rows} == {"-1.0"}
