"""Writes a video's report: one HTML file that holds everything but the video."""

import base64
import hashlib
import math
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqfer.export.captions import DOUBTS, described, readout_decimals
from seqfer.export.lanes import Lanes
from seqfer.export.linking import link
from seqfer.export.palette import ink, on_dark
from seqfer.face.pose import BOX
from seqfer.measures.declaration import Column
from seqfer.measures.status import STATUSES
from seqfer.report.pictures import Pictures, pictures_of
from seqfer.report.templates import write_page
from seqfer.results.data import Landmarks, ResultData
from seqfer.results.token import faces_token
from seqfer.video.reader import Video

_SHAPES_A_SECOND = 10  # a long video keeps a face's box in every frame, but the points inside it only this often
_ENOUGH_SHAPES = 20_000  # up to this many rows, the points of all of them take about a megabyte
_BOX_STEPS = 4096  # across the picture: finer than a screen's pixels
_UNKNOWN = -(2**15)  # stands for NaN among a measure's 16-bit values
_EPISODE_KEYS = ["face", "expression", "start_frame", "end_frame"]


def write(result: ResultData, path: Path) -> None:
    lanes, footage = Lanes(result), result.footage
    # The report is still worth having when the video has gone since it was analysed.
    footage = footage if footage and footage.path.exists() else None
    frames, size = len(lanes.ends), [result.run["input"]["width"], result.run["input"]["height"]]
    pictures = pictures_of(footage, lanes, max(size)) if footage else Pictures()
    rows = sum(map(len, lanes.faces.values()))
    stride = max(min(math.ceil(rows / _ENOUGH_SHAPES), round(frames / lanes.duration / _SHAPES_A_SECOND)), 1)
    episodes = lanes.episodes.astype(object).where(lanes.episodes.notna(), None).to_dict("records")
    data = {
        "name": lanes.name,
        "token": faces_token(result),
        # The same faces read by another model keep their token, but not the corrections that the browser holds.
        "episodesHash": hashlib.sha256(lanes.episodes[_EPISODE_KEYS].to_csv().encode()).hexdigest()[:12],
        "video": link(footage.path, path) if isinstance(footage, Video) and frames > 1 else None,
        "size": size,
        "edges": _packed(lanes.edges, "Float64"),
        "earlyEnds": {int(frame): lanes.ends[frame] for frame in np.flatnonzero(lanes.ends < lanes.edges[1:])},
        "classes": [
            {"name": name, "light": colour, "dark": on_dark(colour), "ink": ink(colour)}
            for name, colour in lanes.colours.items()
        ],
        "statuses": STATUSES,
        "doubts": DOUBTS,
        "measures": list(map(described, lanes.measures)),
        "unknown": _UNKNOWN,
        "boxSteps": _BOX_STEPS,
        "stride": stride,
        "faces": [_face(lanes, face, result.landmarks.get(face), size, stride) for face in lanes.faces],
        "pictures": [_places(rows, size) for rows in lanes.pictures.values()],
        "episodes": [episode | {"picture": pictures.apexes.get(episode["episode"])} for episode in episodes],
        "snapshots": sorted(pictures.snapshots.items()),
    }
    write_page("page.html", path, data=data, lanes=lanes, run=result.run)


def _places(rows: pd.DataFrame, size: list[float]) -> dict[str, Any]:
    return {
        "frames": _packed(rows["frame"].to_numpy(), "Int32"),
        "boxes": _packed((rows[list(BOX)].to_numpy() / np.tile(size, 2) * _BOX_STEPS).round(), "Int16"),
    }


def _face(lanes: Lanes, face: int, marks: Landmarks | None, size: list[float], stride: int) -> dict[str, Any]:
    rows = lanes.faces[face]
    boxes = rows[list(BOX)].to_numpy()[::stride, None]
    return _places(rows, size) | {
        "number": face,
        "trackletStarts": lanes.tracklet_frames(face).tolist(),
        "shapes": marks and _shares((marks.points[::stride] - boxes[..., :2]) / np.maximum(boxes[..., 2:], 1), 255),
        "probabilities": _shares(rows[[f"p_{name}" for name in lanes.colours]].to_numpy(), 100),
        "intensity": _shares(rows["intensity"].to_numpy(), 100),
        "expression": _packed(pd.Index(list(lanes.colours)).get_indexer(rows["expression"]), "Int16"),
        "status": _packed(pd.Index(STATUSES).get_indexer(rows["status"]), "Int8"),
        "measures": [_measure(column, rows[column.name]) for column in lanes.measures],
    }


def _measure(column: Column, cells: pd.Series) -> dict[str, Any]:
    """A state's index, a flag's 0 or 1, or a number in units of the last decimal that the page shows."""
    if column.kind == "state":
        values = np.where((indices := pd.Index(column.states).get_indexer(cells)) < 0, np.nan, indices)
    else:
        values = (cells.to_numpy(float, na_value=np.nan) * 10 ** readout_decimals(column)).round()
    return _packed(np.nan_to_num(values.clip(_UNKNOWN + 1, -_UNKNOWN - 1), nan=_UNKNOWN), "Int16")


def _shares(values: np.ndarray, steps: int) -> dict[str, Any]:
    return _packed((np.nan_to_num(values).clip(0, 1) * steps).round(), "Uint8")


def _packed(values: np.ndarray, kind: str) -> dict[str, Any]:
    """For `unpack` in data.js. Each byte of a row is stored as its changes through time, which compress well."""
    rows = (
        np.ascontiguousarray(values, np.dtype(kind.lower()).newbyteorder("<")).reshape(len(values), -1).view(np.uint8)
    )
    changes = np.diff(rows, axis=0, prepend=np.zeros_like(rows[:1]))
    # Small noisy changes hold runs but no repeated phrases, so looking for runs alone is quicker and tighter.
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    deflated = packer.compress(changes.T.tobytes()) + packer.flush()
    return {"kind": kind, "rowBytes": rows.shape[1], "deflated": base64.b64encode(deflated).decode()}
