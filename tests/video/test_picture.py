import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqfer.video.conversion import picture_of
from seqfer.video.picture import Picture, Region, blacken_outside


@pytest.fixture(scope="module")
def rgb(sample_pictures):
    return sample_pictures[300]


@pytest.mark.parametrize(
    "layout", ["yuv420p", "yuvj422p", "yuv411p", "yuva444p", "yuv420p10le", "yuv444p12le", "nv12", "uyvy422", "bgr0"]
)
def test_every_layout_shows_the_same(layout, rgb):
    frame = av.VideoFrame.from_ndarray(rgb).reformat(format=layout, dst_color_range=2 if "j" in layout else 1)
    assert np.abs(picture_of(frame).whole(640, 360).astype(int) - rgb).mean() < 3


def test_deep_and_turned_frames_are_not_copied(rgb):
    frame = av.VideoFrame.from_ndarray(rgb).reformat(format="yuv420p10le")
    picture = picture_of(frame, turn=np.array([[0, -1], [1, 0]]))
    assert picture.planes[0].ctypes.data == frame.planes[0].buffer_ptr
    assert picture.grey(Region(100, 100, 50), 48).dtype == np.uint8


@given(st.integers(40, 900), st.integers(40, 500))
def test_whole_scales(rgb, width, height):
    expected = cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA)
    assert np.abs(Picture.from_array(rgb).whole(width, height).astype(int) - expected).mean() < 3


def test_a_fitted_picture_is_centred_between_black_bars():
    shown = Picture.from_array(np.full((50, 50), 200, np.uint8)).fitted(200, 100).whole(200, 100)
    assert (shown[:, 50:150] == 200).all()
    assert not shown[:, :49].any()
    assert not shown[:, 151:].any()


@given(x=st.integers(-90, 190), y=st.integers(-90, 150), side=st.integers(1, 40))
def test_exactly_the_pixels_beyond_the_picture_are_blackened(x, y, side):
    picture, square = Picture.from_array(np.ones((60, 100), np.uint8)), np.ones((16, 16, 3), np.uint8)
    region = Region(x + 0.01, y + 0.01, 8 * side)
    blacken_outside(square, picture, region)
    offsets = ((np.arange(16) + 0.5) / 16 - 0.5) * region.side
    inside = np.outer(abs(region.y + offsets - 30) < 30, abs(region.x + offsets - 50) < 50)
    assert np.array_equal(square.all(axis=2), inside)
