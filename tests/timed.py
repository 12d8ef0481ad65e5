"""Projects whose kernels return a time that tells what they were built from."""

import json

from programs import ONE_COMPILER, t4_results, tune
from projects import write_project


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def write_kernel(folder, files, parameters=None, **kernel):
    """The first of `files` is the kernel, unless KernelFile says otherwise."""
    named = kernel.pop("KernelFile", None)
    first = next(iter(files))
    languages = {"c": "C", "cpp": "C++", "f90": "Fortran", "f": "Fortran"}
    kernel.setdefault("Language", languages.get(first.rpartition(".")[2], "C"))
    (folder / first).parent.mkdir(parents=True, exist_ok=True)
    project = write_project(folder, "", parameters, KernelFile=first, **kernel)
    write_files(folder, files)
    document = json.loads(project.read_text())
    document["KernelSpecification"]["KernelFile"] = first if named is None else named
    project.write_text(json.dumps(document))
    return project


def list_times(project, *options):
    """Of each configuration, in the order of the space. A failure gives its status."""
    tune(project, "--strategy", "exhaustive", *ONE_COMPILER, *options)
    return [
        result["times"]["runtimes"][0]
        if result["invalidity"] == "correct"
        else result["invalidity"]
        for result in t4_results(project)
    ]
