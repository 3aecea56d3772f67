"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print nothing but errors.")]
ModelFile = Annotated[Path | None, typer.Option(metavar="FILE|default", help="A model from `seqfer train`.")]
StartFrom = Annotated[
    Path | None, typer.Option("--from", metavar="FILE|default", help="Adapt this model instead of starting afresh.")
]
StudySheet = Annotated[
    Path | None, typer.Option(metavar="TABLE", help="A CSV or xlsx sheet of videos, participants and segments.")
]
Features = Annotated[
    str | None, typer.Option(metavar="both|motion|appearance", help="What the model sees; both by default.")
]
Source = Annotated[
    str, typer.Option(metavar="images|landmarks", help="Track the images, or read CK+'s landmark files.")
]
Labels = Annotated[str, typer.Option(metavar="hard|soft", help="Learn the leading label, or all the raters' answers.")]
Parts = Annotated[bool, typer.Option("--parts", help="Add the states of the brows, eyes and mouth as input.")]
Frontal = Annotated[bool, typer.Option("--frontal", help="Leave out faces that do not look straight ahead.")]
DATASET_HELP = "CK+, RAVDESS, CREMA-D, JAFFE, FER+, fer2013.csv, a folder of class folders, or a table of labels."
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", metavar="N", help="Workers at once; one for each core by default.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")]
Landmarker = Annotated[str, typer.Option(metavar="litert|mediapipe", help="What runs Face Mesh.")]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The page's port; 0 takes a free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the page's address without opening it.")]
