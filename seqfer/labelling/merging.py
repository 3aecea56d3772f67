"""`seqfer.merge_labels`: from several raters' files to one table of labels."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pandas as pd

from seqfer.face.pose import BOX
from seqfer.labelling.agreement import LEAST_KAPPA, kappas, majority, soft_label, strongest
from seqfer.labelling.answers import PARTS, Answer, Face
from seqfer.labelling.face_list import FILE_NAME, FaceList
from seqfer.labelling.labels_file import located, write_labels
from seqfer.labelling.ratings import Ratings, read_ratings
from seqfer.support.errors import SeqferError, require_choice
from seqfer.support.names import folded, portable
from seqfer.support.paths import AnyPath

SUBJECTS = ("folder", "file")


@dataclass(frozen=True)
class Merge:
    labels: pd.DataFrame
    """A row for each face with a usable label. Its `path` starts at the `study`."""
    pairs: pd.DataFrame
    """For each two raters, `first` and `second`: the `faces` that both rated, how many they `agreed` on, their mean
    `kappa`."""
    disputed: list[Face]
    """On which no pair agreed."""
    left_out: dict[str, int]
    """How many faces, by reason."""
    study: Path
    missing: list[str]
    """Rated files that are not in the `study`."""
    groups: list[str]
    """Labelled files that show several people at once, and so get no subject."""
    unanswered: dict[Path, int]
    """For each rater's file that lacks faces which others rated, how many."""
    cut_short: list[Path]
    """Raters' files that end inside a row. Their whole rows are used."""

    def write(self, output: AnyPath) -> None:
        """Replaces nothing but an earlier merge that nobody has edited."""
        if self.labels.empty:
            reasons = "; ".join(f"{reason} ({count:,})" for reason, count in self.left_out.items())
            raise SeqferError(f"no face has a usable label, so {output} is not written: {reasons}")
        write_labels(self.labels, self.study, Path(output))


def merge_labels(
    *files: AnyPath,
    output: AnyPath | None = None,
    kappa: bool = True,
    subjects: str | None = None,
    study: AnyPath | None = None,
) -> Merge:
    """Merges two or more raters' files by the FELW procedure, and writes the labels to `output` if that is given.

    Without `kappa` every rater counts. `subjects` says that each first `folder`, or each `file`, is one person,
    but for files that show several at once.
    `study` is the folder that was rated, for raters' files that have been taken out of it.
    """
    if subjects is not None:
        require_choice("subjects", subjects, SUBJECTS)
    if study is not None and not Path(study).is_dir():
        raise SeqferError(f"{study} is not a folder")
    by_file, cut_short = _read(list(map(Path, files)))
    raters = list(by_file.values())
    expressions = raters[0].expressions
    faces, answers = dict[str, Face](), defaultdict[str, dict[str, Answer]](dict)
    for ratings in raters:
        for key, row in ratings.rows.items():
            faces.setdefault(key, row.face)
            answers[key][ratings.rater] = row.answer
    near = [*(Path(file).parent for file in files), Path()]
    folder, spellings = located({face.path for face in faces.values()}, [Path(study)] if study is not None else near)
    changed, groups = _changed(folder, spellings), _groups(folder, faces.values())
    by_pair = {pair: list[Fraction]() for pair in combinations([each.rater for each in raters], 2)}
    rows, disputed, left_out = [], [], defaultdict[str, int](int)
    for face in sorted(faces.values(), key=lambda each: each.place):
        given, agreeing = answers[face.key], set[str]()
        for pair, value in kappas(given, len(expressions)).items():
            by_pair[pair].append(value)
            agreeing.update(pair if value >= LEAST_KAPPA else ())
        if len(given) > 1 and not agreeing:
            disputed.append(face)
        if face.path in changed:
            left_out["the file changed after its faces were listed"] += 1
        elif not (kept := [answer for rater, answer in given.items() if rater in agreeing or not kappa]):
            left_out["no pair agreed" if len(given) > 1 else _why_alone(given, by_file, cut_short)] += 1
        elif not any((soft := soft_label(kept, expressions)).values()):
            left_out["no expression is visible"] += 1
        else:
            subject = None if face.path in groups else _subject(face.path, subjects)
            named = {"label": strongest(kept, expressions), "subject": subject}
            parts = {part: majority(given.values(), part) for part in PARTS}
            strengths = {f"soft_{name}": value for name, value in soft.items()}
            rows.append(asdict(face) | named | parts | strengths | {"raters": len(kept)})
    columns = ["path", "label", "subject", "start", "end", *BOX, *PARTS, *(f"soft_{name}" for name in expressions)]
    labels = pd.DataFrame(rows, columns=[*columns, "raters"])
    paths = set(labels["path"])
    missing, crowded = sorted(paths - spellings.keys()), sorted(spellings.get(path, path) for path in paths & groups)
    labels["path"] = [spellings.get(path, path) for path in labels["path"]]
    unanswered = {file: lack for file, ratings in by_file.items() if (lack := len(faces) - len(ratings.rows))}
    merge = Merge(labels, _pairs(by_pair), disputed, dict(left_out), folder, missing, crowded, unanswered, cut_short)
    if output is not None:
        merge.write(output)
    return merge


def _why_alone(answered: Collection[str], by_file: dict[Path, Ratings], cut_short: list[Path]) -> str:
    """A file that broke off may well have held the second answer."""
    suspects = [str(file) for file in cut_short if file not in by_file or by_file[file].rater not in answered]
    return f"{suspects[0]} is cut short" if suspects else "only one rater answered"


def _read(files: Sequence[Path]) -> tuple[dict[Path, Ratings], list[Path]]:
    """The files that hold answers, and those that are cut short."""
    if len(files) < 2:
        raise SeqferError("merging needs the files of two raters or more")
    raters: list[Ratings] = []
    sources: dict[str, Path] = {}
    cut_short = []
    for file in files:
        ratings = read_ratings(file, raters[0].expressions if raters else ())
        cut_short += [file] if ratings.is_cut_short else []
        if not ratings.rows:
            continue
        if (name := folded(ratings.rater)) in sources:
            raise SeqferError(
                f"{sources[name]} and {file} both hold the answers of '{ratings.rater}': give one of them"
            )
        # Two studies may well name their files alike, and one's labels would then land on the other's faces.
        elsewhere = raters and not file.parent.samefile(sources[folded(raters[0].rater)].parent)
        if elsewhere and all(ratings.rows.keys().isdisjoint(each.rows) for each in raters):
            raise SeqferError(f"{file} shares no face with the files before it: merge each study by itself")
        sources[name] = file
        raters.append(ratings)
    if len(raters) < 2:
        empty = next(file for file in files if file not in sources.values())
        why = "is cut short before its first answer" if empty in cut_short else "holds no answers"
        raise SeqferError(f"{empty} {why}, and merging needs those of two raters or more")
    return dict(zip(sources.values(), raters, strict=True)), cut_short


def _changed(study: Path, spellings: dict[str, str]) -> set[str]:
    """A file that was cut or replaced since may show something else at the rated time and place."""
    listed = FaceList(study / FILE_NAME).sizes() if (study / FILE_NAME).is_file() else {}
    sizes = {path: (study / spelling).stat().st_size for path, spelling in spellings.items()}
    return {path for path, size in sizes.items() if listed.get(portable(path), size) != size}


def _groups(study: Path, faces: Collection[Face]) -> set[str]:
    """One subject for such a file would put its other people on both sides of a test."""
    listed = FaceList(study / FILE_NAME).groups() if (study / FILE_NAME).is_file() else set()
    in_photo = Counter(face.path for face in faces if face.start is None)
    return {face.path for face in faces if portable(face.path) in listed or in_photo[face.path] > 1}


def _subject(path: str, subjects: str | None) -> str | None:
    if subjects == "folder":
        return path.partition("/")[0] if "/" in path else None
    return path if subjects == "file" else None


def _pairs(by_pair: dict[tuple[str, str], list[Fraction]]) -> pd.DataFrame:
    rows = [
        (*pair, len(each), sum(value >= LEAST_KAPPA for value in each), float(sum(each) / len(each)) if each else None)
        for pair, each in by_pair.items()
    ]
    return pd.DataFrame(rows, columns=["first", "second", "faces", "agreed", "kappa"]).astype({"kappa": float})
