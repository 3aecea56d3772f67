"""RAVDESS videos, named modality-channel-emotion-intensity-statement-repetition-actor."""

import re
from pathlib import Path

from seqfer.learning.datasets.dataset import Dataset, Sample

_EMOTIONS = ("neutral", "calm", "happiness", "sadness", "anger", "fear", "disgust", "surprise")
_NAME = re.compile(r"0[12]-(?P<take>0[12]-0(?P<emotion>[1-8])-\d\d-\d\d-\d\d-(?P<actor>\d\d))\.mp4")
_EMOTIONS_SUNG = 6


def recognises(root: Path) -> bool:
    return bool(_clips(root))


def is_download(root: Path) -> bool:
    """Tells an unpacked archive from a class folder into which a user has sorted some of its clips."""
    return len({name["emotion"] for _, name in _clips(root)}) >= _EMOTIONS_SUNG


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


def _clips(root: Path) -> list[tuple[Path, re.Match[str]]]:
    # Each actor's archive may have been unpacked into a folder of its own.
    files = [*root.glob("Actor_*/*.mp4"), *root.glob("Video_*/Actor_*/*.mp4")]
    return [(file, name) for file in sorted(files) if (name := _NAME.fullmatch(file.name))]
