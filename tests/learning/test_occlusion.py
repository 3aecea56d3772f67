import numpy as np
import pytest

from seqfer.face.geometry import CROP_SIZE, mean_face
from seqfer.face.track import Track
from seqfer.learning.default import occlusion_examples
from seqfer.learning.default.occlusion_examples import AlignedFace, Coverings


@pytest.fixture
def labels_of(monkeypatch):
    """The mean of each label over sixty examples, leaving out those that are not taught."""
    monkeypatch.setattr(occlusion_examples, "_SPRITES_OF_A_KIND", 10)
    rng, zero = np.random.default_rng(0), np.zeros(1)
    crops = rng.integers(255, size=(1, CROP_SIZE, CROP_SIZE), dtype=np.uint8)
    face = AlignedFace.of(Track(zero, zero, 90 * mean_face()[None] + 200, zero, crops, zero, zero), 0)
    coverings = Coverings([], list(crops), rng)
    return lambda kind: np.nanmean([coverings.example(face, kind)[1] for _ in range(60)], axis=0)


@pytest.mark.parametrize("kind", ["nothing", "beard", "glasses"])
def test_beards_and_clear_glasses_hide_nothing(labels_of, kind):
    assert not labels_of(kind).any()


def test_a_mask_covers_the_face_and_sunglasses_only_the_eyes(labels_of):
    assert labels_of("mask") == pytest.approx([1, 0, 0, 1], abs=0.1)
    assert labels_of("sunglasses")[[0, 2, 3]] == pytest.approx([0, 1, 0], abs=0.1)
