"""The formats that a result can be written in, besides its CSV tables. Each is imported only when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seqfer.results.data import ResultData

Writer = Callable[["ResultData", Path], None]
"""The path may have any name, but lies in the folder where the file will stay: links to the video start there."""


@dataclass(frozen=True)
class Format:
    module: str
    suffix: str
    """What follows the video's name and a dot."""
    needs_landmarks: bool = False

    def writer(self) -> Writer:
        """Raises SeqferError if the format needs an extra that is not installed."""
        return import_module(f"seqfer.{self.module}").write


FORMATS = {
    "report": Format("report.page", "report.html", needs_landmarks=True),
    "overlay": Format("export.overlay.movie", "overlay.mp4", needs_landmarks=True),
    "elan": Format("export.elan", "eaf"),
    "boris": Format("export.boris", "boris.xlsx"),
    "parquet": Format("export.parquet", "timeline.parquet"),
    "landmarks": Format("export.landmarks", "landmarks.csv", needs_landmarks=True),
    "openface": Format("export.openface", "openface.csv", needs_landmarks=True),
}
