"""python benchmarks/doubt.py [footage] [pasted] [ordinary] [--mediapipe]

How often `analyze` doubts a face that is hidden, and one that is not. The occlusion net has seen none of these faces
or hands.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from common import SAMPLE, data_folder, percent, print_header, print_row, tuning_subjects

import seqfer
from seqfer.face.geometry import CROP_SIZE, crop_region, with_depth
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.default import occlusion_sprites as sprites
from seqfer.learning.default.fairface import read_fairface
from seqfer.learning.default.genki import read_genki
from seqfer.learning.default.occlusion import TEST_HANDS
from seqfer.measures.visibility import EYES, MOUTH

LANDMARKER = "mediapipe" if "--mediapipe" in sys.argv else "litert"
PASTED_PHOTOS = 150
NOBODY_TALKS = "UlTJmndbGHM"


def largest(timeline: pd.DataFrame) -> pd.DataFrame:
    return timeline[timeline.face == timeline.groupby("face").width.sum().idxmax()]


def photo(file: Path) -> np.ndarray:
    return cv2.imread(str(file), cv2.IMREAD_COLOR_RGB)


def read_photo(pixels: np.ndarray) -> tuple[pd.Series, np.ndarray | None]:
    """The row of the largest face, with whether it is `alone`, and its points."""
    analysis = seqfer.Analysis(landmarker=LANDMARKER, keep_landmarks=True)
    analysis.add(pixels, 0)
    result = analysis.finish()
    row = result.timeline.sort_values("width").assign(alone=len(result.timeline) == 1).iloc[-1]
    return row, None if row.status == "no_face" else result.landmarks[row.face].points[0]


def footage() -> None:
    print_header("Footage", "Frames", "`covered`, %", "Doubted in any way, %")

    def show(name: str, status: pd.Series) -> None:
        print_row([name, len(status), percent((status == "covered").mean()), percent((status != "ok").mean())])

    sample = seqfer.analyze(SAMPLE, landmarker=LANDMARKER).timeline
    show("The sample from 3 to 9 s", sample.query("3 <= time <= 9").status)
    show("The sample before 2 s and after 10", sample.query("time < 2 or time > 10").status)
    files = [file for file in sorted(data_folder().glob("talk/*.mp4")) if file.stem != NOBODY_TALKS]
    talks = {file.stem: seqfer.analyze(file, landmarker=LANDMARKER).timeline for file in files}
    speakers = {name: largest(each).status for name, each in talks.items()}
    show("The speakers in `talk`", pd.concat(speakers))
    worst = max(speakers, key=lambda name: (speakers[name] != "ok").mean())
    show(f"The most doubted of them, `{worst}`", speakers[worst])
    printed = talks["128059"].drop(largest(talks["128059"]).index).groupby("face").status.first()
    print(f"\n{(printed == 'picture').sum()} of the {len(printed)} faces on the DVD cover are pictures.")


def pasted() -> None:
    """On the photo itself, so that the detector and the mesh see the covering too."""
    rng, data = np.random.default_rng(1), data_folder()
    files = [each.files[0] for each in test_photos() if rng.random() < 0.2]
    clear = [(pixels, *read_photo(pixels)) for pixels in map(photo, rng.permutation(files)[: PASTED_PHOTOS + 30])]
    faces = [(pixels, points) for pixels, row, points in clear if row.status == "ok" and row.alone][:PASTED_PHOTOS]
    textures = [cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for pixels, _ in faces]
    hands = [file for file in sorted(data.glob("hands/*.png")) if any(each in file.name for each in TEST_HANDS)]
    coverings: dict[str, tuple[Callable[[], np.ndarray], slice, float]] = {
        "A hand on the mouth": (lambda: sprites.photographed_hand(rng.choice(hands)), MOUTH, 0),
        "A hand on the eyes": (lambda: sprites.photographed_hand(rng.choice(hands)), EYES, 0),
        "A mask": (lambda: sprites.mask(rng, textures), MOUTH, -15),
        "A cup": (lambda: sprites.cup(rng, textures), MOUTH, 0),
        "A microphone": (lambda: sprites.microphone(rng), MOUTH, 0),
        "Any other thing": (lambda: sprites.thing(rng, textures), MOUTH, 0),
        "Sunglasses": (lambda: sprites.glasses(rng, textures, dark=True), EYES, 13.5),
        "Clear glasses": (lambda: sprites.glasses(rng, textures, dark=False), EYES, 13.5),
    }
    print_header(f"Pasted on {len(faces)} photos", "Face found, %", "Of those: doubted, %", "Part unreadable, %")
    for name, (draw, part, lower) in coverings.items():
        rows = pd.DataFrame([read_photo(paste(*face, draw(), part, lower, "hand" in name))[0] for face in faces])
        found = rows[rows.status != "no_face"]
        shares = rows.status != "no_face", found.status != "ok", found["eyes" if part == EYES else "mouth"].isna()
        print_row([name, *(percent(each.mean()) for each in shares)])


def paste(
    pixels: np.ndarray, points: np.ndarray, sprite: np.ndarray, part: slice, lower: float, skin: bool
) -> np.ndarray:
    """With the sprite's middle so many of the crop's pixels `lower` than the part."""
    warp = crop_region(with_depth(points[None])[0]).to_picture(CROP_SIZE)
    warp[:, 2] = points[part].mean(axis=0) + warp[:, :2] @ (np.array([0, lower]) - sprites.SIDE / 2)
    grey, opacity = np.dsplit(cv2.warpAffine(sprite, warp, pixels.shape[1::-1]), 2)
    tint = cv2.getRectSubPix(pixels, (9, 9), points[29].tolist()).mean(axis=(0, 1)) / sprites.SKIN if skin else 1
    return (pixels * (1 - opacity) + grey * tint * opacity).clip(0, 255).astype(np.uint8)


def test_photos() -> Iterator:
    for dataset in (read_fairface(data_folder() / "fairface"), read_genki(data_folder() / "genki")):
        yield from (sample for sample in dataset.samples if sample.split == "test")


def ordinary() -> None:
    data = data_folder()
    print_header("Faces as they come", "Found", "`covered`, %", "`cut_off`, %", "`turned`, %", "Doubted in any way, %")

    def show(name: str, status: pd.Series) -> None:
        found = status[status != "no_face"]
        shares = [found == each for each in ("covered", "cut_off", "turned")] + [found != "ok"]
        print_row([name, len(found), *(percent(each.mean()) for each in shares)])

    def of_photos(files: list[Path]) -> pd.Series:
        return pd.Series([read_photo(photo(file))[0].status for file in files])

    posed = read_dataset(data / "ckplus").samples
    seen = tuning_subjects(each.subject for each in posed)
    show("CK+ at the apex", of_photos([each.files[-1] for each in posed if each.subject not in seen]))
    acted = read_dataset(data / "ravdess").samples
    seen = tuning_subjects(each.subject for each in acted)
    clips = [each.files[0] for each in acted if each.subject not in seen][::3]
    show("RAVDESS", pd.concat(seqfer.analyze(file, landmarker=LANDMARKER).timeline.status for file in clips))
    table = pd.read_csv(data / "fairface" / "labels.csv").iloc[2::3].reset_index()
    table["status"] = of_photos([data / "fairface" / file for file in table.file])
    first_year = table.age.str.extract(r"(\d+)")[0].astype(int)
    table["age"] = pd.cut(
        first_year, [0, 20, 40, 60, 200], right=False, labels=["0-19", "20-39", "40-59", "60 and over"]
    )
    show("FairFace", table.status)
    for column in ("race", "gender", "age"):
        for name, group in table.groupby(column, observed=True):
            show(f"`{column}` {name}", group.status)


if __name__ == "__main__":
    parts = [footage, pasted, ordinary]
    for part in [each for each in parts if each.__name__ in sys.argv] or parts:
        part()
