"""An installed Kernel Dyno, and a made-up language for it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from programs import BUILD, PATIENCE_S, ROOT

APPLICATION_ID = "io.github.kdyno.KernelDyno"
# The made-up language puts this before every text.
MARK = "¡"


def run(*command, **options):
    """Insists on success and on silence on standard error."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout


def install(folder):
    """The prefix that KDYNO_PREFIX names, or the build installed in `folder` and moved."""
    if "KDYNO_PREFIX" in os.environ:
        return Path(os.environ["KDYNO_PREFIX"])
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder / "staged")
    program = next((folder / "staged").glob("**/bin/kdyno"))
    prefix = program.parents[1].rename(folder / "déplacé ici")
    # Meson leaves this to the packager when there is a --destdir.
    for schemas in prefix.glob("share/glib-2.0/schemas"):
        run("glib-compile-schemas", schemas)
    return prefix


def copy_example(prefix, name, folder):
    return shutil.copytree(prefix / "share/kernel-dyno/examples" / name, folder / name)


def add_made_up_language(prefix, folder):
    """Copies the programs to folder/bin, with a catalogue of all that the sources mark. Returns the
    variables that choose it."""
    (folder / "bin").mkdir()
    for program in [*prefix.glob("bin/kdyno*"), *prefix.glob("bin/kernel-dyno")]:
        shutil.copy(program, folder / "bin")
    extract = ["xgettext", "--from-code=UTF-8", "-k_", "-kN_", "--no-wrap", "-o-"]
    template = run(*extract, *ROOT.glob("src/**/*.c"))
    english = run("msgen", "--no-wrap", "-", input=template)
    entries = [entry for entry in english.split("\n\n")[1:] if "msgid_plural" not in entry]
    marked = re.sub(r'^(msgstr (?:""\n)?"(?:\\n)?)', rf"\1{MARK}", "\n\n".join(entries), flags=re.M)
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
    catalogue = folder / "share/locale/de/LC_MESSAGES/kernel-dyno.mo"
    catalogue.parent.mkdir(parents=True)
    subprocess.run(
        ["msgfmt", "-o", catalogue, "-"], input=header + marked, encoding="utf-8", check=True
    )
    return add_german_locale(folder) | {"LANGUAGE": "de"}


def add_german_locale(folder):
    """Compiles a locale with a decimal comma, and returns the variables that choose it."""
    run("localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8")
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}
