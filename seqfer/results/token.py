"""Ties a correction to the analysis whose faces it names."""

import hashlib

import numpy as np

from seqfer.results.data import ResultData

TOKEN_COLUMNS = ("frame", "face", "x", "y", "width")


def faces_token(result: ResultData) -> str:
    """The same for any analysis, fresh or loaded, that has the same faces under the same ids in the same places."""
    tracks = result.timeline[list(TOKEN_COLUMNS)].to_numpy(float, na_value=np.nan)
    pixels = np.nan_to_num(tracks).round().astype("<i8").tobytes()
    return f"r{hashlib.sha256(pixels).hexdigest()[:9]}"  # the letter keeps a spreadsheet from reading a number
