"""Write files so that a kill or a full disk leaves the earlier ones whole."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import OutputError


def write_files(
    files: Mapping[Path, bytes] | Iterable[tuple[Path, bytes]], *, overwrite: bool = True
) -> None:
    """Write every file to the disk under a hidden name, then rename them in the order given.

    List a file after those that it refers to. Missing folders are made.
    """
    with ExitStack() as stack:
        drafts = []
        for path, content in files.items() if isinstance(files, Mapping) else files:
            draft = stack.enter_context(_draft_for(path))
            if not overwrite and os.path.lexists(path):
                raise OutputError(f"{path}: already exists; choose another name")
            if path.exists() and not path.is_file():
                raise OutputError(f"{path}: is not a plain file; choose another name")
            draft.write_bytes(content)
            _flush(draft)
            if path.exists():
                shutil.copymode(path, draft)
            drafts.append((draft, path))
        for draft, path in drafts:
            draft.replace(path)


@contextmanager
def new_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path for a library to write a file or folder to; success makes it `path`."""
    if os.path.lexists(path):
        raise OutputError(f"{path}: already exists; choose another name")
    with _draft_for(path) as folder:
        folder.mkdir()
        yield folder / path.name
        for written in folder.rglob("*"):
            _flush(written)
        (folder / path.name).rename(path)


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if two outputs are one file, or one is an input under any name or link."""
    sources = {_identity(path): path for path in inputs}
    taken = set()
    for path in outputs:
        identity = _identity(path)
        if identity in sources:
            raise OutputError(
                f"{path}: would overwrite the input {sources[identity]}; choose another name"
            )
        if identity in taken:
            raise OutputError(f"{path}: two results would be written there; choose another name")
        taken.add(identity)


def has_content(path: Path) -> bool:
    """Say whether anything would be lost if `path` were replaced."""
    return os.path.isfile(path) and path.stat().st_size > 0  # noqa: PTH113 - Path's can raise


def _identity(path: Path) -> object:
    real = os.path.realpath(path)  # also sees through `missing/..`, which stat does not
    try:
        status = Path(real).stat()
    except OSError:
        return real
    return status.st_dev, status.st_ino


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    """Yield an unused name beside `path`, and remove whatever is left under it afterwards."""
    draft = path.parent / f".{os.urandom(6).hex()}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
    except OSError as error:
        raise OutputError(f"{path}: cannot be written ({error.strerror or error})") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def _flush(path: Path) -> None:
    """Make sure that a power loss after the rename cannot leave an empty file."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
