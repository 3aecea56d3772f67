"""Measures the graded columns through `Analysis`: `python benchmarks/measures.py [SECTION...]`, by default all."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from changes import at_rate, redrawn
from common import SAMPLE, data_folder, percent, print_header, print_row
from folds import main_face, unseen_subjects
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, roc_auc_score
from staged import is_complete, posed_video, true_landmarks

from seqfer.learning.datasets import ckplus, ferplus
from seqfer.learning.datasets.dataset import Sample
from seqfer.learning.datasets.tracking import frames_of
from seqfer.learning.default.coded_faces import read_facs, read_fairface
from seqfer.learning.default.genki import SMILE, read_genki
from seqfer.measures.evidence import PRESENT
from seqfer.measures.heads import UNITS
from seqfer.support.threads import one_thread_each
from seqfer.video.picture import Frame, Picture
from seqfer.video.reader import Video

GRADED = ["smile", *UNITS]
_TOP = 0.98  # of the scale
_GRID_RATE = 25
_BLINK_TOLERANCE = 2  # frames
_NO_SPEAKER = "UlTJmndbGHM"


def photos(samples: Iterable[Sample], **options: object) -> pd.DataFrame:
    return pd.concat([main_face(Video(sample.files[0]), **options) for sample in samples], ignore_index=True)


def held_out(samples: Iterable[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample.split == "test"]


def smile() -> None:
    samples = held_out(read_genki(data_folder() / "genki").samples)
    values, smiles = photos(samples)["smile"], np.array([sample.label == SMILE for sample in samples])
    right, known = ((values >= PRESENT) == smiles) & values.notna(), values.notna()
    print_header("GENKI's test photos", "Right, %", "Empty", "Right among the others, %", "AUC")
    area = roc_auc_score(smiles[known], values[known])
    print_row([len(samples), percent(right.mean()), (~known).sum(), percent(right[known].mean()), f"{area:.3f}"])


def units() -> None:
    """Nothing tells the analysis that a sequence begins at rest. An empty cell counts as 0."""
    codes, rows = read_facs(data_folder() / "ckplus"), []
    for sample in (sample for samples in unseen_subjects() for sample in samples):
        if coded := codes.get(sample.files[0].parts[-3:-1]):
            ends = {"sequence": main_face(frames_of(sample)), "photo": main_face(Video(sample.files[-1]))}
            rows += [(way, unit, unit in coded, end[unit].iloc[-1]) for way, end in ends.items() for unit in UNITS]
    table = pd.DataFrame(rows, columns=["way", "unit", "coded", "value"])
    scores = (
        table.fillna(0)
        .groupby(["unit", "way"])
        .apply(
            lambda t: pd.Series({"AUC": roc_auc_score(t.coded, t.value), "F1": f1_score(t.coded, t.value >= PRESENT)})
        )
    )
    scores = scores.unstack()[[(score, way) for way in ("sequence", "photo") for score in ("AUC", "F1")]]
    print_header("CK+'s last frames", "Coded", *(f"{score}, {way}" for score, way in scores))
    for unit, row in scores.iterrows():
        print_row([unit, table.query("unit == @unit")["coded"].sum() // 2, *(f"{each:.2f}" for each in row)])
    print_row([f"Mean, with {percent(table.value.isna().mean())}% empty", "", *(f"{m:.3f}" for m in scores.mean())])


def degrees() -> None:
    """Progress is how far CK+'s own landmarks have gone towards the apex."""
    codes, rows = read_facs(data_folder() / "ckplus"), []
    for sample in (sample for samples in unseen_subjects() for sample in samples if is_complete(sample)):
        points = true_landmarks(sample)[:, 17:]
        moves = (points - points.mean(axis=1, keepdims=True)).reshape(len(points), -1)
        progress, timeline = moves @ (moves[-1] - moves[0]), main_face(frames_of(sample))
        shown = codes.get(sample.files[0].parts[-3:-1], set()) | ({"smile"} if sample.label == "happiness" else set())
        for name in shown & set(GRADED):
            values = timeline[name].fillna(0)
            rows.append((name, np.nan_to_num(spearmanr(progress, values).statistic), values.iloc[-1]))
    table = pd.DataFrame(rows, columns=["name", "correlation", "apex"])
    print_header("CK+'s complete sequences", "Count", "Median rank correlation", "Median apex", "At the top, %")
    for name, rows in [*table.groupby("name"), ("All", table)]:
        medians = (f"{each:.2f}" for each in rows[["correlation", "apex"]].median())
        print_row([name, len(rows), *medians, percent((rows["apex"] >= _TOP).mean())])


def rest() -> None:
    """Each as a photo. FairFace has no labels, so its neutral faces are those that the default model names so."""
    data = data_folder()
    firsts = (sample for samples in unseen_subjects() for sample in samples)
    voted = [each for each in held_out(ferplus.read(data / "ferplus").samples) if dict(each.soft).get("neutral", 0) > 7]
    groups = {"CK+'s first frames": photos(firsts), "FER+": (faces := photos(voted))}
    groups["FER+, turned by 15 to 25 degrees"] = faces[faces["yaw"].abs().between(15, 25)]
    labels = pd.read_csv(data / "fairface" / "labels.csv")[2::3].reset_index()
    faces = photos(held_out(read_fairface(data / "fairface").samples)).join(labels).query("expression == 'neutral'")
    groups["FairFace"] = faces
    groups["FairFace, turned by 15 to 25 degrees"] = faces[faces["yaw"].abs().between(15, 25)]
    groups |= {**dict(list(faces.groupby("race"))), **dict(list(faces.groupby("gender")))}
    groups["Aged 60 or over"] = faces[faces["age"].str.contains("60|70")]
    print_header("Neutral faces", "Count", "Under 0.5: mean of the units, %", "The worst two", "Mean smile, valence")
    for name, table in groups.items():
        under = (1 - (table[list(UNITS)] >= PRESENT).sum() / table[list(UNITS)].count()).sort_values()
        worst = ", ".join(f"{unit} {percent(share)}" for unit, share in under[:2].items())
        print_row(
            [
                name,
                len(table),
                percent(under.mean()),
                worst,
                "{:.2f}, {:.2f}".format(*table[["smile", "valence"]].mean()),
            ]
        )


def _noisy(file: Path, seed: int) -> Iterator[Frame]:
    still, rng = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE), np.random.default_rng(seed)
    for number in range(45):
        noisy = cv2.add(still, rng.normal(0, 4, still.shape), dtype=cv2.CV_8U)
        _, packed = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 40])
        yield Frame(number, number / 30, Picture.from_array(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE)))


def _mirrored(frames: Iterable[Frame]) -> Iterator[Frame]:
    return redrawn(iter(frames), lambda pixels: cv2.flip(pixels, 1))


def steady() -> None:
    """Noise of 4 grey levels with JPEG at quality 40, and staged sequences with head motion."""
    names, rows = [*GRADED, "valence", "eye_openness"], []
    complete = (samples[0] for samples in unseen_subjects() if is_complete(samples[0]))
    for seed, sample in enumerate(complete):
        for file in sample.files[0], sample.files[-1]:
            curves = main_face(_noisy(file, seed))[names]
            rows += [("A still face: standard deviation", curves.std()), ("Its range", curves.max() - curves.min())]
        frames = posed_video([sample], seed).frames
        plain = main_face(frames())
        changes = {f"{rate} frames a second": at_rate(frames(), rate) for rate in (15, 60)}
        for change, changed in (changes | {"Mirrored": _mirrored(frames())}).items():
            other = main_face(changed)
            same = {name: np.interp(other["time"], plain["time"], plain[name]) for name in names}
            rows.append((f"{change}: mean difference", (other[names] - pd.DataFrame(same)).abs().mean()))
    table = pd.DataFrame([values for _, values in rows], [change for change, _ in rows])
    print_header("Change", "Videos", "Mean", "95th percentile", "Largest", "In")
    for change, values in table.groupby(level=0, sort=False):
        figures = (
            f"{each:.3f}" for each in (values.mean(axis=None), values.stack().quantile(0.95), values.max(axis=None))
        )
        print_row([change, len(values), *figures, values.max().idxmax()])


def _words(clip: Path, times: pd.Series) -> np.ndarray:
    spans = pd.read_csv(clip.with_suffix(".align"), sep=" ", names=["start", "end", "word"])
    spans = spans[~spans["word"].isin(["sil", "sp"])][["start", "end"]] / (1000 * _GRID_RATE)
    return np.any([times.between(*span, inclusive="left") for span in spans.to_numpy()], axis=0)


def speaking() -> None:
    """An empty cell counts as not speaking."""
    data = data_folder()
    print_header("GRID's test clips", "Frames in words found, %", "Other frames marked, %")
    for rate in _GRID_RATE, 10, 3:
        tables = {clip: main_face(at_rate(iter(Video(clip)), rate)) for clip in sorted(data.glob("grid/s1/*.m*"))[1::2]}
        marked = pd.concat(tables.values())["speaking"].fillna(False).to_numpy(bool)
        spoken = np.concatenate([_words(clip, table["time"]) for clip, table in tables.items()])
        print_row([f"{rate} frames a second", percent(marked[spoken].mean()), percent(marked[~spoken].mean())])
    smiles = [each for each in ckplus.read(data / "ckplus").samples if is_complete(each) and each.label == "happiness"]
    footage = {
        "talk": (Video(clip) for clip in sorted(data.glob("talk/*.mp4")) if clip.stem != _NO_SPEAKER),
        "The sample": [Video(SAMPLE)],
        "CK+'s smiles, staged": (posed_video([each], seed).frames() for seed, each in enumerate(smiles)),
    }
    print_header("Footage", "Frames marked, %")
    for name, videos in footage.items():
        print_row([name, percent(pd.concat(map(main_face, videos))["speaking"].fillna(False).mean())])


def blinks() -> None:
    """The blinks are model-labelled from contact sheets. A partial one may be marked or not."""
    labels = pd.read_csv(Path(__file__).with_name("grid_blinks.csv"), dtype=str).fillna("")
    found, false, frames = [], 0, 0
    for clip, full, partial in labels.to_numpy():
        marked = main_face(Video(next(data_folder().glob(f"grid/{clip}.m*"))))["blink"].fillna(False).to_numpy(int)
        spans = np.flatnonzero(np.diff(marked, prepend=0, append=0)).reshape(-1, 2).tolist()
        for index, frame in enumerate(map(int, f"{full} {partial}".split())):
            near = [span for span in spans if span[0] - _BLINK_TOLERANCE <= frame < span[1] + _BLINK_TOLERANCE]
            spans = [span for span in spans if span not in near[:1]]
            found += [bool(near)] if index < len(full.split()) else []
        false, frames = false + len(spans), frames + len(marked)
    print_header("GRID's test clips", "Blinks", "Found, %", "False a minute")
    print_row([len(labels), len(found), percent(np.mean(found)), f"{false / (frames / _GRID_RATE / 60):.1f}"])


def gaze() -> None:
    """Most of GENKI's people look at the camera, but nobody has labelled which."""
    samples = held_out(read_genki(data_folder() / "genki").samples)[::2]
    faces, angles = photos(samples, gaze=True), ["gaze_yaw", "gaze_pitch"]
    print_header("GENKI's test photos: head", "Count", "Median gaze_yaw, gaze_pitch", "Their median size")
    for angle, edges in ("yaw", [-45, -20, -7, 7, 20, 45]), ("pitch", [-35, -15, 3, 25]):
        for span, table in faces.dropna(subset=angles).groupby(pd.cut(faces[angle], edges), observed=True):
            medians = ("{:.1f}, {:.1f}".format(*each.median()) for each in (table[angles], table[angles].abs()))
            print_row([f"{angle} {span.left} to {span.right}", len(table), *medians])
    mirrored = pd.concat([main_face(_mirrored(Video(each.files[0])), gaze=True) for each in samples], ignore_index=True)
    errors = (mirrored[angles] * [-1, 1] - faces[angles]).abs().median()
    print("\nMirrored, with gaze_yaw's sign turned, they differ by {:.1f} and {:.1f} in the median".format(*errors))


SECTIONS = {each.__name__: each for each in (smile, units, degrees, rest, steady, speaking, blinks, gaze)}

if __name__ == "__main__":
    with one_thread_each():
        for name in sys.argv[1:] or SECTIONS:
            SECTIONS[name]()
