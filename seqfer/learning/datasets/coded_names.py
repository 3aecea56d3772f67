"""JAFFE and CREMA-D, in which each file's name says who shows what."""

import re
from dataclasses import dataclass
from pathlib import Path

from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.support.errors import SeqferError
from seqfer.video.listing import IMAGE_SUFFIXES, VIDEO_SUFFIXES

_LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class CodedNames:
    name: str
    credit: str
    folds: int
    stem: str
    """A pattern with the groups `subject` and `code`."""
    labels: dict[str, str]
    suffixes: frozenset[str]
    subfolder: str = ""
    faulty: tuple[str, ...] = ()
    """Stems of the files that its makers report as not showing what their names say."""

    def recognises(self, root: Path) -> bool:
        return len(self._codes(root)) > 1

    def is_download(self, root: Path) -> bool:
        """Tells an unpacked archive from a class folder into which a user has sorted some of its files."""
        return self._codes(root) == set(self.labels)

    def read(self, root: Path) -> Dataset:
        dataset, files, takes = Dataset(self.name, self.credit, self.folds, False), self._files(root), set()
        with files[0][0].open("rb") as first:
            if first.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise SeqferError(f"{files[0][0]} is only a Git LFS pointer: clone {self.name} with Git LFS")
        for file, name in files:
            if name[0] in self.faulty:
                dataset.skipped["listed as faulty by its makers"] += 1
            elif name[0] in takes:
                dataset.skipped["the same take again"] += 1
            else:
                takes.add(name[0])
                dataset.samples.append(Sample(self.labels[name["code"]], (file,), subject=name["subject"]))
        return dataset

    def _codes(self, root: Path) -> set[str]:
        return {name["code"] for _, name in self._files(root)}

    def _files(self, root: Path) -> list[tuple[Path, re.Match[str]]]:
        folder, stem = root / self.subfolder if (root / self.subfolder).is_dir() else root, re.compile(self.stem)
        named = {file: name for file in folder.iterdir() if (name := stem.match(file.name.upper()))}
        return [
            (file, named[file])
            for file in sorted(named)
            if file.suffix.lower() in self.suffixes and named[file]["code"] in self.labels
        ]


JAFFE = CodedNames(
    "JAFFE",
    "Lyons, Akamatsu, Kamachi and Gyoba, 1998; for non-commercial research only",
    10,
    r"(?P<subject>[A-Z]{2})\.(?P<code>[A-Z]{2})[0-9]\.[0-9]+(?=\.)",
    {
        "AN": "anger",
        "DI": "disgust",
        "FE": "fear",
        "HA": "happiness",
        "NE": "neutral",
        "SA": "sadness",
        "SU": "surprise",
    },
    IMAGE_SUFFIXES,
)
CREMA_D = CodedNames(
    "CREMA-D",
    "Cao et al., 2014; Open Database License",
    5,
    r"(?P<subject>[0-9]{4})_[A-Z]{3}_(?P<code>[A-Z]{3})_[A-Z]{1,2}(?=\.)",  # 1040_ITH_SAD_X lacks its second X
    {"ANG": "anger", "DIS": "disgust", "FEA": "fear", "HAP": "happiness", "NEU": "neutral", "SAD": "sadness"},
    VIDEO_SUFFIXES,
    "VideoFlash",
    ("1064_IEO_DIS_MD", "1064_TIE_SAD_XX", "1076_MTI_NEU_XX", "1076_MTI_SAD_XX"),
)
