"""The corrections in force in a folder of results: kept from run to run, and tied to their faces."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from seqfer.results.data import ResultData
from seqfer.results.saved import member_path
from seqfer.results.token import faces_token
from seqfer.study.catalog import Catalog, SavedVideo, the_only
from seqfer.study.correction import Correction
from seqfer.study.correction_files import edits_in, read_table
from seqfer.study.eaf import AnnotationFile, read_eaf
from seqfer.study.recording import Recording
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_text
from seqfer.support.paths import location_of
from seqfer.support.sheets.reading import raise_listed, require_no_mistakes
from seqfer.support.writing import written_whole

LEDGER_FILE = "applied-corrections.json"
_FORMAT, _VERSION = "seqfer corrections", 1
_LEAST_SHARED_TIME = 0.8  # of all the time from either track's first frame to either's last
_MOST_SHIFT = 0.3  # face widths, between two tracks' usual places


class Ledger:
    """Call `add` for any new files, `apply` for each video, `require_all_applied`, and at last `save`."""

    def __init__(self, folder: Path, afresh: bool = False) -> None:
        self._folder, self._path = folder, folder / LEDGER_FILE
        self._earlier, self._analyses = self._read()
        self._in_force = set(self._earlier)
        self._earlier = [] if afresh else self._earlier
        self._given: dict[str, Path] = {}
        self._new: dict[str, list[tuple[str, Correction | AnnotationFile]]] = defaultdict(list)
        self._claimed: dict[tuple[str, str], bool] = {}
        """By file and place, for each row whose video has namesakes: whether one of them has its token."""
        self._empty: list[str] = []
        self._mistakes: list[str] = []
        self.applied: dict[str, list[Correction]] = {}
        self.notes: list[str] = []

    def add(self, path: Path, catalog: Catalog) -> None:
        """A file that was given before takes the place of what it said then."""
        if (file := as_text(location_of(path, self._folder))) in self._given:
            return
        self._given[file] = path
        if path.suffix.lower() == ".eaf":
            self._add_elan(file, read_eaf(path), catalog)
            return
        corrections, mistakes = read_table(path)
        self._empty += [file] * (not corrections)
        for each in corrections:
            try:
                # A report knows only its video's file name. Among namesakes, the token says which is meant.
                namesakes = catalog.namesakes(each.video) if each.results else []
                for video in namesakes if len(namesakes) > 1 else [catalog.find(each.video)]:
                    self._new[video.name].append((file, replace(each, video=video.name, file=file)))
                if len(namesakes) > 1:
                    self._claimed[file, each.place] = False
            except SeqferError as error:
                mistakes.append((int(each.place.split()[-1]), f"video: {error}"))
        require_no_mistakes(mistakes, path)

    def _add_elan(self, file: str, document: AnnotationFile, catalog: Catalog) -> None:
        path = self._given[file]
        is_export = document.origin is None
        if not is_export and not any(tier.face for tier in document.tiers):
            raise SeqferError(f"{path} has no tier such as 'face 1': edit a file from `seqfer analyze --export elan`")
        own = [video for video in catalog.videos if member_path(video.run_file, "eaf").resolve() == path.resolve()]
        try:
            video = the_only(own or catalog.nearest(document.media), Path(document.media[0]).name)
        except SeqferError as error:
            raise SeqferError(f"{path}: its video {error}") from None
        if is_export and not document.token and not own and video.record.get("version", 1) > 1:
            raise SeqferError(
                f"{path} was exported by seqfer 0.2.0, from another analysis of {video.name}: edit a new export"
            )
        self._new[video.name].append((file, document))
        if others := [f"'{tier.name}'" for tier in document.tiers if not tier.face and tier.annotations]:
            self.notes.append(f"{path}: only the faces' own tiers hold corrections, and not {', '.join(others)}")

    def apply(self, video: SavedVideo, result: ResultData, recording: Recording) -> None:
        """Raises SeqferError if the corrections from earlier runs no longer fit this video."""
        earlier = [each for each in self._earlier if each.video == video.name]
        if not earlier and video.name not in self._new:
            return
        token, now = faces_token(result), _analysis(video, recording)
        new = self._new_for(video.name, result, token, {each: each.results for each in earlier})
        # A report saves all its corrections each time, so its latest download stands for the ones before.
        files = sorted({*self._empty, *(each.file for each in new)}, key=_download)
        latest = {_download(file)[0]: file for file in files}
        new = [each for each in new if each.file in latest.values()]
        kept = [each for each in earlier if not self._is_superseded(each.file, latest)]
        for each in kept + new:
            try:
                if each.results != token and not _same_faces(self._analyses.get(each.results), now, each):
                    raise SeqferError(
                        f"it was made for another analysis of {video.name}, whose faces may have had other ids. Check "
                        f"them, and give the correction again with {token} in its column 'results'"
                    )
                each.apply(recording)
            except SeqferError as error:
                if each.file not in self._given:
                    raise SeqferError(
                        f"{each.file}, {each.place}: {error}, or use `summarize --drop-corrections`"
                    ) from None
                self._mistakes.append(f"{self._given[each.file]}, {each.place}: {error}")
        self._analyses[token] = now
        self.applied[video.name] = [*reversed(dict.fromkeys(reversed(kept + new)))]  # a repeat counts once, and last

    def _is_superseded(self, file: str, latest: Collection[str]) -> bool:
        """A report's table or an ELAN file holds all its video's corrections, also once it has moved elsewhere."""
        first = _download(file)[0]
        if file in self._given or first in latest:
            return True
        has_namesake = Path(first).name in {Path(each).name for each in latest}
        return has_namesake and first.endswith((".corrections.csv", ".eaf")) and not (self._folder / file).exists()

    def _new_for(self, video: str, result: ResultData, token: str, earlier: dict[Correction, str]) -> list[Correction]:
        new = []
        for file, given in self._new.pop(video, ()):
            if isinstance(given, AnnotationFile):
                new += [replace(each, file=file, results=given.token) for each in edits_in(given, video, result)]
            elif (file, given.place) not in self._claimed:
                new.append(given)
            elif given.results in (token, earlier.get(given)):
                new.append(given)
                self._claimed[file, given.place] = True
        # A row without a token belongs to the analysis on which it was first used.
        return [replace(each, results=each.results or earlier.get(each, token)) for each in new]

    def require_all_applied(self) -> None:
        lost = [
            f"{self._given[file]}, {place}: it fits none of the videos of that name"
            for (file, place), claimed in self._claimed.items()
            if not claimed
        ]
        lost += [
            f"{self._given[given[0][0]]}: {video} is not summed up: it has no results, or the sheet leaves it out"
            for video, given in self._new.items()
        ]
        raise_listed(self._mistakes + lost)

    def save(self) -> None:
        """Corrections of videos that this run left out stay for a later one."""
        waiting = [each for each in self._earlier if each.video not in self.applied and each.file not in self._given]
        corrections = [*waiting, *(each for video in self.applied.values() for each in video)]
        files = Counter(each.file for video in self.applied.values() for each in video)
        if files:
            self.notes.append(
                f"corrections used: {', '.join(f'{count:,} from {Path(file).name}' for file, count in files.items())}"
            )
        if dropped := self._in_force - set(corrections):
            self.notes.append(f"earlier corrections that are no longer used: {len(dropped):,}")
        if waiting:
            videos = ", ".join(dict.fromkeys(each.video for each in waiting))
            self.notes.append(f"earlier corrections are kept but not used for {videos}")
        if not corrections:
            self._path.unlink(missing_ok=True)
            return
        analyses = {each.results: self._analyses[each.results] for each in corrections}
        document = {
            "format": _FORMAT,
            "version": _VERSION,
            "corrections": [*map(asdict, corrections)],
            "analyses": analyses,
        }
        with written_whole(self._path) as scratch:
            scratch.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")

    def _read(self) -> tuple[list[Correction], dict[str, Any]]:
        if not self._path.exists():
            return [], {}
        try:
            document = json.loads(self._path.read_bytes())
            if (document["format"], document["version"]) != (_FORMAT, _VERSION):
                raise ValueError
            corrections = [Correction(**each) for each in document["corrections"]]
            return corrections, {each.results: document["analyses"][each.results] for each in corrections}
        except (ValueError, LookupError, TypeError):
            raise SeqferError(
                f"{self._path} is damaged, or from a newer seqfer: move it, and give the corrections again"
            ) from None


def _download(file: str) -> tuple[str, int]:
    """A report's file without the number that a browser adds to a second download, and that number."""
    match = re.fullmatch(r"(.*corrections)(?: ?\(|(?<=\.corrections)-)([0-9]+)\)?\.csv", file)
    return (f"{match[1]}.csv", int(match[2])) if match else (file, 0)


def _analysis(video: SavedVideo, recording: Recording) -> dict[str, Any]:
    """The video's hash, and each face's first frame, last frame, and usual x, y and width."""
    faces = {
        str(face): [
            *frames["frame"][[0, -1]].tolist(),
            *(float(np.median(frames[name])) for name in ("x", "y", "width")),
        ]
        for face, frames in recording.faces.items()
    }
    return {"video": video.record["source"]["sha256"], "faces": faces}


def _same_faces(then: dict[str, Any] | None, now: dict[str, Any], correction: Correction) -> bool:
    """Whether a new analysis of the same video has the ids that the correction names at the same times and places."""
    if then is None or then["video"] != now["video"]:
        return False
    named: Sequence[str] = [str(face) for face in (correction.face, correction.same_as) if face] or [
        *then["faces"],
        *now["faces"],
    ]
    return all(
        face in then["faces"] and face in now["faces"] and _alike(then["faces"][face], now["faces"][face])
        for face in named
    )


def _alike(one: list[float], other: list[float]) -> bool:
    firsts, lasts = sorted([one[0], other[0]]), sorted([one[1], other[1]])
    shared = (lasts[0] - firsts[1] + 1) / (lasts[1] - firsts[0] + 1)
    return shared >= _LEAST_SHARED_TIME and np.abs(np.subtract(one[2:], other[2:])).max() <= _MOST_SHIFT * one[4]
