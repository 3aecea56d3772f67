"""A result in a notebook. It holds no script, and no picture of a face, since notebooks get passed around."""

from itertools import groupby

from seqfer.export.lanes import Lanes
from seqfer.report.templates import render
from seqfer.results.data import ResultData
from seqfer.results.tables import VOTE_COLUMNS

_COLUMNS = 500  # across a lane; this bounds the notebook's size, however long the video is
_MOST_FACES = 8  # so that a crowd does not fill the screen
_MOST_EPISODES = 12  # about as many rows as pandas shows


def notebook_html(result: ResultData) -> str:
    lanes = Lanes(result)
    unused = [name for name in VOTE_COLUMNS if result.episodes[name].isna().all()]
    episodes = result.episodes.drop(columns=["start_frame", "end_frame", *unused])
    return render(
        "notebook.html",
        lanes=lanes,
        bars={face: _bars(lanes, face) for face in lanes.most_seen(_MOST_FACES)},
        table=episodes.fillna("").to_html(index=False, max_rows=_MOST_EPISODES, float_format="{:.2f}".format, border=0),
    )


def _bars(lanes: Lanes, face: int) -> list[tuple[str | None, bool, int]]:
    """Each bar's class, whether it is in doubt, and its width."""
    names = [*lanes.colours, None]
    runs = groupby(zip(*lanes.columns(face, _COLUMNS), strict=True))
    return [(names[index], doubtful, len(list(run))) for (index, doubtful), run in runs]
