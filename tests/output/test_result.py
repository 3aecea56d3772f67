from dataclasses import replace

import numpy as np
import pytest
from output.invented import AWKWARD, invented, measured, with_picture

from seqfer import SeqferError
from seqfer.export.plot import plot_timeline
from seqfer.measures import declared_columns
from seqfer.video.reader import Video


@pytest.mark.parametrize(
    ("format", "name", "message"),
    [
        ("pdf", "a", "no choice of format"),
        ("landmarks", "a", "keep_landmarks=True"),
        ("elan", "no/a", "cannot be written"),
    ],
)
def test_a_write_that_cannot_be_done_says_why(tmp_path, format, name, message):
    with pytest.raises(SeqferError, match=message):
        replace(invented(), landmarks={}).write(format, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_video_itself_is_never_replaced(tmp_path):
    (video := tmp_path / "video.mp4").write_bytes(b"footage")
    with pytest.raises(SeqferError, match="is the video that was analysed"):
        replace(invented(), footage=Video(video)).write("landmarks", video)
    assert video.read_bytes() == b"footage"


@pytest.mark.filterwarnings("ignore:Glyph")
def test_the_plot_has_a_lane_and_curves_for_each_face():
    result = invented()
    figure = result.plot()
    assert [axes.get_ylabel() for axes in figure.axes] == ["face 1", "probability", "face 2", "probability"]
    assert [text.get_text() for text in figure.legends[0].texts][:4] == AWKWARD
    curve, rows = figure.axes[3].lines[1].get_ydata(), result.timeline[result.timeline["face"] == 2]
    assert np.array_equal(curve[rows["frame"]], rows["p_=1+1"])
    assert np.isnan(curve[:20]).all()
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_plot_draws_the_usual_measures_or_those_asked_for():
    result = with_picture(measured(invented(["a", "b"])), 2)
    usual = [column.label for column in declared_columns() if column.shown]
    assert [axes.get_ylabel() for axes in result.plot().axes] == ["face 1", "probability", *usual]
    figure = plot_timeline(result, measures=["head YAW", "mouth", "yaw"])
    assert [axes.get_ylabel() for axes in figure.axes[2:]] == ["Head yaw", "Mouth"]
    drawn, rows = figure.axes[2].lines[0].get_ydata(), result.timeline[result.timeline["face"] == 1]
    assert np.array_equal(drawn[rows["frame"]], rows["yaw"], equal_nan=True)
    with pytest.raises(SeqferError, match="'joy' names no single measure"):
        plot_timeline(result, measures="joy")
    with pytest.raises(SeqferError, match="'yaw' was not measured"):
        plot_timeline(invented(), measures="yaw")


def test_the_plot_of_a_crowd_says_what_it_leaves_out():
    crowd = invented(["a", "b"], faces=8, hold=5)
    assert "the 6 faces seen longest, of 8" in crowd.plot().get_suptitle()
    assert crowd.plot(face=8).axes[0].get_ylabel() == "face 8"
    with pytest.raises(SeqferError, match="no face 9"):
        crowd.plot(face=9)


def test_a_notebook_gets_a_short_summary_in_which_names_stay_text():
    result = invented(frames=20_000, name="<i>.mp4")
    html = result._repr_html_()
    assert repr(result) == "<Result: 20,000 frames, 2 faces, 1,349 episodes>"
    assert "&lt;i&gt;.mp4" in html and "&lt;/script&gt;" in html
    assert "<img" not in html and "<i>" not in html
    assert len(html) < 200_000
