import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, ImageOps

import seqfer
from seqfer.support.errors import SeqferError
from seqfer.video.reader import Video

ORIENTATION = 0x0112


@pytest.fixture(scope="module")
def photo(sample_pictures):
    return Image.fromarray(sample_pictures[300])


def shown(path):
    video = Video(path)
    (frame,) = video
    assert (frame.number, frame.time, video.damage) == (0, 0, [])
    return frame.picture.whole(frame.picture.width, frame.picture.height)


def difference(pixels, image):
    return np.abs(pixels.astype(int) - np.asarray(image.convert("RGB"))).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turns_and_mirrors(orientation, suffix, photo, tmp_path):
    exif, path, small = Image.Exif(), tmp_path / f"a{suffix}", photo.reduce(4)
    exif[ORIENTATION] = orientation
    small.save(path, exif=exif, quality=95)
    small.getexif()[ORIENTATION] = orientation
    assert difference(shown(path), ImageOps.exif_transpose(small)) < 3


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        *[(mode, "a.png") for mode in ("P", "RGBA", "LA", "L", "1")],
        *[("RGB", name) for name in ("a.bmp", "a.ppm", "%d.jpg", "%03d [é] 脸:*.png")],
        ("P", "a.gif"),
        ("CMYK", "a.jpg"),
    ],
)
def test_palettes_and_other_modes(mode, name, photo, tmp_path):
    photo.convert(mode).save(tmp_path / name)
    assert difference(shown(tmp_path / name), photo.convert(mode)) < 3


def test_a_wrong_suffix_does_not_matter(photo, tmp_path):
    photo.save(tmp_path / "a.jpg", "PNG")
    photo.save(tmp_path / "a.png", "JPEG")
    assert max(difference(shown(tmp_path / name), photo) for name in ("a.jpg", "a.png")) < 3


def test_what_is_transparent_is_not_seen(photo, tmp_path):
    pixels = np.array(photo.convert("RGBA"))
    pixels[:, 20:, 3] = 0
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert (shown(tmp_path / "a.png")[:, 20:] == 128).all()


def test_a_photograph_with_a_second_image_is_one_frame(photo, tmp_path):
    photo.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[photo.reduce(4)])
    assert difference(shown(tmp_path / "a.jpg"), photo) < 3


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_a_tight_grey_crop_keeps_its_pixels(depth, photo, tmp_path):
    pixels = np.asarray(photo.convert("L").resize((48, 48)))
    Image.fromarray(pixels.astype(depth) * (np.iinfo(depth).max // 255)).save(tmp_path / "a.png")
    (frame,) = Video(tmp_path / "a.png")
    np.testing.assert_allclose(frame.picture.planes[0], pixels, atol=0 if depth is np.uint8 else 1)


def test_a_turned_photograph_gives_the_upright_box(photo, tmp_path):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    photo.save(tmp_path / "upright.jpg")
    photo.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=exif)
    upright, turned = (seqfer.analyze(tmp_path / name).timeline for name in ("upright.jpg", "turned.jpg"))
    assert list(turned["expression"]) == list(upright["expression"]) == ["happiness"]
    np.testing.assert_allclose(turned[["x", "y", "width", "height"]], upright[["x", "y", "width", "height"]], atol=4)


@pytest.mark.parametrize("name", ["a.png", "a.apng", "a.jpg", "a.tif", "a.webp"])
def test_an_icc_profile_does_no_harm(name, photo, tmp_path):
    exif, small = Image.Exif(), photo.reduce(4)
    exif[ORIENTATION] = 2
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    more = {"save_all": True, "append_images": [small.rotate(1)]} if name == "a.apng" else {}
    small.save(tmp_path / name, icc_profile=profile, exif=exif, quality=95, **more)
    first, *_ = Video(tmp_path / name)
    assert difference(first.picture.whole(*small.size), ImageOps.mirror(small)) < 3


def heic(path, image, orientation=1, **options):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    quick = {"quality": 80, "enc_params": {"preset": "ultrafast"}}
    pillow_heif.from_pillow(image).save(path, exif=exif.tobytes(), **quick, **options)
    return path


@pytest.mark.parametrize("tile_size", [0, 64])
@pytest.mark.parametrize(("orientation", "mode"), [(1, "RGB"), (6, "RGB"), (2, "RGB"), (1, "L")])
def test_heic_whole_or_in_tiles(orientation, mode, tile_size, photo, tmp_path):
    small = photo.resize((202, 114)).convert(mode)
    path = heic(tmp_path / "wrong suffix.jpg", small, orientation, tile_size=tile_size)
    small.getexif()[ORIENTATION] = orientation
    assert difference(shown(path), ImageOps.exif_transpose(small)) < 3


def test_a_tiled_heic_gets_its_report_and_exports(photo, tmp_path, run_seqfer):
    heic(tmp_path / "IMG_0001.HEIC", photo, tile_size=256)
    run = run_seqfer("analyze", "IMG_0001.HEIC", "--report", "--overlay", "--export", "elan,boris")
    assert run.returncode == 0, run.stderr
    assert "happiness" in (tmp_path / "IMG_0001.timeline.csv").read_text()


@pytest.mark.parametrize("kept", [40, 400])
def test_a_heic_that_is_cut_early_is_refused(kept, photo, tmp_path):
    path = heic(tmp_path / "a.heic", photo, tile_size=256)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(SeqferError, match="damaged"):
        list(Video(path))


def test_a_48_megapixel_photo_gives_the_box_in_its_own_pixels(photo, tmp_path):
    exif, box = Image.Exif(), ["x", "y", "width", "height"]
    exif[ORIENTATION] = 6
    photo.save(tmp_path / "small.jpg")
    photo.rotate(90, expand=True).resize((360 * 15, 640 * 15), Image.BILINEAR).save(tmp_path / "large.jpg", exif=exif)
    small, large = (seqfer.analyze(tmp_path / name) for name in ("small.jpg", "large.jpg"))
    assert (large.run["input"]["width"], large.run["input"]["height"]) == (9600, 5400)
    assert list(large.timeline["expression"]) == ["happiness"]
    np.testing.assert_allclose(large.timeline[box] / 15, small.timeline[box], atol=4)


@pytest.mark.parametrize("kind", ["JPEG", "HEIC"])
def test_a_cut_photo_says_so(kind, photo, tmp_path):
    path = tmp_path / "a.jpg"
    photo.save(path) if kind == "JPEG" else heic(path, photo, tile_size=256)
    path.write_bytes(path.read_bytes()[: -3000 if kind == "JPEG" else -400])
    video = Video(path)
    assert (len(list(video)), video.damage) == (1, ["cut short"])


@pytest.fixture
def folder(sample_pictures, tmp_path):
    for number in range(12):
        Image.fromarray(sample_pictures[300 + number]).save(tmp_path / f"frame {number + 1}.bmp")
    (tmp_path / "._frame 1.bmp").write_text("a Mac's notes")
    (tmp_path / "notes.txt").write_text("not a frame")
    return tmp_path


def test_a_folder_is_read_in_natural_order(folder, sample_pictures):
    result = seqfer.analyze(folder, fps=12.5)
    np.testing.assert_allclose(result.timeline["time"], np.arange(12) / 12.5)
    assert set(result.timeline["expression"]) == {"happiness"}
    assert (result.footage.path, result.run["input"]["damage"]) == (folder, [])
    for frame, picture in zip(result.footage, sample_pictures[300:312], strict=True):
        assert difference(frame.picture.whole(640, 360), Image.fromarray(picture)) < 0.6


def test_a_bad_or_smaller_frame_does_not_stop_a_folder(folder, photo):
    (folder / "frame 3.bmp").write_bytes(b"")
    photo.reduce(2).save(folder / "frame 5.bmp")
    result = seqfer.analyze(folder, fps=10)
    np.testing.assert_allclose(result.timeline["time"], np.delete(np.arange(12), 2) / 10)
    assert result.run["input"]["damage"] == [f"damaged at 0.20 s: {folder / 'frame 3.bmp'} is empty"]
    assert np.ptp(result.timeline["width"]) < 20


@pytest.mark.parametrize("fps", [None, 0, -1, 1e9, float("nan")])
def test_a_folder_needs_a_sensible_rate(fps, tmp_path):
    with pytest.raises(SeqferError, match="fps"):
        seqfer.analyze(tmp_path, fps=fps)


def test_a_rate_needs_a_folder_of_images(sample, tmp_path):
    with pytest.raises(SeqferError, match="not a folder"):
        seqfer.analyze(sample, fps=25)
    with pytest.raises(SeqferError, match="holds no images"):
        seqfer.analyze(tmp_path, fps=25)
