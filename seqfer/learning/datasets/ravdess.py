"""RAVDESS videos, named modality-channel-emotion-intensity-statement-repetition-actor."""

import re
from pathlib import Path

from seqfer.learning.datasets.dataset import Dataset, Sample

_EMOTIONS = ("neutral", "calm", "happiness", "sadness", "anger", "fear", "disgust", "surprise")
_NAME = re.compile(r"0[12]-(?P<take>0[12]-0(?P<emotion>[1-8])-\d\d-\d\d-\d\d-(?P<actor>\d\d))\.mp4")
_SPOKEN, _SUNG = set("12345678"), set("123456")

_Clip = tuple[Path, re.Match[str]]


def recognises(root: Path) -> bool:
    return bool(_clips(root))


def is_download(root: Path) -> bool:
    """Tells an unpacked archive from a class folder into which a user has sorted some of its clips."""
    clips = _clips(root)
    if any(file.parent != root for file, _ in clips):
        return len(_emotions(clips)) >= len(_SUNG)
    return _emotions(clips) in (_SPOKEN, _SUNG)


def read(root: Path) -> Dataset:
    dataset = Dataset("RAVDESS", "Livingstone and Russo, 2018; CC BY-NC-SA 4.0", starts_at_rest=False)
    takes = set()
    for file, name in _clips(root):
        if name["take"] in takes:
            dataset.skipped["the same take again"] += 1
        else:
            takes.add(name["take"])
            label = _EMOTIONS[int(name["emotion"]) - 1]
            dataset.samples.append(Sample(label, (file,), subject=f"Actor_{name['actor']}"))
    return dataset


def _clips(root: Path) -> list[_Clip]:
    # Each actor's archive may have been unpacked into a folder of its own.
    sorted_away, loose = _named(root, "Actor_*/*", "Video_*/*", "Video_*/Actor_*/*"), _named(root, "*")
    # Clips of one emotion are a class, or strays beside a user's class folders.
    return sorted_away + loose if sorted_away or len(_emotions(loose)) > 1 else []


def _named(root: Path, *patterns: str) -> list[_Clip]:
    files = sorted(file for pattern in patterns for file in root.glob(pattern))
    return [(file, name) for file in files if (name := _NAME.fullmatch(file.name.lower()))]


def _emotions(clips: list[_Clip]) -> set[str]:
    return {name["emotion"] for _, name in clips}
