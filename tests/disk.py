"""A small file system that a test can fill or make read-only, seen only by that test's commands."""

import errno
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest


class Disk:
    def __init__(self, path, pid):
        self.path = path  # for commands that run through `entry`
        self.outside = Path(f"/proc/{pid}/root{path}")  # for the test itself
        self.entry = ["nsenter", f"--target={pid}", "--user", "--mount", "--preserve-credentials"]

    def fill(self, spared_bytes=0):
        with open(self.outside / "ballast", "wb", buffering=0) as ballast:
            with pytest.raises(OSError) as failure:
                while True:
                    ballast.write(bytes(1 << 16))
            assert failure.value.errno == errno.ENOSPC
            ballast.truncate(ballast.tell() - spared_bytes)

    def make_room(self):
        (self.outside / "ballast").unlink()

    def make_read_only(self):
        subprocess.run([*self.entry, "mount", "-o", "remount,bind,ro", self.path], check=True)

    def list(self):
        return sorted(path.name for path in self.outside.iterdir() if path.name != "ballast")


@contextmanager
def mount_disk(path):
    path.mkdir(exist_ok=True)
    script = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not mount a tmpfs in a namespace")
        yield Disk(path, holder.pid)
