"""The header that selects by device and size compiles, and gives the right parameters."""

import json
import shutil
import subprocess

import pytest
from programs import kdyno, tune
from projects import TRADE_OFF, write_sized_project

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic-errors", "-Wshadow", "-Wconversion"]
COMPILERS = {
    "c": ["cc", "-std=c99", *STRICT],
    "cpp": ["c++", "-std=c++11", *STRICT],
    "cu": ["nvcc", "-Werror", "all-warnings"],
}
AWKWARD = 'a "b" \\ */ /* ??/ ??= é\n#error injected\n%s \\'


def build(folder, language, source, *options):
    compiler = COMPILERS[language]
    if not shutil.which(compiler[0]):
        pytest.skip(f"{compiler[0]} is not installed")
    path = folder / f"main.{language}"
    path.write_text(source)
    command = [*compiler, *options, path, "-o", folder / "main"]
    return subprocess.run(command, capture_output=True, text=True)


def output_of(folder, language, body, *arguments, options=()):
    head = '#include <stdio.h>\n#include "tuned.h"\n#include "tuned.h"\n'
    source = f"{head}int main(int argc, char **argv) {{ (void)argc; (void)argv; {body} }}\n"
    built = build(folder, language, source, *options)
    assert built.returncode == 0, built.stderr
    return subprocess.run([folder / "main", *arguments], capture_output=True, text=True).stdout


def import_winner(path, device, configuration):
    """A results file with one result, from a device of any name."""
    cache = {
        "device_name": device,
        "kernel_name": "9 lives */<T>",
        "tune_params_keys": list(configuration),
        "tune_params": {name: [value] for name, value in configuration.items()},
        "cache": {"0": {**configuration, "time": 1}},
    }
    path.with_suffix(".json").write_text(json.dumps(cache))
    kdyno("import", path.with_suffix(".json"), "--results", path)
    return path


def select(folder, *arguments, **options):
    output = ["--output", folder / "tuned.h"]
    return kdyno("export", "--format", "selector", *output, *arguments, **options)


def test_it_selects_by_device_and_size_with_a_fallback(tmp_path):
    project = write_sized_project(tmp_path, TRADE_OFF, [10, 1000])
    device = tune(project)["device"]
    other = import_winner(tmp_path / "other.kdyno", "Big GPU", {"x": 7})
    select(tmp_path, project.with_suffix(".kdyno"), other)
    asked = {
        "argv[1], 10": 1,
        "argv[1], 1000": 3,
        "argv[1], 90": 1,
        "argv[1], 110": 3,
        "argv[1], 0": 2,
        '"Big GPU", 10': 7,
        '"Big", 10': 2,
        "NULL, 1000": 2,
    }
    body = "".join(f'printf("%lld ", kernel_select({a}, 1, 0)->p_x);' for a in asked)
    for language in ("c", "cpp"):
        assert output_of(tmp_path, language, body, device).split() == [*map(str, asked.values())]
    for name, x in (("KERNEL_FALLBACK", "2"), ("KERNEL_FOR_BIG_GPU", "7")):
        options = [f"-DKERNEL_VARIANT={name}"]
        assert output_of(tmp_path, "c", 'printf("%d", x);', options=options) == x
    misspelt = build(tmp_path, "c", '#include "tuned.h"', "-DKERNEL_VARIANT=KERNEL_FOR_NOTHING")
    assert "names no variant" in misspelt.stderr


def test_nothing_is_selected_where_it_is_known_to_fail(tmp_path):
    project = write_sized_project(tmp_path, "x", [1, 2], {"x": [1, 2]}, wrong_if="x != n")
    results = project.with_suffix(".kdyno")
    tune(project)
    assert "size 2: The choice for any size (x=1) fails" in select(tmp_path, results).stderr
    tune(project, "--size", 2)
    assert "this size alone" in select(tmp_path, results).stderr
    assert f"kept in {results}" in select(tmp_path, project, status=2).stderr
    tune(write_sized_project(tmp_path, "x", [1, 3], {"x": [1, 2]}, wrong_if="x != n"), status=1)
    assert "could select x=1" in select(tmp_path, results, status=1).stderr


def test_it_compiles_as_cuda(tmp_path):
    select(tmp_path, import_winner(tmp_path / "a.kdyno", AWKWARD, {"tile": 4, "real": "float"}))
    source = """#include "tuned.h"
        __global__ void scale(real *out) { out[threadIdx.x] *= tile; }
        long long tile_for(char *gpu) { return kernel9_lives__select(gpu, 0, 0, 0)->p_tile; }
    """
    built = build(tmp_path, "cu", source, "-c", "-DKERNEL9_LIVES__VARIANT=1")
    assert built.returncode == 0, built.stderr


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_names_and_values_stay_text(tmp_path, language):
    usual = {"class": 1, "int": 0.5, "a b": True, "a-b": -3, "é*/": 2, "text": "unsigned int"}
    files = [
        import_winner(tmp_path / "a.kdyno", AWKWARD, {**usual, "text": AWKWARD}),
        import_winner(tmp_path / "b.kdyno", AWKWARD + "?", dict(reversed(usual.items()))),
    ]
    select(tmp_path, *files, "--prefix", "k")
    body = """const k_parameters *p = k_select(argv[1], 0, 0, 0);
        printf("%lld %g %lld %lld %d|%s|%s", p->p_class, p->p_int, p->p_a_b, p->p_a_b_2,
               p->defines == NULL, p->p_text, p->options[K_N_OPTIONS - 1]);"""
    for device, text in ((AWKWARD, AWKWARD), (AWKWARD + "?", "unsigned int")):
        assert output_of(tmp_path, language, body, device) == f"1 0.5 1 -3 1|{text}|-Dtext={text}"
    as_macros = build(tmp_path, language, '#include "tuned.h"', "-DK_VARIANT=1")
    assert (
        "cannot be a macro" in as_macros.stderr and "error: #error injected" not in as_macros.stderr
    )


def test_only_values_that_stay_in_their_macro_become_one(tmp_path):
    values = {"a<b, 2>": 1, '"%d"': 1, "1/2": 1, "/*": 0, "a??/": 0, 'R"("': 0, "##": 0, "1;": 0}
    files = [import_winner(tmp_path / f"{i}.kdyno", str(i), {"v": v}) for i, v in enumerate(values)]
    select(tmp_path, *files, "--prefix", "k")
    body = 'for (int i = 1; k_variant(i); i++) printf("%d", k_variant(i)->defines != NULL);'
    assert output_of(tmp_path, "cpp", body) == "".join(map(str, values.values()))


def test_files_that_do_not_belong_together_are_refused(tmp_path):
    first = import_winner(tmp_path / "a.kdyno", "A", {"x": 1})
    second = import_winner(tmp_path / "b.kdyno", "B", {"y": 1})
    assert "one set of parameters" in select(tmp_path, first, second, status=2).stderr
    assert "prefix" in select(tmp_path, first, "--prefix", "a;b", status=2).stderr
    over = kdyno("export", first, second, "--format", "selector", "--output", second, status=2)
    assert "this is a results file" in over.stderr
    unnamed = second.rename(second.with_suffix(""))
    over = kdyno("export", first, "--format", "selector", "--output", unnamed, status=2)
    assert "this is a results file" in over.stderr
    unnamed.rename(second)
    assert "Only --format" in kdyno("export", first, second, "--format", "json", status=2).stderr
    assert not (tmp_path / "tuned.h").exists()
