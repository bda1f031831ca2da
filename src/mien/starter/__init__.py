"""`mien new`, which copies the game in the folder `new-game` and fills in its `$` words."""

import json
import re
from importlib import metadata
from pathlib import Path

from mien.errors import MienError

TEMPLATE = Path(__file__).with_name("new-game")
#: What is safe as a project's name, as a program's, and in a shell's command.
_NAME = re.compile(r"[A-Za-z0-9]+([-_][A-Za-z0-9]+)*")
#: Refused on every system, since a friend on Windows could not unpack the game.
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]", re.IGNORECASE)


def make_game(folder: Path) -> None:
    if not _NAME.fullmatch(folder.name):
        raise MienError(
            f"{folder.name or str(folder)!r} cannot be a game's name. Name a new folder, with "
            "a to z, A to Z and digits, and - or _ between words, as in gem-hunt."
        )
    if _DEVICE.fullmatch(folder.name):
        raise MienError(
            f"{folder.name!r} cannot be a game's name, since Windows keeps it for a device. "
            "Choose another."
        )
    source = _source_of_mien()
    try:
        folder.mkdir(parents=True)  # refuses one that exists, so nothing is ever overwritten
        for file in TEMPLATE.rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:  # pip compiles the template
                data = file.read_bytes()
                if file.suffix in (".md", ".py", ".toml"):
                    data = data.replace(b"$name", folder.name.encode())
                    data = data.replace(b"$mien", source.encode())
                copy = folder / file.relative_to(TEMPLATE)
                copy.parent.mkdir(exist_ok=True)
                copy.write_bytes(data)
    except FileExistsError as error:
        raise MienError(f"{error.filename} already exists. Choose another name.") from None
    except OSError as error:
        raise MienError(f"Cannot make {folder}: {error.strerror}.") from None


def _source_of_mien() -> str:
    """Its URL, by PEP 610. On a public index, the bare name could be anyone's package."""
    try:
        origin = json.loads(metadata.distribution("mien").read_text("direct_url.json") or "")
        url: str = origin["url"]
        if vcs := origin.get("vcs_info"):
            url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        raise MienError(
            "There is no record of where this mien was installed from, so a new game could not "
            "depend on it. Install mien by the path or URL of its folder, wheel or repository."
        ) from None
    return f"{url}#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else url
