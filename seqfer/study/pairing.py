"""Finds, for each video and face that was coded, the results or the other coder's work to compare it with."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seqfer.results.saved import read_result
from seqfer.results.token import faces_token
from seqfer.study.agreement import UNSEEN, Interval, Reading
from seqfer.study.catalog import Catalog, SavedVideo, endings, the_only
from seqfer.study.coding import Code
from seqfer.study.eaf import face_named
from seqfer.study.recording import FaceChoice, Person, Recording
from seqfer.study.sheet import face_choice
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_typed
from seqfer.support.progress import Progress
from seqfer.support.sheets.reading import raise_listed
from seqfer.video.listing import VIDEO_SUFFIXES

Codings = Mapping[Path, Sequence[Code]]


class Unit(NamedTuple):
    """One face in one video, as one file codes it."""

    video: str
    face: int | str | None
    codes: Sequence[Code]
    other: Reading | Sequence[Code]
    duration: float


def against_results(
    catalog: Catalog,
    codings: Codings,
    face: int | str | None,
    classes: Sequence[str],
    notes: list[str],
    progress: Progress,
) -> Iterator[Unit]:
    default = None if face is None else face_choice(str(face))
    by_video: dict[SavedVideo, dict[Path, list[Code]]] = defaultdict(lambda: defaultdict(list))
    mistakes: dict[object, str] = {}
    for file, codes in codings.items():
        for code in codes:
            try:
                video = (
                    catalog.find(code.media[0]) if code.typed else the_only(catalog.nearest(code.media), code.media[0])
                )
                by_video[video][file].append(code)
            except SeqferError as error:
                mistakes.setdefault(code if code.typed else (file, code.media), f"{file}, {code.place}: {error}")
    for done, (video, files) in enumerate(by_video.items()):
        progress("Comparing", done, len(by_video))
        result, _ = read_result(video.run_file, ["status"])
        recording, lead = Recording(result), video.record["source"].get("lead_in", 0)
        people = []
        for file, codes in files.items():
            codes = [
                replace(each, start=each.start - lead, end=each.end - lead) if each.on_player_clock else each
                for each in codes
            ]
            for code in codes:
                if code.text and code.start >= recording.duration:
                    mistakes[file, code] = (
                        f"{file}, {code.place}: it starts at {code.start:g} s, after the end of {video.name}"
                    )
            if len(recording.faces) > 1 and {code.results for code in codes} - {"", faces_token(result)}:
                mistakes[file] = (
                    f"{file} was exported from another analysis of {video.name}, whose faces may have had other ids"
                )
            try:
                for person, own in _by_person(recording, codes, default).items():
                    people.append(person)
                    yield Unit(
                        video.name,
                        person and person.label,
                        own,
                        _reading(recording, person, classes),
                        recording.duration,
                    )
            except SeqferError as error:
                mistakes[file, video] = f"{file}: {video.name} {error}"
        if len(set(people)) < len(people):
            notes.append(f"{video.name} is coded in several files, and is scored against each")
    raise_listed(list(mistakes.values()))
    if uncoded := len(catalog.videos) - len(by_video):
        notes.append(f"videos that the coding does not name are left out: {uncoded:,}")


def _by_person(recording: Recording, codes: Sequence[Code], default: FaceChoice) -> dict[Person | None, list[Code]]:
    subjects = list(dict.fromkeys(code.subject for code in codes if code.text or code.subject)) or [""]
    people = {subject: _named(recording, subject, codes[0].typed) for subject in subjects}
    unknown = [subject for subject, person in people.items() if subject and person is None]
    if len(unknown) > 1:
        raise SeqferError(
            f"is coded for {' and '.join(unknown)}: call them 'face 1' and so on, or choose one with --tier"
        )
    groups: dict[Person | None, list[Code]] = {}
    for subject, person in people.items():
        person = person or (_chosen(recording, default) if default else _only_person(recording))
        groups.setdefault(person, []).extend(code for code in codes if code.subject == subject)
    return groups


def _named(recording: Recording, subject: str, typed: bool) -> Person | None:
    """By a name, or as `face 2`. A bare number is an id in a table, but in BORIS or ELAN a participant's."""
    if faces := [
        each["face"]
        for each in recording.run["faces"]
        if subject and as_typed(each.get("name", "")) == as_typed(subject)
    ]:
        return recording.person(*faces)
    choice: FaceChoice = face_named(subject)
    if typed and not choice:
        with suppress(SeqferError):
            choice = face_choice(subject)
    return _chosen(recording, choice) if choice else None


def _chosen(recording: Recording, choice: FaceChoice) -> Person:
    if not (people := recording.chosen(choice)):
        raise SeqferError(f"has no face '{choice}'")
    return people[0]


def _only_person(recording: Recording) -> Person | None:
    """The one whom the sheet named, or else all the ids if no two of them are ever seen together."""
    named = [each for each in recording.run["faces"] if each.get("name")]
    if len({each["name"] for each in named}) == 1:
        return recording.person(*(each["face"] for each in named))
    ids = [face for person in recording.people() for face in person.ids]
    frames = np.concatenate([[], *(recording.faces[face]["frame"] for face in ids)])
    if len(np.unique(frames)) < len(frames):
        raise SeqferError(
            f"shows the faces {', '.join(map(str, ids))}: say who was coded, with --face or a column 'face'"
        )
    return recording.person(*ids) if ids else None


def _reading(recording: Recording, person: Person | None, classes: Sequence[str]) -> Reading:
    frames, _ = recording.frames_of(person)
    labels = np.array([classes.index(name) for name in recording.classes])[frames["shown"]]
    starts, ends = frames["time"], frames["until"]

    def runs(marks: np.ndarray, gaps: np.ndarray | bool) -> list[Interval]:
        """The runs of equal marks, where there is a mark."""
        firsts = np.flatnonzero((np.diff(marks, prepend=np.nan) != 0) | gaps)
        spans = zip(firsts, np.append(firsts[1:], len(marks)) - 1, strict=False)
        return [Interval(starts[first], ends[last], labels[first]) for first, last in spans if marks[first] >= 0]

    clear = runs(np.where(frames["clear"], labels, -1), starts > np.roll(ends, 1))
    return Reading(clear, runs(np.nan_to_num(frames["episode"], nan=-1), False), UNSEEN)


def against_coder(others: Codings, codings: Codings, notes: list[str]) -> Iterator[Unit]:
    """A video lasts until the last code of either coder ends."""
    second, first = _by_video(others), _by_video(codings)
    if len(first) == len(second) == 1 and all(
        len(code.media) == 1 and not code.typed for each in (first, second) for codes in each.values() for code in codes
    ):
        second = dict(zip(first, second.values(), strict=True))  # neither file names its video
    if alone := sorted(first.keys() ^ second.keys()):
        notes.append(f"videos that only one side has coded are left out: {', '.join(alone)}")
    for video in (video for video in first if video in second):
        both = [*first[video], *second[video]]
        duration = max(
            (time for code in both if code.text for time in (code.start, code.end) if time < math.inf), default=0
        )
        subjects = [{_who(code) for code in each[video] if code.text} for each in (first, second)]
        if max(map(len, subjects)) < 2:
            yield Unit(video, None, first[video], second[video], duration)
            continue
        if subjects[0].isdisjoint(subjects[1]):
            raise SeqferError(f"the two sides name other faces in {video}: name them alike, or choose with --tier")
        for subject in sorted(subjects[0] | subjects[1]):
            one, other = ([code for code in each[video] if _who(code) == subject] for each in (first, second))
            yield Unit(video, subject, one, other, duration)


def _who(code: Code) -> str:
    return str(face_named(code.subject) or as_typed(code.subject))


def _by_video(codings: Codings) -> dict[str, list[Code]]:
    """By the video's name without its suffix, and with as many of its folders as tell it from its namesakes."""
    paths = defaultdict(list)
    for code in (code for codes in codings.values() for code in codes):
        stem, _, suffix = code.media[0].rpartition(".")
        paths[next(endings(stem if f".{suffix.lower()}" in VIDEO_SUFFIXES else code.media[0]), "")].append(code)
    counts = Counter(ending for path in paths for ending in endings(path))
    return {
        min((each for each in endings(path) if counts[each] == 1), key=len, default=path): codes
        for path, codes in paths.items()
    }
