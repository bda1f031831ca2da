"""The `mien` command."""

import argparse
import errno
import importlib
import importlib.util
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import TextIO

from mien.chart.machine import Machine
from mien.errors import MienError, file_errors, suggest
from mien.files.reader import read_bytes, read_machine
from mien.files.template import template_for
from mien.files.vocabulary import StandIns, Vocabulary
from mien.inspect import check, diagram
from mien.saves.files import write_whole
from mien.starter import make_game


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        if options.command == "new":
            make_game(options.name)
            _write(sys.stdout, f"Made {options.name}. Its README.md says how to run it.\n")
            return 0
        if options.command == "words":
            _words(options.files, options.output)
            return 0
        with redirect_stdout(sys.stderr):  # what a game prints on import is no part of a diagram
            machines = _machines(options.target, options.module)
        if options.command == "check":
            text, code = _check(machines, options)
        elif len(machines) == 1:
            text, code = diagram(machines[0], options.format), 0
        else:
            raise MienError(f"{options.target} has several machines. Add :name to choose one.")
    except MienError as error:
        _write(sys.stderr, f"mien: {error}\n")
        return 1
    _write(sys.stdout, text)
    return code


def _write(stream: TextIO, text: str) -> None:
    """In UTF-8, whatever the system's encoding."""
    try:
        with open(stream.fileno(), "wb", closefd=False) as output:
            output.write(text.encode(errors="replace"))
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # a closed pipe; the same on Windows
            raise


def _words(files: list[Path], output: Path | None) -> None:
    if output and output.suffix != ".pot":  # a slip must not write over a translator's work
        raise MienError(f"--output takes a name that ends in .pot, not {output}.")
    template = template_for(files)
    if output is None:
        return _write(sys.stdout, template)
    with file_errors(f"write {output}"):
        write_whole(output, template.encode(errors="replace"))


def _check(machines: list[Machine], options: argparse.Namespace) -> tuple[str, int]:
    unchecked = options.target.lower().endswith(".toml") and not options.module
    caveat = "; pass --module to check its names and values" if unchecked else ""
    lines = []
    has_warned = False
    for machine in machines:
        findings = check(machine)
        if findings:
            has_warned = True
        lines += [f"{machine.name}: warning: {finding}\n" for finding in findings]
        count = f"{len(findings) or 'no'} warning{'' if len(findings) == 1 else 's'}"
        lines.append(f"{machine.name}: {count}{caveat}\n")
    exit_code = 1 if options.strict and has_warned else 0
    return "".join(lines), exit_code


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mien", description="Start a game, list its texts, or check or draw a machine."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    making = commands.add_parser("new", help="make a small game to start from")
    making.add_argument("name", type=Path, help="a new folder, such as gem-hunt or ../gem-hunt")
    listing = commands.add_parser("words", help="write a game's texts as a .pot, for a translator")
    listing.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a .py or .toml file")
    listing.add_argument("-o", "--output", type=Path, help="a .pot file, in place of printing it")
    checking = commands.add_parser("check", help="list what is probably not meant")
    checking.add_argument("--strict", action="store_true", help="fail on warnings too")
    drawing = commands.add_parser("diagram", help="print a diagram's source")
    drawing.add_argument("--format", choices=["mermaid", "dot"], default="mermaid")
    for command in (checking, drawing):
        command.add_argument("target", help="file.py[:name], module[:name] or file.toml")
        command.add_argument(
            "-m",
            "--module",
            action="append",
            default=[],
            help="a module or .py file with a TOML file's components and functions; repeatable",
        )
    return parser


def _machines(target: str, modules: list[str]) -> list[Machine]:
    if target.lower().endswith(".toml"):
        vocabulary = Vocabulary(list(map(_import, modules))) if modules else StandIns()
        return [read_machine(Path(target), read_bytes(Path(target)), vocabulary)]
    if modules:
        raise MienError("--module goes with a TOML file. Python imports what it needs itself.")
    source, _, name = target.rpartition(":")
    if not (source and name.isidentifier()):  # a drive's letter has a colon too
        source, name = target, ""
    names = vars(_import(source))
    machines = {key: value for key, value in names.items() if isinstance(value, Machine)}
    if name in machines:
        return [machines[name]]
    if machines and not name:
        return list(machines.values())
    if name in names:
        problem = f"{name} is a {type(names[name]).__name__}, not a machine"
    else:
        problem = f"there is no machine {name!r}" if name else "it has no machine"
    raise MienError(f"{source}: {problem}.{suggest(name, machines)}")


def _import(source: str) -> ModuleType:
    """As `python -m` or `python file.py` would find it, but not as `__main__`."""
    path = Path(source)
    if source.endswith(".py") and not path.is_file():
        raise MienError(f"There is no file {source}.")
    try:
        sys.path.insert(0, str(Path.cwd()))
        if not source.endswith(".py"):
            return importlib.import_module(source)
        package = [path.stem]
        folder = path.resolve().parent
        while (folder / "__init__.py").exists():
            package.insert(0, folder.name)
            folder = folder.parent
        sys.path.insert(0, str(folder))
        if len(package) > 1:
            return importlib.import_module(".".join(package))
        known = sys.modules.get(path.stem)
        if known and Path(known.__file__ or "").resolve() == path.resolve():
            return known
        spec = importlib.util.spec_from_file_location(f"{path.stem}_" if known else path.stem, path)
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    except MienError as error:
        raise MienError(f"{source}: {error}") from None
    except (Exception, SystemExit) as error:
        raise MienError(f"Importing {source} failed: {type(error).__name__}: {error}") from None
