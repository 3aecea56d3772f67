"""`seqfer analyze`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import seqfer
from seqfer.support.errors import require_choice

from .analyze_messages import print_photos, print_study, print_video, warn_about
from .options import Jobs, Landmarker, ModelFile, Quiet, Scheduler, StudySheet
from .terminal import progress_bar, warn

_EXPORTS = ("elan", "boris", "parquet", "landmarks", "openface")
_INTERRUPTED = 130


def analyze(
    inputs: Annotated[
        list[Path] | None, typer.Argument(metavar="INPUT", help="Videos, still images, or folders of either.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where the results go.")] = Path(),
    model: ModelFile = None,
    neutral: Annotated[
        str | None,
        typer.Option(metavar="START:END|FILE", help="A neutral stretch in seconds, or a file from `seqfer calibrate`."),
    ] = None,
    landmarker: Landmarker = "litert",
    gaze: Annotated[bool, typer.Option("--gaze", help="Also measure where the eyes look.")] = False,
    study: StudySheet = None,
    report: Annotated[bool, typer.Option("--report", help="Also write a page to open in a browser.")] = False,
    overlay: Annotated[bool, typer.Option("--overlay", help="Also write the video with the results on it.")] = False,
    export: Annotated[
        list[str] | None, typer.Option(metavar=",".join(_EXPORTS), help="Also write any of these formats.")
    ] = None,
    frames: Annotated[bool, typer.Option("--frames", help="Read each folder of images as one video.")] = False,
    fps: Annotated[float | None, typer.Option(metavar="N", help="Frames a second, for --frames.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that were edited, or are another video's results.")
    ] = False,
    quiet: Quiet = False,
) -> None:
    """Write each video's timeline of expressions and its episodes.

    A folder or several videos are also summed up, as by `seqfer summarize`. A folder of photos gives photos.csv.
    Finished results are reused, so the same command goes on where it stopped.

    \b
    Examples:
      seqfer analyze interview.mp4 --report
      seqfer analyze interview.mp4 --neutral 0:3 --export elan -o results
      seqfer analyze recordings --study sheet.xlsx -o results
      seqfer analyze frames --frames --fps 30
    """
    inputs = inputs or []
    if not inputs and study is None:
        raise typer.BadParameter("name a video, a folder or --study TABLE", param_hint="INPUT")
    if frames != (fps is not None):
        raise seqfer.SeqferError("--frames and --fps go together, as in: --frames --fps 30")
    exports = [name.strip().lower() for given in export or () for name in given.split(",") if name.strip()]
    for name in exports:
        require_choice("--export", name, _EXPORTS)
    formats = ["report"] * report + ["overlay"] * overlay + exports
    options: dict[str, Any] = {"model": model, "neutral": neutral, "landmarker": landmarker, "formats": formats}
    options |= {"fps": fps, "force": force, "gaze": gaze}
    try:
        from seqfer.study.finding import holds_only_photos, is_one_video

        if study is None and is_one_video(inputs, frames):
            _one(inputs[0], output, options, jobs, scheduler, quiet)
        elif study is None and not frames and holds_only_photos(inputs):
            _photos(inputs, output, options | {"jobs": jobs, "scheduler": scheduler}, quiet)
        else:
            _many(inputs, output, options | {"study": study, "jobs": jobs, "scheduler": scheduler}, quiet)
    except KeyboardInterrupt:
        warn("stopped. The same command goes on with what is missing")
        raise typer.Exit(_INTERRUPTED) from None


def _one(
    video: Path, output: Path, options: dict[str, Any], jobs: int | None, scheduler: str | None, quiet: bool
) -> None:
    from seqfer.study.settings import checked_settings
    from seqfer.study.single import analyze_single
    from seqfer.support.workers import Workers

    workers = Workers(jobs, scheduler)
    with progress_bar(quiet) as progress:
        job, outcome = analyze_single(video, output, checked_settings(workers, **options), workers, progress)
    if not quiet:
        print_video(job, outcome)
    warn_about(outcome)


def _photos(folders: list[Path], output: Path, options: dict[str, Any], quiet: bool) -> None:
    del options["fps"]
    if formats := options.pop("formats"):
        raise seqfer.SeqferError(f"a folder of photos gives only photos.csv: for the {formats[0]}, name a photo itself")
    with progress_bar(quiet) as progress:
        photos = seqfer.analyze_photos(folders, output=output, progress=progress, **options)
    for problem in photos.problems:
        warn(problem)
    if not quiet:
        print_photos(photos)
    if photos.problems:
        raise typer.Exit(1)


def _many(inputs: list[Path], output: Path, options: dict[str, Any], quiet: bool) -> None:
    with progress_bar(quiet) as progress:
        study = seqfer.analyze_study(*inputs, output=output, progress=progress, finished=warn_about, **options)
    for problem in study.row_problems:
        warn(problem)
    if not quiet:
        print_study(study, options["formats"])
    if study.row_problems or any(outcome.problem for outcome in study.outcomes):
        raise typer.Exit(1)
