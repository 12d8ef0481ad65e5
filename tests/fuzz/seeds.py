"""Makes a target's first inputs and its dictionary from the project's examples, tests and code.

Usage: seeds.py TARGET FOLDER, which writes FOLDER/seeds/* and FOLDER/words.
"""

import gzip
import json
import re
import struct
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROJECTS = sorted([*ROOT.glob("data/examples/*/*.json"), *ROOT.glob("tests/cases/*.json")])
# In the order of KdLanguage.
SUFFIXES = [".cl", ".cu", ".ptx", ".c", ".cpp", ".f90", ".comp"]
# In the order of logs.c.
LOG_READERS = ["oclgrind", "compute-sanitizer", "asan", "build", "check", "make", "ptxas"]
NPY_HEADER = b"{'descr': '<f4', 'fortran_order': False, 'shape': (4,), }\n"
NPY = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(NPY_HEADER)) + NPY_HEADER + bytes(16)
STRING = r'"((?:[^"\\\n]|\\.)*)"'


def find_strings(*patterns):
    """The string literals of C files, with adjacent ones joined and messages left out."""
    found = set()
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        code = re.sub(rf"#include.*|'\\?\"'|_\((?:{STRING}\s*)+\)", "", path.read_text())
        for run in re.finditer(rf"(?:{STRING}\s*)+", code):
            text = "".join(re.findall(STRING, run[0]))
            found.add(re.sub(r'\\(["\\n])', lambda m: m[1].replace("n", "\n"), text).encode())
    return sorted(found)


def join(*parts):
    return b"\f".join(p if isinstance(p, bytes) else json.dumps(p).encode() for p in parts)


def expression_seeds():
    return find_strings("tests/unit/expr/test-*.c")


def project_seeds():
    for path in PROJECTS:
        project = json.loads(path.read_text())
        kernel = project["KernelSpecification"]
        files = [path.parent / kernel.get("KernelFile", ""), path.parent / "tile.h"]
        if "KernelFile" in kernel:
            kernel["KernelFile"] = "kernel"
        yield join(project, *(f.read_bytes() if f.is_file() else b"" for f in files), NPY)
    yield from map(change_small_project, find_settings())


def find_settings():
    """What each of the reader's unit tests sets, as lists of places and values."""
    fixture = (ROOT / "tests/unit/project/fixture.h").read_text()
    for path in sorted(ROOT.glob("tests/unit/project/test-*.c")):
        code = path.read_text()
        for name, value in reversed(re.findall(r'#define (\w+) (.*")\n', fixture + code)):
            code = re.sub(rf"\b{name}\b(?=\s*[\",])", lambda _, value=value: value, code)
        for test in re.sub(r'"\s*"', "", code).split("\nTEST("):
            if settings := re.findall(rf"\bset\(f,\s*{STRING},\s*{STRING}\)", test):
                yield settings


def change_small_project(settings):
    project = json.loads((HERE / "samples" / "project.json").read_text())
    for place, text in settings:
        *steps, last = (int(s) if s.isdigit() else s for s in re.findall(r"[^.\[\]]+", place))
        try:
            parent = project
            for step in steps:
                parent = parent[step] if isinstance(step, int) else parent.setdefault(step, {})
            if last == len(parent):
                parent.append(None)
            parent[last] = json.loads(text.replace("`", '"'))
        except (ValueError, LookupError, TypeError, AttributeError):
            continue
    text = re.sub(r'"[\w/.]+\.npy"', '"data.npy"', json.dumps(project))
    return join(text.encode(), b'#include "tile.h"\nTILE', b"", NPY)


def import_seeds():
    for path in sorted(HERE.glob("samples/recording-*.json")):
        text = path.read_bytes()
        yield from (text, text[: len(text) * 3 // 4], gzip.compress(text, mtime=0))
    for path in sorted(ROOT.glob("tests/unit/results/fixtures/*.kdyno")):
        yield gzip.compress(path.read_bytes(), mtime=0)


def find_sources():
    """Each after the byte for its language."""
    for path in sorted([*ROOT.glob("data/examples/*/*"), *ROOT.glob("tests/cases/*")]):
        if path.suffix.lower() in SUFFIXES:
            yield bytes([SUFFIXES.index(path.suffix.lower())]) + path.read_bytes()


def signature_seeds():
    yield from find_sources()
    for text in find_strings("tests/unit/signature/*.c"):
        if b"(" in text:
            yield from (bytes([language]) + text for language in range(len(SUFFIXES)))


def proposal_seeds():
    yield from find_sources()
    for path in sorted([*ROOT.glob("data/examples/*/*.py"), *ROOT.glob("tests/frameworks/*ls.py")]):
        yield bytes([len(SUFFIXES)]) + path.read_bytes()
    log = b"unknown type name 'REAL'; 'N' undeclared; kdyno_type (*)[1][33833] kdyno_types<33833>"
    for text in find_strings("tests/unit/project/test-proposal.c"):
        if b"(" in text and b"\n" in text:
            marks = {b"kernel ": ".cl", b"__global__": ".cu", b"subroutine": ".f90", b"": ".c"}
            suffix = next(suffix for mark, suffix in marks.items() if mark in text)
            yield bytes([SUFFIXES.index(suffix)]) + join(b'#include "k.h"\n' + text, b"", log)


def assembly_seeds():
    for text in find_strings("tests/unit/assembly/*.c"):
        if b"\n" in text:
            yield from (bytes([mode]) + join(text, text) for mode in range(8))


def protocol_seeds():
    messages = json.loads((HERE / "samples" / "messages.json").read_text())
    yield NPY
    yield from map(join, messages.values())
    opening = ["hello", "devices", "opened", "built"]
    for rest in (["timed"], ["timed", "built", "failed"], ["array", "timed"], ["error"]):
        yield join(*(messages[name] for name in opening + rest))


def spirv_seeds():
    for path in sorted(ROOT.glob("data/examples/*/*.comp")):
        for options in (["--target-env=vulkan1.0"], ["--target-env=vulkan1.3", "-O"]):
            command = ["glslc", *options, "-Dblock_size_x=32", path, "-o", "-"]
            code = subprocess.run(command, capture_output=True, check=True).stdout
            yield from (code, code[: len(code) // 8 * 4])


def counters_seeds():
    table = (HERE / "samples" / "counters.csv").read_bytes()
    lines = table.splitlines(keepends=True)
    yield from (b"".join(lines[:count]) for count in range(len(lines) + 1))
    yield table[:-9]


def capture_seeds():
    launch = json.loads((HERE / "samples" / "launch.json").read_text())
    larger = launch | {"threads": [32, 1, 1]}
    source = (HERE / "samples" / "captured.cl").read_bytes()
    types = b"kdyno_type (*)[1][33833] kdyno_types<33833>"
    for name in (b"Oscale", b"Cscale<float, 4>", b"Oother"):
        for rest in ([], [larger], [b"", types]):
            options = b'-D TILE=4 -DNAME="a b" -I. -cl-mad-enable'
            yield join(name, launch, source, options, b"k.h\0#define UNROLL 2\n\0", *rest)


def logs_seeds():
    for reader, name in enumerate(LOG_READERS):
        log = (HERE / "samples" / "logs" / f"{name}.txt").read_bytes()
        yield from (bytes([reader]) + text for text in (log, log[: len(log) * 2 // 3]))
    header = b"\x7fELF\x02\x01\x01".ljust(40, b"\0") + struct.pack("<Q10xHHH", 64, 64, 1, 0)
    section = struct.pack("<IIQQQQ24x", 0, 1, 0, 0, 128, 14)
    yield bytes([len(LOG_READERS)]) + header + section + b".nv.constant3\0"


def matrix_seeds():
    for field, value in {"real": "-1.5e3", "integer": "7", "pattern": "", "complex": "1 2"}.items():
        for symmetry in ("general", "symmetric", "skew-symmetric", "hermitian"):
            banner = f"%%MatrixMarket matrix coordinate {field} {symmetry}"
            yield f"{banner}\n% note\n3 3 2\n3 1 {value}\n2 2 {value}\n".encode()


def source_seeds():
    for text in find_strings("tests/unit/source/*.c", "tests/unit/project/test-includes.c"):
        if len(text) > 60:
            yield b"\0" + join(text, b"#define N (TILE * 2)\n")
    constants = b"template <int N> void k() { constexpr int TILE = 8, A{2}; enum { B = 3 }; }\n"
    yield b"\0" + join(b'R"(#define A 1\n' + constants + b')"')
    for source in find_sources():
        yield bytes([SUFFIXES[source[0]] == ".f90"]) + source[1:]


def stored_seeds():
    codes = ["portable", "native"]
    peaks = [
        {"probe": "", "is_one_core": i % 3 == 0, "code": codes[i % 2], "rate": 10 ** (6 + i % 5)}
        for i in range(12)
    ]
    for settings in list(find_settings())[::10]:
        project, _ = change_small_project(settings).split(b"\f", 1)
        yield join(
            project, b"kernel void k(global float *out, int n) { *out = TILE; }", {"all": peaks}
        )
    small = json.loads((HERE / "samples" / "project.json").read_text())
    yield join(small, b"#define TILE 2\n", {"all": peaks}, small)


# A target's seeds, and the code whose short strings are its words.
TARGETS = {
    "expression": (expression_seeds, ["src/expr/*.c"]),
    "project": (project_seeds, ["src/project/*.c", "src/t1/**/*.c", "src/model/*.c"]),
    "import": (
        import_seeds,
        ["src/formats/import.c", "src/formats/readers/*.c", "src/model/*.[ch]"],
    ),
    "signature": (signature_seeds, ["src/signature/*.c"]),
    "proposal": (proposal_seeds, ["src/propose/**/*.[ch]"]),
    "assembly": (assembly_seeds, ["src/assembly/*.c"]),
    "spirv": (spirv_seeds, ["src/spirv/*.c"]),
    "counters": (counters_seeds, ["src/runner/instruments/counters/ncu-table.c"]),
    "capture": (capture_seeds, ["src/capture/*.c", "src/signature/*.c"]),
    "logs": (
        logs_seeds,
        ["src/runner/sanitizer/*.c", "src/runner/diagnosis.c", "src/runner/**/resources.c"],
    ),
    "matrix": (matrix_seeds, ["src/model/matrix-market.c"]),
    "source": (source_seeds, ["src/source/*.[ch]"]),
    "stored": (stored_seeds, ["src/t1/**/*.c", "src/analysis/why/*.c"]),
    "protocol": (protocol_seeds, ["src/protocol/*.[ch]", "src/model/*.[ch]"]),
}


def write_seeds(target, folder):
    """Returns their paths. Past findings are among them."""
    findings = [path.read_bytes() for path in sorted(HERE.glob(f"findings/{target}-*"))]
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate([*TARGETS[target][0](), *findings]):
        (folder / str(number)).write_bytes(seed)
    return sorted(folder.iterdir())


def write_words(target, path):
    patterns = TARGETS[target][1]
    words = set(re.findall(r"[!#-\[\]-~]+", b" ".join(find_strings(*patterns)).decode()))
    for source in (source for pattern in patterns for source in ROOT.glob(pattern)):
        words.update(re.findall(r"KD_FIELD\w*\(Kd\w+, (\w+)", source.read_text()))
    path.write_text("".join(f'"{word}"\n' for word in sorted(words) if len(word) < 32))


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]) / "seeds")
    write_words(sys.argv[1], Path(sys.argv[2]) / "words")
