import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
from cuda_double import use_double
from installation import add_german_locale, install
from programs import CASES, EXAMPLES, ROOT, SHARED, share_folder

# Each process is short, and would spend much of its time touching new pages for ASan's records. To
# see where a block in a report came from, run the test with ASAN_OPTIONS=malloc_context_size=30.
LEAN_ASAN = "quarantine_size_mb=4:malloc_context_size=2"
os.environ["ASAN_OPTIONS"] = LEAN_ASAN + ":" + os.environ.get("ASAN_OPTIONS", "")
os.environ["LSAN_OPTIONS"] = f"suppressions='{ROOT / 'tests' / 'leaks.supp'}':print_suppressions=0"


@pytest.fixture(scope="session")
def driver_cache(tmp_path_factory):
    return share_folder(tmp_path_factory, "pocl")


@pytest.fixture(scope="session")
def plain_python(tmp_path_factory):
    """A folder with python3. A version manager's own is a script that takes longer than Python."""
    folder = tmp_path_factory.mktemp("python")
    (folder / "python3").symlink_to(os.path.realpath(sys.executable))
    return folder


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch, driver_cache, plain_python):
    """Keeps each test out of the user's folders."""
    home = tmp_path_factory.mktemp("home")
    for name in ("TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        (home / name).mkdir()
        monkeypatch.setenv(name, str(home / name))
    monkeypatch.setenv("POCL_CACHE_DIR", str(driver_cache))
    monkeypatch.setenv("PATH", str(plain_python), prepend=os.pathsep)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.delenv("LANGUAGE", raising=False)


@pytest.fixture
def cases(tmp_path):
    """A copy of the projects whose configurations misbehave."""
    return shutil.copytree(CASES, tmp_path / "cases")


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(
        EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns("*.kdyno*")
    )


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Where Kernel Dyno is installed."""
    return install(tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """Packed by the first process that needs it, while the others wait."""
    copy = share_folder(tmp_path_factory, "bundle") / "bundle.tar.gz"
    pack = 'KDYNO_BUNDLE_BUILDTYPE=plain tools/bundle && cp build-bundle-plain/*.tar.gz "$0"'
    script = f'test -e "$0" || {{ {pack}; }}'
    subprocess.run(["flock", "tools", "sh", "-c", script, copy], cwd=ROOT, check=True)
    return copy


@pytest.fixture
def bundle(archive, tmp_path):
    folder = tmp_path / "déplacé ici"
    folder.mkdir()
    subprocess.run(["tar", "-xzf", archive, "-C", folder, "--strip-components=1"], check=True)
    return folder


@pytest.fixture(scope="session")
def decimal_comma(tmp_path_factory):
    """The variables of such a locale."""
    return add_german_locale(tmp_path_factory.mktemp("locale"))


@pytest.fixture
def nvdisasm(monkeypatch):
    """Puts the one from requirements.txt on the path, since not every toolkit has it."""
    folder = os.path.join(sysconfig.get_path("platlib"), "nvidia", "cu13", "bin")
    monkeypatch.setenv("PATH", os.environ["PATH"] + os.pathsep + folder)
    if not shutil.which("nvdisasm"):
        pytest.skip("there is no nvdisasm")


@pytest.fixture
def public_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data is not here; set KDYNO_SHARED to the folder that holds data/")
    return SHARED / "data"


@pytest.fixture(params=["C", "OpenCL", "CUDA"], ids=str.lower)
def language(request, monkeypatch, tmp_path_factory):
    if request.param == "CUDA":
        use_double(monkeypatch, tmp_path_factory)
    return request.param
