"""Keeps each sample's track on disk, so that a second run need not track again."""

import hashlib
import os
import sqlite3
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np
from platformdirs import user_cache_path

from seqfer.face.geometry import CROP_SIZE, MESH_POINTS
from seqfer.face.track import Track
from seqfer.learning.datasets.dataset import Sample

_COLUMNS = {
    "frames": (np.int64, (-1,)),
    "times": (np.float64, (-1,)),
    "points": (np.float32, (-1, 68, 3)),
    "key_times": (np.float64, (-1,)),
    "crops": (np.uint8, (-1, CROP_SIZE, CROP_SIZE)),
    "presence": (np.float64, (-1,)),
    "meshes": (np.uint8, (-1, MESH_POINTS, 2)),
}
_TRACKING_CODE = ("video/*.py", "face/*.py", "support/litert.py", "learning/datasets/track*.py")
_UNUSED_DAYS = 30  # a cache that was opened more recently may be another installation's
NO_FACE = "no face found"


def cache_folder() -> Path:
    return Path(os.environ.get("SEQFER_CACHE") or user_cache_path("seqfer"))


class TrackCache:
    """A cache that cannot be read or written is an empty one."""

    def __init__(self) -> None:
        # Release 0.2.0 deletes every other cache that lies in the folder itself.
        file = cache_folder() / "tracks" / f"tracks-{_tracker_fingerprint()}.sqlite"
        self._database = sqlite3.connect(":memory:")
        with suppress(OSError, sqlite3.Error):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)  # it holds small pictures of faces
            for other in [*cache_folder().glob("tracks-*.sqlite"), *file.parent.glob("tracks-*.sqlite")]:
                with suppress(OSError):
                    if other.stat().st_mtime < time.time() - _UNUSED_DAYS * 24 * 3600:
                        other.unlink()
            self._database = sqlite3.connect(file, timeout=30)
            self._database.execute(f"CREATE TABLE IF NOT EXISTS tracks (key PRIMARY KEY, {', '.join(_COLUMNS)})")

    def get(self, sample: Sample) -> Track | str | None:
        """Its track, or NO_FACE, or None if it has yet to be tracked."""
        with suppress(OSError, sqlite3.Error):
            if row := self._database.execute("SELECT * FROM tracks WHERE key = ?", [_key(sample)]).fetchone():
                if row[1] is None:
                    return NO_FACE
                columns = zip(row[1:], _COLUMNS.values(), strict=True)
                return Track(*(np.frombuffer(blob, dtype).reshape(shape) for blob, (dtype, shape) in columns))
        return None

    def put(self, outcomes: dict[Sample, Track | str]) -> None:
        """Any other reason than NO_FACE may pass, and is not kept."""
        with suppress(OSError, sqlite3.Error), self._database:
            for sample, track in outcomes.items():
                if isinstance(track, Track):
                    blobs = [getattr(track, name).astype(dtype).tobytes() for name, (dtype, _) in _COLUMNS.items()]
                    self._database.execute(
                        f"REPLACE INTO tracks VALUES (?{', ?' * len(blobs)})", [_key(sample), *blobs]
                    )
                elif track == NO_FACE:
                    self._database.execute("REPLACE INTO tracks (key) VALUES (?)", [_key(sample)])

    def close(self) -> None:
        self._database.close()


def _key(sample: Sample) -> bytes:
    if sample.pixels:
        return hashlib.sha256(sample.pixels).digest()
    files = [(str(file.absolute()), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in sample.files]
    return hashlib.sha256(ascii((files, sample.times, sample.stretch, sample.box)).encode()).digest()


def _tracker_fingerprint() -> str:
    """Changes with anything that could change a track."""
    package = Path(__file__).parents[2]
    digest = hashlib.sha256(f"{version('av')} {version('ai-edge-litert')} {cv2.__version__}".encode())
    for file in sorted(file for pattern in _TRACKING_CODE for file in package.glob(pattern)):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
