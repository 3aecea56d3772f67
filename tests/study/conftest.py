import shutil

import numpy as np
import pytest
from making import write_video


@pytest.fixture(scope="session")
def clips(tmp_path_factory, sample_pictures):
    """`smile` and `other` last a second. `pair` shows a large face on the left and a smaller, smiling one beside it."""
    folder = tmp_path_factory.mktemp("clips")
    write_video(folder / "smile.mp4", sample_pictures[300:324])
    write_video(folder / "other.mp4", sample_pictures[24:48])
    smaller = [np.pad(each[::2, ::2], ((90, 90), (160, 160), (0, 0))) for each in sample_pictures[300:324]]
    write_video(folder / "pair.mp4", map(np.hstack, zip(sample_pictures[24:48], smaller, strict=True)))
    return folder


@pytest.fixture
def put(clips, tmp_path, monkeypatch):
    """Copies a clip to a path below `tmp_path`, which becomes the current folder."""
    monkeypatch.chdir(tmp_path)

    def copy(clip, name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(clips / f"{clip}.mp4", tmp_path / name)
        return (tmp_path / name).relative_to(tmp_path)

    return copy


@pytest.fixture
def in_this_process(monkeypatch):
    """For tests that are not about workers, which take a second each to start."""
    monkeypatch.setattr(
        "seqfer.support.workers.Workers.run", lambda _, work, items: ((item, work(item)) for item in items)
    )
