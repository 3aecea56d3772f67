from dataclasses import replace
from pathlib import Path

import pytest

import seqfer
from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.learning.evaluation.overlap import caution_for, refuse_what_the_net_has_seen
from seqfer.model.model import default_net
from seqfer.model.parts import TrainingSet


def fer2013(split):
    return Dataset("FER2013", same_faces_as="FER+", samples=[Sample("fear", (Path("faces.csv"),), split=split)])


@pytest.mark.parametrize("split", ["train", None])
def test_faces_that_the_net_may_have_learned_are_not_tested_on(split):
    with pytest.raises(seqfer.SeqferError, match="the appearance net was trained on FER2013"):
        refuse_what_the_net_has_seen(default_net(), fer2013(split))


def test_an_official_test_is_new_only_to_a_model_that_kept_to_a_split():
    data = fer2013("test")
    kept_to_it, took_all = (
        caution_for(
            replace(seqfer.load_model(), trained_on=[TrainingSet("FER2013", "", {}, {}, seen)]), data, data.samples
        )
        for seen in (["train"], [])
    )
    assert kept_to_it is None and took_all.startswith("This model was trained on FER2013")
