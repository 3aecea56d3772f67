import runpy
import shutil
import sys

import pytest

import seqfer
from seqfer.measures.heads import net_digest
from seqfer.support import archive


def some_of(data, root):
    """A few faces of every set that the command reads."""
    for name in ("ckplus", "hands"):
        (root / name).symlink_to(data / name)
    for clip in data.glob("ravdess/Actor_0[12]/*-01-01-01-0?.mp4"):
        shutil.copy(clip, folder_made(root / clip.parent.relative_to(data)))
    for name, table, step in (
        ("ferplus", "fer2013new.csv", 50),
        ("genki", "labels.csv", 19),
        ("fairface", "labels.csv", 23),
    ):
        header, *rows = (data / name / table).read_text().splitlines()
        (folder_made(root / name) / table).write_text("\n".join([header, *rows[::step]]))
        for folder in filter(lambda path: path.is_dir(), (data / name).iterdir()):
            (root / name / folder.name).symlink_to(folder)
    for patch in sorted(data.glob("eyes/*/*/*"))[::40]:
        shutil.copy(patch, folder_made(root / patch.parent.relative_to(data)))
    return root


def folder_made(path):
    path.mkdir(parents=True, exist_ok=True)
    return path


def test_the_command_makes_every_shipped_file(data, tmp_path, monkeypatch, smiling_clip):
    for package in ("torch", "huggingface_hub", "safetensors"):
        pytest.importorskip(package)
    monkeypatch.setattr("seqfer.learning.default.net.EPOCHS", 4)
    for steps in ("_FIRST_STEPS", "_SECOND_STEPS"):
        monkeypatch.setattr(f"seqfer.learning.default.occlusion.{steps}", 20)
    model_file = folder_made(tmp_path / "out") / "default.seqfer"
    folder = some_of(data, folder_made(tmp_path / "data"))
    monkeypatch.setattr(sys, "argv", ["rebuild", str(folder), "-o", str(model_file)])
    runpy.run_module("seqfer.rebuild", run_name="__main__")

    assert sorted(file.stem for file in model_file.parent.iterdir()) == ["default", "measures", "occlusion"]
    model = seqfer.load_model(model_file)
    assert not model.extractor.net.same_as(seqfer.load_model().extractor.net)
    assert [each.name for each in model.trained_on] == [each.name for each in seqfer.load_model().trained_on]
    with archive.opened(model_file.with_name("measures.seqfer"), "measures", 1) as measures:
        assert measures["net"] == net_digest(model.extractor.net)
    assert set(seqfer.analyze(smiling_clip, model=model).timeline["expression"]) == {"happiness"}
