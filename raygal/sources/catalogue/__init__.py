"""Public graphs by name: fetched once, then checked."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from urllib.request import url2pathname

from raygal.console import note, stderr
from raygal.errors import RaygalError
from raygal.graph import Graph
from raygal.sources.catalogue.entries import CATALOGUE

__all__ = ["CATALOGUE", "UnavailableError", "fetch", "read"]

CONNECT_SECONDS, READ_SECONDS, RETRIES = 5, 30, 2


class UnavailableError(RaygalError):
    """No sound copy of a catalogue graph can be had."""


def fetch(name: str) -> None:
    """Raise UnavailableError unless the graph's files are on this machine, or can be downloaded now."""
    if folder := _mirror_folder():
        _mirrored(name, folder)
    elif not all(path.exists() for path in _paths(name, _cache())):
        read(name)


def read(name: str) -> Graph:
    """RAYGAL_MIRROR, when it is set, is the only place looked in. A download is kept once it is checked."""
    if folder := _mirror_folder():
        advice = f"Replace it with a copy from {CATALOGUE[name].address}."
        return _checked(name, _mirrored(name, folder), f"the copy in {folder}", advice)
    kept = _paths(name, _cache())
    if all(path.exists() for path in kept):
        try:
            return _checked(name, kept, f"the copy in {_cache()}", "It is downloaded again.")
        except UnavailableError as error:
            note(str(error))
    try:
        _cache().mkdir(parents=True, exist_ok=True)
        drafts = TemporaryDirectory(dir=_cache())
    except OSError as error:
        raise UnavailableError(
            f"{name}: downloads are kept in {_cache()}, which cannot be written ({error.strerror}). "
            "Set XDG_CACHE_HOME to a folder that can."
        ) from error
    with drafts:
        paths = [_download(name, file, drafts.name) for file in CATALOGUE[name].files]
        advice = "It was not kept. If this network shows a sign-in page first, sign in and run again."
        graph = _checked(name, paths, "the download", advice)
        for path, target in zip(paths, kept, strict=True):
            path.replace(target)
    return graph


def _checked(name: str, paths: list[Path], what: str, advice: str) -> Graph:
    entry = CATALOGUE[name]
    try:
        if entry.sha256 and entry.sha256 != hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest():
            raise ValueError("its checksum differs")
        graph = entry.read(name, paths)
        found = {"nodes": graph.n_nodes, "edges": graph.n_edges}
        found |= {"features": graph.n_features, "classes": len(graph.classes)}
        for counted, count in found.items():
            if getattr(entry, counted) not in (count, None):
                raise ValueError(f"it has {count} {counted}, not {getattr(entry, counted)}")
    except MemoryError:
        raise
    except Exception as error:  # Each parser has its own errors for a damaged file.
        raise UnavailableError(f"{name}: {what} is not sound: {error}. {advice}") from error
    return replace(graph, about={"credit": entry.credit})


def _paths(name: str, folder: Path) -> list[Path]:
    return [folder / PurePosixPath(file).name for file in CATALOGUE[name].files]


def _cache() -> Path:
    import pooch

    return Path(pooch.os_cache("raygal"))


def _mirror_folder() -> Path | None:
    """None if there is no mirror, or if it is a server."""
    mirror = os.environ.get("RAYGAL_MIRROR", "")
    if not mirror or mirror.startswith(("http://", "https://")):
        return None
    return Path(url2pathname(urlsplit(mirror).path) if mirror.startswith("file://") else mirror).expanduser()


def _mirrored(name: str, folder: Path) -> list[Path]:
    paths = _paths(name, folder)
    for file, path in zip(CATALOGUE[name].files, paths, strict=True):
        if not path.exists():
            raise _unavailable(name, file, "is not in RAYGAL_MIRROR")
    return paths


def _download(name: str, file: str, folder: str) -> Path:
    import pooch

    base, mirror = PurePosixPath(file).name, os.environ.get("RAYGAL_MIRROR")
    address = f"{mirror.rstrip('/')}/{base}" if mirror else CATALOGUE[name].address + file
    note(f"Downloading {address}")
    pooch.get_logger().setLevel("WARNING")
    files = pooch.Pooch(folder, "", {base: None}, {base: address}, retry_if_failed=RETRIES)
    download = pooch.HTTPDownloader(progressbar=stderr.is_terminal, timeout=(CONNECT_SECONDS, READ_SECONDS))
    try:
        return Path(files.fetch(base, downloader=download))
    except OSError as error:
        cause = "is not in RAYGAL_MIRROR" if mirror else "could not be downloaded"
        raise _unavailable(name, file, f"{cause} ({type(error).__name__})") from error


def _unavailable(name: str, file: str, cause: str) -> UnavailableError:
    return UnavailableError(
        f"{name}: {PurePosixPath(file).name} {cause}. Its address is {CATALOGUE[name].address + file}. "
        "Put it in a folder and set RAYGAL_MIRROR to that folder."
    )
