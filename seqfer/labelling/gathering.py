"""Brings a study's list of faces up to date with the photos and videos in its folder."""

import random
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from seqfer.labelling.answers import Face, is_text
from seqfer.labelling.face_list import FaceList
from seqfer.study.finding import find_videos
from seqfer.support.errors import SeqferError, not_a
from seqfer.support.names import portable
from seqfer.support.progress import Progress, no_progress
from seqfer.support.workers import Died, Workers
from seqfer.video.listing import images_in, in_natural_order

Warn = Callable[[str], None]
_UNLISTED_PHOTOS = (".avif",)  # tried, so that they are reported and not passed over
_DOING = "Finding faces"


def media_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise not_a("folder", folder)
    found: set[Path] = set()
    with suppress(SeqferError):
        found.update(find_videos([folder], frames=False))
    with suppress(SeqferError):
        for album in find_videos([folder], frames=True):
            with suppress(OSError):  # it is among the videos too, and is reported as one
                found.update(images_in(album))
    found.update(
        path for path in folder.rglob("*") if path.suffix.lower() in _UNLISTED_PHOTOS and not _is_hidden(path, folder)
    )
    if not found:
        raise SeqferError(f"{folder} holds no photos or videos")
    return in_natural_order(found)


def gathered(faces: FaceList, media: list[Path], workers: Workers, warn: Warn, progress: Progress) -> list[Face]:
    """The faces of those files that are still as they were listed, and of the new ones."""
    folder, sizes = faces.path.parent, {}
    for path in media:
        try:
            sizes[path.relative_to(folder).as_posix()] = _size(path, folder)
        except (SeqferError, OSError) as error:
            warn(f"{path} is skipped: {getattr(error, 'strerror', error)}")
    listed = faces.sizes()
    with closing(
        _searched(faces, [name for name in sizes if portable(name) not in listed], workers, progress)
    ) as lines:
        for line in lines:
            warn(line)
    listed, present = faces.sizes(), set()
    for name, size in sizes.items():
        if listed.get(portable(name), size) == size:
            present.add(portable(name))
        else:
            warn(f"{folder / name} is skipped: it changed after its faces were listed. Rename it to have it rated anew")
    if gone := sorted(listed.keys() - map(portable, sizes)):
        warn(f"listed files that are no longer in the folder are skipped: {len(gone):,}, such as {gone[0]}")
    found = [face for face in faces.faces() if portable(face.path) in present]
    if found and (empty := sorted((present & listed.keys()) - {portable(face.path) for face in found})):
        warn(f"files in which no face is found: {len(empty):,}, such as {empty[0]}")
    return found


def _is_hidden(path: Path, folder: Path) -> bool:
    return any(part.startswith(".") for part in path.relative_to(folder).parts)


def _size(path: Path, folder: Path) -> int:
    size = path.stat().st_size
    if not path.resolve().is_relative_to(folder.resolve()):
        raise SeqferError("it is a link that leads out of the study")
    if not is_text(path.relative_to(folder).as_posix()):
        raise SeqferError("a table cannot hold its name, so rename it")
    return size


def _searched(faces: FaceList, names: list[str], workers: Workers, progress: Progress) -> Generator[str, None, None]:
    """Lists each file's faces, and gives a line for whatever is wrong with one."""
    if len(names) == 1:
        yield from _search(faces, names[0], progress)
        return
    # In an order of their own, raters who start together share the work.
    with closing(workers.run(partial(_search, faces), random.sample(names, len(names)))) as answers:
        progress(_DOING, 0, len(names))
        for done, (name, lines) in enumerate(answers, 1):
            yield from [f"{faces.path.parent / name} is skipped: {lines.reason}"] if isinstance(lines, Died) else lines
            progress(_DOING, done, len(names))


def _search(faces: FaceList, name: str, progress: Progress = no_progress) -> list[str]:
    from seqfer.analysis import analyze
    from seqfer.labelling.cutting import cut
    from seqfer.labelling.stretches import stretches
    from seqfer.support.threads import one_thread_each

    path = faces.path.parent / name
    try:
        if faces.has(name):
            return []
        size, result = path.stat().st_size, analyze(path, progress=progress)
        found = stretches(name, result.timeline, result.episodes)
        with one_thread_each():
            faces.add(name, size, cut(path, found), group=any(each.in_company for each in found))
    except (SeqferError, OSError) as error:
        if path.suffix.lower() in _UNLISTED_PHOTOS:
            return [f"{path} is skipped: it cannot be read, so save it as JPEG"]
        return [f"{error}; it is skipped" if str(path) in str(error) else f"{path} is skipped: {error}"]
    except Exception as error:  # one odd file must not keep raters from all the others
        return [f"{path} is skipped: unexpected {type(error).__name__}: {error}"]
    return [f"{path}: {line}" for line in result.run["input"]["damage"]]
