"""The files that hold a corpus."""

from pathlib import Path

from barm_core import BarmError

CONLL_ENDINGS = ".conll", ".iob", ".iob2", ".bio"


def files_in(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    """At any depth, hidden ones aside."""
    files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in endings and file.is_file())
    return [file for file in files if not any(part[0] == "." for part in file.relative_to(folder).parts)]


def named_files(path: Path, endings: tuple[str, ...]) -> dict[str, Path]:
    """A file, or a folder's files, each by its path there without the ending."""
    if not path.is_dir():
        return {path.stem: path}
    named: dict[str, Path] = {}
    for file in files_in(path, endings):
        if (twin := named.setdefault(file.relative_to(path).with_suffix("").as_posix(), file)) != file:
            raise BarmError(f"{twin} and {file} would have one id; rename one")
    if not named:
        raise BarmError(f"{path} holds no {' or '.join(endings)} file; name a folder that does, or one file")
    return named
