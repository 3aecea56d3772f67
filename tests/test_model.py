import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqfer
from seqfer.model.file import FORMAT_VERSION, to_stored
from seqfer.support import archive
from seqfer.support.paths import shipped

STORED = Path(__file__).parent / "stored"


def rewritten(path, change):
    with (
        zipfile.ZipFile(STORED / "model-v1.seqfer") as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, change(name, source.read(name)))
    return path


def test_a_version_1_model_opens_whole_and_still_works(smiling_clip):
    model = seqfer.load_model(STORED / "model-v1.seqfer")
    with archive.opened(STORED / "model-v1.seqfer", "model", 1) as stored:
        kept = {part[key].tobytes() for part, key in arrays_in(stored)}
    assert kept < {part[key].tobytes() for part, key in arrays_in(to_stored(model))}
    assert (model.method, model.decoder.classifier.decider) == ("hybrid", "hybrid")
    assert set(seqfer.analyze(smiling_clip, model=model).timeline["expression"]) == {"up"}


def test_a_version_1_neutral_face_still_works(smiling_clip):
    result = seqfer.analyze(smiling_clip, neutral=STORED / "neutral-v1.neutral", keep_landmarks=True)
    assert result.run["faces"][0]["neutral"] == "file"
    corners = result.landmarks[1].displacements[:, [48, 54], 0].mean(axis=0)
    assert corners[0] < -0.05 and corners[1] > 0.05


def test_the_shipped_files_are_arrays_and_json_and_small():
    with zipfile.ZipFile(shipped("default.seqfer")) as file:
        assert json.loads(file.read("contents.json"))["version"] <= FORMAT_VERSION
        for name in set(file.namelist()) - {"contents.json"}:
            assert np.load(io.BytesIO(file.read(name)), allow_pickle=False).dtype.kind in "fi"
    assert sum(path.stat().st_size for path in shipped("").iterdir()) < 18e6


def test_a_pickle_inside_is_refused(tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([print], object))
    path = rewritten(tmp_path / "m", lambda name, data: pickled.getvalue() if name == "0.npy" else data)
    with pytest.raises(seqfer.SeqferError, match="is not a seqfer model file"):
        seqfer.load_model(path)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    path = rewritten(tmp_path / "m", lambda _, data: data.replace(b'"version": 1', b'"version": 99'))
    with pytest.raises(seqfer.SeqferError, match="newer seqfer"):
        seqfer.load_model(path)


def test_a_file_that_unpacks_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 2**21)
    path = rewritten(tmp_path / "m", lambda name, data: data + bytes(2**22) if name == "3.npy" else data)
    with pytest.raises(seqfer.SeqferError, match="unpacks to more than 2 MB"):
        seqfer.load_model(path)


def test_a_model_that_could_not_be_opened_does_not_replace_one_that_can(tmp_path, monkeypatch):
    model = seqfer.load_model(STORED / "model-v1.seqfer")
    model.save(tmp_path / "m")
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 2**21)
    with pytest.raises(seqfer.SeqferError, match="larger than the 2 MB"):
        seqfer.load_model().save(tmp_path / "m")
    assert seqfer.load_model(tmp_path / "m").classes == model.classes


@given(st.floats(0, 0.999))
def test_a_model_cut_short_is_one_clear_error(tmp_path_factory, share):
    whole, path = (STORED / "model-v1.seqfer").read_bytes(), tmp_path_factory.getbasetemp() / "cut.seqfer"
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(seqfer.SeqferError, match="is not a seqfer model file, or is damaged"):
        seqfer.load_model(path)


@pytest.mark.parametrize("wrong", ["missing.seqfer", STORED / "neutral-v1.neutral", __file__])
def test_a_wrong_model_file_gets_one_line(run_seqfer, wrong):
    run = run_seqfer("info", wrong)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert Path(wrong).name in run.stderr


def test_info_describes_the_default_model(run_seqfer):
    text = run_seqfer("info").stdout
    assert all(part in text for part in ("CK+", "RAVDESS", "FER+", "non-commercial", seqfer.load_model().sha256))


def arrays_in(part):
    for key, value in part.items() if isinstance(part, dict) else enumerate(part):
        if isinstance(value, np.ndarray):
            yield part, key
        elif isinstance(value, dict | list):
            yield from arrays_in(value)


def test_any_array_of_the_wrong_size_is_refused_on_opening(tmp_path):
    contents = to_stored(seqfer.load_model(STORED / "model-v1.seqfer"))
    places = [(part, key) for part, key in arrays_in(contents) if key != "head"]  # only training reads the head
    assert len(places) > 20
    for part, key in places:
        whole, part[key] = part[key], part[key][1:]
        (tmp_path / "m").write_bytes(archive.pack("model", FORMAT_VERSION, contents))
        with pytest.raises(seqfer.SeqferError, match="is damaged"):
            seqfer.load_model(tmp_path / "m")
        part[key] = whole


@pytest.mark.parametrize("change", [{"classes": []}, {"classes": "ab"}, {"features": "sound"}, {"source": "film"}])
def test_a_wrong_description_is_refused_on_opening(tmp_path, change):
    archive.save(
        tmp_path / "m", "model", FORMAT_VERSION, to_stored(seqfer.load_model(STORED / "model-v1.seqfer")) | change
    )
    with pytest.raises(seqfer.SeqferError, match="is damaged"):
        seqfer.load_model(tmp_path / "m")
