"""What "meson install" gives is valid, and works wherever it is put."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from installation import APPLICATION_ID, MARK, add_made_up_language, copy_example, run
from programs import EXAMPLES, PATIENCE_S, ROOT
from projects import write_project

RESULTS_TYPE = "application/x-kernel-dyno-results"


@pytest.fixture(scope="module")
def helps(prefix):
    """Each command's --help."""
    program = prefix / "bin/kdyno"
    commands = re.findall(r"^  (\w+)  ", run(program, "--help"), re.MULTILINE)
    assert "tune" in commands
    return {command: run(program, command, "--help") for command in commands}


def list_options(text):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))


def test_an_example_tunes(prefix, tmp_path):
    project = copy_example(prefix, "matmul-c", tmp_path) / "matmul.json"
    command = [prefix / "bin/kdyno", "tune", project, "--budget=2", "--json"]
    summary = json.loads(subprocess.check_output(command, timeout=PATIENCE_S))
    assert (summary["measured"], summary["failed"], summary["checked"]) == (2, 0, True)


def test_every_example_is_whole(prefix):
    def list_files(folder):
        files = {path.relative_to(folder) for path in folder.rglob("*/*.*")}
        return {path for path in files if not re.search(r"\.kdyno|\.pyc$", path.name)}

    assert list_files(prefix / "share/kernel-dyno/examples") == list_files(EXAMPLES)


@pytest.mark.parametrize("name", ["kdyno", "kdyno-runner"])
def test_a_server_needs_no_gtk(prefix, name):
    assert "gtk" not in run("ldd", prefix / "bin" / name).replace(str(prefix), "")


def test_the_desktop_file_is_valid_and_has_its_icon(prefix):
    path = prefix / f"share/applications/{APPLICATION_ID}.desktop"
    assert run("desktop-file-validate", path) == ""
    keys = dict(re.findall(r"^(\w+)=(.*)", path.read_text(), re.MULTILINE))
    program = Path(shlex.split(keys["Exec"])[0])
    assert program.is_absolute() and program.name == "kernel-dyno"
    assert keys["MimeType"] == RESULTS_TYPE + ";"
    run("xmllint", "--noout", prefix / f"share/icons/hicolor/scalable/apps/{keys['Icon']}.svg")


def test_the_desktop_metainfo_is_valid_and_of_this_version(prefix):
    path = prefix / f"share/metainfo/{APPLICATION_ID}.metainfo.xml"
    report = subprocess.run(
        ["appstreamcli", "validate", "--no-net", path], capture_output=True, text=True
    ).stdout
    assert "Validation" in report
    # The project has no home page to name.
    assert set(re.findall(r"^[EW]: \S+ (\S+)", report, re.MULTILINE)) <= {"url-homepage-missing"}
    version = run(prefix / "bin/kdyno", "--version").split()[-1]
    assert f'<release version="{version}"' in path.read_text()


def test_the_desktop_schema_is_valid(prefix):
    schema = prefix / f"share/glib-2.0/schemas/{APPLICATION_ID}.gschema.xml"
    run("glib-compile-schemas", "--strict", "--dry-run", f"--schema-file={schema}")


def test_the_desktop_knows_results_and_leaves_json_alone(prefix, tmp_path):
    mime = Path(os.environ["XDG_DATA_HOME"], "mime")
    (mime / "packages").mkdir(parents=True)
    shutil.copy(prefix / f"share/mime/packages/{APPLICATION_ID}.xml", mime / "packages")
    run("update-mime-database", mime)
    results = ROOT / "tests/unit/results/fixtures/format-1.kdyno"
    types = {
        results: RESULTS_TYPE,
        shutil.copy(results, tmp_path / "unnamed"): RESULTS_TYPE,
        write_project(tmp_path): "application/json",
    }
    for path, expected in types.items():
        assert f"type: {expected}\n" in run("gio", "info", "-a", "standard::content-type", path)


def read_man_page(prefix, name):
    (page,) = prefix.glob(f"share/man/man1/{name}.1*")
    return run("man", "--warnings=w", "-l", page, env=os.environ | {"MANWIDTH": "100"})


def test_the_man_page_has_every_command_and_option(prefix, helps):
    sections = read_man_page(prefix, "kdyno").split("\n   kdyno ")[1:]
    assert [section.split()[0] for section in sections] == list(helps)
    for section, text in zip(sections, helps.values(), strict=True):
        assert list_options(text) - {"--help"} <= set(re.findall(r"--[\w-]+", section))


@pytest.mark.parametrize("name", ["kdyno-runner", pytest.param("kernel-dyno", id="window")])
def test_the_other_programs_have_man_pages(prefix, name):
    assert "--version" in read_man_page(prefix, name)


@pytest.fixture
def complete(prefix, tmp_path):
    """What Tab offers at the end of a line, as bash-completion finds and calls the script."""
    script = r"""
        . /usr/share/bash-completion/bash_completion
        __load_completion kdyno || _comp_load kdyno
        compopt() { :; }  # works only under readline
        COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2)) COMP_LINE=$1 COMP_POINT=${#1}
        _kdyno kdyno
        printf '%s\n' "${COMPREPLY[@]}"
    """
    variables = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "XDG_DATA_DIRS": f"{prefix}/share"}

    def offers(line):
        words = re.findall(r"[=:]|[^ =:]+|(?<= )$", line)
        command = ["bash", "-c", script, "bash", line, *words]
        return set(run(*command, env=os.environ | variables, cwd=tmp_path).splitlines()) - {""}

    return offers


def test_completion_offers_every_command_and_option(complete, helps):
    assert complete("kdyno ") == {*helps, "--help", "--version"}
    for command, text in helps.items():
        assert complete(f"kdyno {command} --") == list_options(text)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tu", {"tune"}),
        ("tune m", {"my project.json"}),
        ("tune --fresh m", {"my project.json"}),
        ("export m", {"my project.kdyno"}),
        ("export -o my.", {"my.h"}),
        ("export --format h", {"header"}),
        ("export --objective ", {"time", "energy", "power"}),
        ("tune --strategy a", {"auto", "annealing"}),
        ("tune --strategy=lo", {"local-search"}),
        ("tune --power ", {"finalists", "all", "none"}),
        ("tune --device cp", {"cpu"}),
        ("tune --budget ", set()),
        ("nonsense --", set()),
    ],
)
def test_completion_offers_values(complete, tmp_path, line, expected):
    for name in ("my project.json", "my project.kdyno", "my.h"):
        (tmp_path / name).touch()
    assert complete("kdyno " + line) == expected


def test_messages_are_translated_and_data_is_not(prefix, tmp_path):
    translated = os.environ | add_made_up_language(prefix, tmp_path)

    def kdyno(*arguments, environment=translated):
        command = [tmp_path / "bin/kdyno", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, timeout=PATIENCE_S)
        assert done.stdout, done.stderr
        return done.stdout.decode()

    source = """float kernel(float *out) {
      out[0] = x == 2;
      if (x == 3) __builtin_trap();
      return 1.5;
    }"""
    project = write_project(
        tmp_path / "p", source, {"x": [1, 2, 3, 4]}, LocalSize={"X": "4//(4-x)"}
    )
    results = project.with_suffix(".kdyno")
    assert MARK in kdyno("--help")
    assert MARK in kdyno("tune", project)
    assert MARK.encode() + b"The" not in results.read_bytes()

    commands = [("export", results, "--format", name) for name in ("header", "json", "csv", "t4")]
    commands += [("devices", "--json"), ("space", project, "--json")]
    for command in commands:
        printed = kdyno(*command)
        assert MARK not in printed
        assert printed == kdyno(*command, environment=None)
    assert MARK not in kdyno("tune", project, "--json")
    assert MARK not in kdyno("run", project, "--set", "x=3", "--json")
