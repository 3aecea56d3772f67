"""HDR is made here from SDR by the formulas of BT.2100, with white where BT.2408 puts it."""

import av
import numpy as np
import pillow_heif
import pytest

from seqfer.video.hdr import HLG, PQ
from seqfer.video.picture import Picture, Region
from seqfer.video.reader import Video

TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
LUMA = np.array([0.2627, 0.6780, 0.0593])
FACE = Region(320, 180, 200, 0.2)


def signal_of(rgb, transfer, white=203):
    nits = white * (rgb / 255) ** 2.4 @ TO_BT2020.T
    if transfer == PQ:
        root = (nits / 10_000) ** (2610 / 16384)
        return ((3424 + 77216 * root) / (4096 + 76544 * root)) ** (2523 / 32)
    scene = nits / 1000 * (nits @ LUMA / 1000 + 1e-12)[..., None] ** (-1 / 6)
    logarithmic = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), logarithmic)


def hdr_video(path, rgb, transfer, white=203):
    signal = signal_of(rgb, transfer, white)
    luma = signal @ LUMA
    planes = 64 + 876 * luma, 512 + 896 * (signal[..., 2] - luma) / 1.8814, 512 + 896 * (signal[..., 0] - luma) / 1.4746
    frame = av.VideoFrame(*luma.shape[::-1], "yuv444p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        np.frombuffer(plane, np.uint16).reshape(len(luma), -1)[:, : luma.shape[1]] = values.round()
    with av.open(path, "w") as container:
        stream = container.add_stream("ffv1", 24, width=frame.width, height=frame.height, pix_fmt="yuv444p10le")
        frame.color_trc = stream.codec_context.color_trc = transfer
        container.mux(stream.encode(frame) + stream.encode())
    return path


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_hdr_video_looks_like_the_scene_in_sdr(transfer, sample_pictures, tmp_path):
    scene = (sample_pictures[300] * 0.88).astype(np.uint8)  # below the highlights, which are squeezed
    sdr, (frame,) = Picture.from_array(scene), Video(hdr_video(tmp_path / "a.mkv", scene, transfer))
    assert np.abs(frame.picture.rgb(FACE, 96) - sdr.rgb(FACE, 96).astype(int)).mean() < 1
    assert np.abs(frame.picture.whole(640, 360) - scene.astype(int)).mean() < 1
    assert np.abs(frame.picture.grey(FACE, 96) - (16 + 219 / 255 * sdr.grey(FACE, 96))).mean() < 2.5


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_a_face_in_a_bright_scene_does_not_burn_out(transfer, sample_pictures, tmp_path):
    scene = sample_pictures[300]
    (frame,) = Video(hdr_video(tmp_path / "a.mkv", scene, transfer, white=1000))
    shown = frame.picture.whole(640, 360)
    exposure = shown.mean() / scene.mean()
    assert 1 <= exposure < 1.3
    assert np.quantile(np.abs(shown - exposure * scene), 0.99) < 4


def test_an_hdr_heic_looks_like_the_scene_in_sdr(sample_pictures, tmp_path):
    scene = (sample_pictures[300][::2, ::2] * 0.88).astype(np.uint8)
    samples = (signal_of(scene, PQ) * 65535).astype(np.uint16)
    photo = pillow_heif.from_bytes("RGB;16", (320, 180), samples.tobytes())
    photo.save(tmp_path / "a.hif", quality=95, chroma=444, color_primaries=9, transfer_characteristics=PQ)
    (frame,) = Video(tmp_path / "a.hif")
    assert np.abs(frame.picture.whole(320, 180) - scene.astype(int)).mean() < 3
