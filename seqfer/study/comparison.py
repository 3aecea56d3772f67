"""`seqfer.compare`: scores results, or one coder's work, against a researcher's own coding."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqfer.results.saved import RUN_SUFFIX
from seqfer.study.agreement import (
    AMBIGUOUS,
    NEUTRAL_INDEX,
    NOT_CODED,
    UNMAPPED,
    UNSEEN,
    Pair,
    Reading,
    kappa,
    kappa_interval,
)
from seqfer.study.catalog import Catalog, saved_videos
from seqfer.study.codebook import Codebook
from seqfer.study.coding import SUFFIXES, Code, read_coding
from seqfer.study.pairing import Unit, against_coder, against_results
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_typed
from seqfer.support.paths import AnyPath, all_paths
from seqfer.support.progress import Progress, no_progress

_REASONS = {UNSEEN: "not_seen_clearly", AMBIGUOUS: "two_codes_at_once", UNMAPPED: "unmapped", NOT_CODED: "not_coded"}


@dataclass(frozen=True)
class Comparison:
    """The coding is the reference. A figure that cannot be known is None."""

    kappa: float | None
    kappa_interval: tuple[float, float] | None
    """95%, across videos."""
    agreement: float
    """The share of the time compared in which both give the same class."""
    episode_f1: float | None
    episode_precision: float | None
    episode_recall: float | None
    onset_error: float | None
    """The median of the seconds between matched episodes' starts."""
    onset_bias: float | None
    """The same with its sign: above 0 where the results begin later than the coding."""
    episodes: dict[str, int]
    """How many the `coding` and the `results` have, and how many of them `matched`."""
    confusion: pd.DataFrame
    """Seconds, with a row for each class in the coding and a column for each in the results."""
    seconds: float
    seconds_left_out: dict[str, float]
    unmapped: dict[str, int]
    """How often each code occurs that is no class."""
    videos: pd.DataFrame
    """Each video's `seconds`, `agreement` and `kappa`."""
    disagreements: pd.DataFrame
    """The longest first."""
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """As `--json` writes it."""
        tables = {name: getattr(self, name) for name in ("videos", "disagreements")}
        return (
            {each.name: getattr(self, each.name) for each in fields(self)}
            | {
                name: table.astype(object).where(table.notna(), None).to_dict("records")
                for name, table in tables.items()
            }
            | {"classes": list(self.confusion), "confusion": self.confusion.to_numpy().tolist()}
        )


def compare(
    results: AnyPath,
    *coding: AnyPath | Sequence[AnyPath],
    map: str | Sequence[str] | Mapping[str, str] = (),
    coded_only: bool = False,
    face: int | str | None = None,
    tiers: str | Sequence[str] = (),
    progress: Progress = no_progress,
) -> Comparison:
    """Scores the model's own results, without any corrections, against ELAN files, BORIS's events or tables.

    `results` is a folder of results, one run file, or another coder's work. `map` joins codes to classes, as
    `{"smile": "happiness"}` or `"smile=happiness"`. Time without a code is neutral, or with `coded_only` left out.
    `face` says who was coded where the coding does not, and `tiers` keeps only these ELAN tiers or BORIS subjects.
    """
    first, paths = Path(results), all_paths(coding)
    if not paths:
        raise SeqferError("name a file of coding to compare with")
    wanted = [tiers] if isinstance(tiers, str) else tiers
    codings, notes = _read(paths, wanted), list[str]()
    if first.name.endswith(RUN_SUFFIX) or (first.is_dir() and any(first.rglob(f"*{RUN_SUFFIX}"))):
        catalog = Catalog(saved_videos(first))
        known = [name for video in catalog.videos if video.record for name in video.record["model"]["classes"]]
        classes = Codebook(known, map)
        units = against_results(catalog, codings, face, classes.names, notes, progress)
    else:
        others = _read([first], wanted)
        classes = Codebook(None, map)
        sides = [[code.text for codes in side.values() for code in codes] for side in (codings, others)]
        if one_sided := classes.share(*sides):
            notes.append(f"codes that only one side uses count as disagreement, unless mapped: {', '.join(one_sided)}")
        units = against_coder(others, codings, notes)
    elsewhere = NOT_CODED if coded_only else NEUTRAL_INDEX
    pairs = []
    for unit in units:
        other = unit.other if isinstance(unit.other, Reading) else classes.reading(unit.other, elsewhere)
        pairs.append((unit, Pair(classes.reading(unit.codes, elsewhere), other, unit.duration)))
    if classes.points:
        notes.append(f"point events have no length, and are left out: {classes.points:,}")
    return _scored(pairs, classes, notes)


def _read(paths: Sequence[Path], tiers: Sequence[str]) -> dict[Path, list[Code]]:
    files = [file for path in paths for file in (_coding_in(path) if path.is_dir() else [path])]
    codings = {file: read_coding(file) for file in files}
    for file, codes in codings.items():
        if tiers and (present := dict.fromkeys(code.tier for code in codes if code.tier)):
            codings[file] = [code for code in codes if as_typed(code.tier) in map(as_typed, tiers)]
            if not codings[file]:
                raise SeqferError(f"{file} has no tier or subject '{tiers[0]}': it has {', '.join(present)}")
    return codings


def _coding_in(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.rglob("[!.~]*") if file.suffix.lower() in SUFFIXES)
    if not files:
        raise SeqferError(f"{folder} holds neither results nor coding")
    return files


def _scored(pairs: Sequence[tuple[Unit, Pair]], classes: Codebook, notes: list[str]) -> Comparison:
    names = classes.names
    by_video: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(names), len(names))))
    left_out, wanted, found = Counter[int](), 0, 0
    errors, lines = list[float](), []
    for unit, pair in pairs:
        by_video[unit.video] += pair.confusion(len(names))
        left_out.update(pair.left_out())
        one, other, matched = pair.episodes()
        wanted, found, errors = wanted + one, found + other, errors + matched
        lines += [
            (unit.video, unit.face, start, end, end - start, names[a], names[b])
            for start, end, a, b in pair.disagreements()
        ]
    confusions = {video: each for video, each in by_video.items() if each.any()}
    if not confusions:
        hint = f": map the codes {', '.join(classes.unmapped)} to classes" if classes.unmapped else ""
        raise SeqferError(f"there is no time that both sides can be compared in{hint}")
    whole = np.sum(list(confusions.values()), axis=0)
    disagreements = pd.DataFrame(
        lines, columns=["video", "face", "start", "end", "seconds", "coding", "results"]
    ).round(3)
    videos = [(video, each.sum(), np.trace(each) / each.sum(), kappa(each)) for video, each in confusions.items()]
    return Comparison(
        kappa=kappa(whole),
        kappa_interval=kappa_interval(list(confusions.values())),
        agreement=float(np.trace(whole) / whole.sum()),
        episode_f1=_ratio(2 * len(errors), wanted + found),
        episode_precision=_ratio(len(errors), found),
        episode_recall=_ratio(len(errors), wanted),
        onset_error=round(float(np.median(np.abs(errors))), 3) if errors else None,
        onset_bias=round(float(np.median(errors)), 3) if errors else None,
        episodes={"coding": wanted, "results": found, "matched": len(errors)},
        confusion=pd.DataFrame(whole.round(3), names, names),
        seconds=round(float(whole.sum()), 3),
        seconds_left_out={name: round(float(left_out[key]), 3) for key, name in _REASONS.items()},
        unmapped=dict(classes.unmapped.most_common()),
        videos=pd.DataFrame(videos, columns=["video", "seconds", "agreement", "kappa"]),
        disagreements=disagreements.sort_values("seconds", ascending=False, kind="stable", ignore_index=True),
        notes=notes,
    )


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
