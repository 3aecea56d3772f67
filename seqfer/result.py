"""`seqfer.Result`: an analysis's tables, with the ways to show and export them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from seqfer.export.formats import FORMATS
from seqfer.results.data import ResultData
from seqfer.results.saved import read_result, read_run
from seqfer.support.errors import SeqferError, require_choice
from seqfer.support.paths import AnyPath
from seqfer.support.writing import written_whole
from seqfer.video.reader import Video

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def load_result(run_file: AnyPath) -> "Result":
    """The result that `seqfer analyze` saved beside this `*.run.json`. It needs neither the video nor the model."""
    saved, _ = read_result(Path(run_file))
    video = Path(run_file).resolve().parent / read_run(Path(run_file))["source"]["location"]
    return Result(saved.timeline, saved.episodes, saved.run, footage=Video(video) if video.is_file() else None)


class Result(ResultData):
    def write(self, format: str, path: AnyPath) -> Path:
        """Writes a `report`, `overlay`, `elan`, `boris`, `parquet`, `landmarks` or `openface` file."""
        require_choice("format", format, FORMATS)
        lacks_points = not self.landmarks and self.timeline["face"].notna().any()
        if FORMATS[format].needs_landmarks and lacks_points and format != "report":  # a report can draw boxes
            raise SeqferError(f"the format '{format}' needs the faces' points: analyse with keep_landmarks=True")
        write, path = FORMATS[format].writer(), Path(path)
        if self.footage and path.exists() and self.footage.path.exists() and path.samefile(self.footage.path):
            raise SeqferError(f"{path} is the video that was analysed: name another file")
        with written_whole(path) as scratch:
            write(self, scratch)
        return path

    def plot(self, face: int | None = None, measures: str | Sequence[str] | None = None) -> "Figure":
        """The expressions, probabilities and measures of one face, or of the six that are seen longest.

        `measures` names the ones to draw in place of the usual ones, by column ("au04") or by label.
        """
        from seqfer.export.plot import plot_timeline

        return plot_timeline(self, face, measures)

    def _repr_html_(self) -> str:
        from seqfer.report.notebook import notebook_html

        return notebook_html(self)
