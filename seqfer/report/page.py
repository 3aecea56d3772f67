"""Writes a video's report: one HTML file that holds everything but the video."""

import base64
import math
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqfer.export.lanes import Lanes
from seqfer.export.linking import link
from seqfer.export.palette import ink
from seqfer.face.pose import BOX
from seqfer.features.parts import STATES
from seqfer.measures.head import DIRECTIONS
from seqfer.measures.status import STATUSES
from seqfer.report.pictures import Pictures, pictures_of
from seqfer.report.templates import write_page
from seqfer.results.data import Landmarks, ResultData
from seqfer.support.paths import shipped
from seqfer.video.reader import Video

# A long video keeps a face's box in every frame, but the points inside it only this often.
_SHAPES_A_SECOND, _ENOUGH_SHAPES = 10, 20_000
_BOX_STEPS = 4096


def write(result: ResultData, path: Path) -> None:
    lanes, footage = Lanes(result), result.footage
    # The report is still worth having when the video has gone since it was analysed.
    footage = footage if footage and footage.path.exists() else None
    frames, size = len(lanes.edges) - 1, [result.run["input"]["width"], result.run["input"]["height"]]
    pictures = pictures_of(footage, lanes, max(size)) if footage else Pictures()
    rows = sum(map(len, lanes.faces.values()))
    stride = max(min(math.ceil(rows / _ENOUGH_SHAPES), round(frames / lanes.duration / _SHAPES_A_SECOND)), 1)
    episodes = lanes.episodes.astype(object).where(lanes.episodes.notna(), None).to_dict("records")
    data = {
        "video": {"link": link(footage.path, path), "start": footage.start}
        if isinstance(footage, Video) and frames > 1
        else None,
        "size": size,
        "edges": _packed(lanes.edges, "Float64"),
        "classes": [{"name": name, "colour": colour, "ink": ink(colour)} for name, colour in lanes.colours.items()],
        "statuses": STATUSES,
        "directions": DIRECTIONS,
        "parts": list(STATES.items()),
        "boxSteps": _BOX_STEPS,
        "stride": stride,
        "faces": [_face(lanes, face, result.landmarks[face], size, stride) for face in lanes.faces],
        "episodes": [episode | {"picture": pictures.apexes.get(episode["episode"])} for episode in episodes],
        "snapshots": sorted(pictures.snapshots.items()),
    }
    write_page("page.html", path, data=data, lanes=lanes, run=result.run, counts=result.counts, shipped=shipped)


def _face(lanes: Lanes, face: int, marks: Landmarks, size: list[float], stride: int) -> dict[str, Any]:
    rows = lanes.faces[face]
    boxes = rows[list(BOX)].to_numpy()
    shapes = (marks.points[::stride] - boxes[::stride, None, :2]) / np.maximum(boxes[::stride, None, 2:], 1)
    return {
        "number": face,
        "expressions": lanes.expressions(face),
        "doubts": lanes.doubts(face),
        "frames": _packed(rows["frame"].to_numpy(), "Int32"),
        "boxes": _packed((boxes / np.tile(size, 2) * _BOX_STEPS).round(), "Int16"),
        "shapes": _packed(_bytes(shapes), "Uint8"),
        "probabilities": _packed(_bytes(rows[[f"p_{name}" for name in lanes.colours]].to_numpy()), "Uint8"),
        "intensity": _packed(_bytes(rows["intensity"].fillna(0).to_numpy()), "Uint8"),
        "expression": _packed(pd.Index(list(lanes.colours)).get_indexer(rows["expression"]), "Int16"),
        "status": _packed(pd.Index(STATUSES).get_indexer(rows["status"]), "Int8"),
        "head": _packed(pd.Index(DIRECTIONS).get_indexer(rows["head"]), "Int8"),
        **{part: _packed(pd.Index(states).get_indexer(rows[part]), "Int8") for part, states in STATES.items()},
    }


def _bytes(shares: np.ndarray) -> np.ndarray:
    return (shares.clip(0, 1) * 255).round()


def _packed(values: np.ndarray, kind: str) -> dict[str, Any]:
    """For `unpack` in data.js. Each byte is stored as its change since the row before, which compresses well."""
    rows = (
        np.ascontiguousarray(values, np.dtype(kind.lower()).newbyteorder("<")).reshape(len(values), -1).view(np.uint8)
    )
    changes = np.diff(rows, axis=0, prepend=np.zeros_like(rows[:1]))
    deflated = zlib.compress(changes.tobytes(), 1)
    return {"kind": kind, "rowBytes": rows.shape[1], "deflated": base64.b64encode(deflated).decode()}
