#!/usr/bin/env python3
"""Prints a program's man page, made from its --help so that the two cannot differ."""

import os
import re
import subprocess
import sys
from pathlib import Path

PURPOSES = {
    "kdyno": "find the fastest configuration of a compute kernel",
    "kdyno-runner": "compile, check and time kernels for Kernel Dyno",
    "kernel-dyno": "tune compute kernels in a window",
}
LIST_ITEM = re.compile(r"  (-\w, \S+|\S+) +(\S.*)")
OPTION_HEADINGS = ("Help Options:", "Application Options:")


def ask(*command: str) -> str:
    environment = os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
    return subprocess.check_output(command, env=environment, encoding="utf-8").strip()


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-")
    return r"\&" + "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)


def format_paragraph(paragraph: str) -> list[str]:
    heading, *rest = paragraph.splitlines()
    if not (rest and heading.endswith(":")):
        return [".PP", *map(escape, paragraph.splitlines())]
    lines = [] if heading in OPTION_HEADINGS else [".PP", escape(heading)]
    for line in rest:
        item = LIST_ITEM.fullmatch(line)
        if item and not heading.startswith("Example"):
            lines += [".TP", rf"\fB{escape(item[1])}\fP", escape(item[2])]
        else:
            lines += [".RS", escape(line.strip()), ".RE"]
    return lines


def read_help(*command: str) -> tuple[str, list[str]]:
    """The line of usage, and the paragraphs after it."""
    usage, *paragraphs = ask(*command, "--help").split("\n\n")
    return usage.removeprefix("Usage:").strip(), [text for text in paragraphs if text.strip()]


def format_command(program: str, command: str) -> list[str]:
    usage, paragraphs = read_help(program, command)
    lines = [f'.SS "{escape(usage)}"']
    for paragraph in paragraphs:
        if not paragraph.startswith("Help Options:"):
            lines += format_paragraph(paragraph)
    return lines


def format_page(program: str) -> list[str]:
    name = Path(program).name
    version = ask(program, "--version").split()[-1]
    usage, paragraphs = read_help(program)
    lines = [f'.TH {name.upper()} 1 "" "Kernel Dyno {version}" "User Commands"', ".ad l", ".nh"]
    lines += [".SH NAME", rf"{name} \- {PURPOSES[name]}", ".SH SYNOPSIS", escape(usage)]
    lines += [".SH DESCRIPTION"]
    commands = []
    for paragraph in paragraphs:
        lines += format_paragraph(paragraph)
        if paragraph.startswith("Commands:"):
            commands = re.findall(r"^  (\S+)", paragraph, re.MULTILINE)
    if commands:
        lines += [".SH COMMANDS"]
    for command in commands:
        lines += format_command(program, command)
    others = ", ".join(rf"\fB{escape(other)}\fP(1)" for other in PURPOSES if other != name)
    return [*lines, '.SH "SEE ALSO"', others]


if __name__ == "__main__":
    print("\n".join(format_page(os.path.abspath(sys.argv[1]))))
