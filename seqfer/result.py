"""`seqfer.Result`: an analysis's tables, with the ways to show and export them."""

from pathlib import Path
from typing import TYPE_CHECKING

from seqfer.export.formats import FORMATS
from seqfer.results.data import ResultData
from seqfer.support.errors import SeqferError, require_choice
from seqfer.support.paths import AnyPath
from seqfer.support.writing import written_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(ResultData):
    def write(self, format: str, path: AnyPath) -> Path:
        """Writes a `report`, `overlay`, `elan`, `boris`, `parquet` or `landmarks` file, whole or not at all."""
        require_choice("format", format, FORMATS)
        if FORMATS[format].needs_landmarks and not self.landmarks and self.timeline["face"].notna().any():
            raise SeqferError(f"the format '{format}' needs the faces' points: analyse with keep_landmarks=True")
        write, path = FORMATS[format].writer(), Path(path)
        if self.footage and path.exists() and self.footage.path.exists() and path.samefile(self.footage.path):
            raise SeqferError(f"{path} is the video that was analysed: name another file")
        with written_whole(path) as scratch:
            write(self, scratch)
        return path

    def plot(self, face: int | None = None) -> "Figure":
        """The lane of expressions and the probability curves of one face, or of the six that are seen longest."""
        from seqfer.export.plot import plot_timeline

        return plot_timeline(self, face)

    def _repr_html_(self) -> str:
        from seqfer.report.notebook import notebook_html

        return notebook_html(self)
