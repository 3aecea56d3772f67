from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import seqfer
from seqfer.sequence.verdict import NOT_ASKED, arbitrate

vote = st.integers(0, 3)


@given(st.lists(st.tuples(vote, vote, vote), min_size=1))
def test_the_svm_is_asked_only_about_splits_and_its_answer_is_final(ballots):
    hmm, knn, would_say = np.array(ballots).T
    asked = []

    def ask_svm(indices):
        asked.extend(indices)
        return would_say[indices]

    verdict, svm = arbitrate(hmm, knn, ask_svm)
    assert asked == [index for index, (first, second, _) in enumerate(ballots) if first != second]
    assert verdict.tolist() == [first if first == second else third for first, second, third in ballots]
    assert svm.tolist() == [NOT_ASKED if first == second else third for first, second, third in ballots]


def with_members(knn_says, svm_says):
    """The default model with a KNN and an SVM that always give one answer."""
    model = seqfer.load_model()
    knn = SimpleNamespace(predict_proba=lambda rows: np.eye(8)[[model.classes.index(knn_says)] * len(rows)])
    svm = SimpleNamespace(predict=lambda rows, _: np.full(len(rows), model.classes.index(svm_says)))
    classifier = replace(model.decoder.classifier, knn=knn, svm=svm)
    rigged = replace(model, decoder=replace(model.decoder, classifier=classifier))
    vars(rigged)["sha256"] = "rigged"
    return rigged


def votes(table):
    return table[["expression", "hmm", "knn", "svm", "decided_by"]].fillna("").drop_duplicates().to_numpy().tolist()


def test_agreement_stands_whatever_the_svm_would_say(smiling_clip):
    result = seqfer.analyze(smiling_clip, model=with_members("happiness", "fear"))
    assert (
        votes(result.episodes) == votes(result.timeline) == [["happiness", "happiness", "happiness", "", "agreement"]]
    )


def test_the_svm_may_overrule_both(smiling_clip):
    result = seqfer.analyze(smiling_clip, model=with_members("anger", "fear"))
    assert votes(result.episodes) == votes(result.timeline) == [["fear", "happiness", "anger", "fear", "svm"]]


def test_a_verdict_of_neutral_dissolves_the_episode(smiling_clip):
    result = seqfer.analyze(smiling_clip, model=with_members("anger", "neutral"))
    assert result.episodes.empty
    assert votes(result.timeline) == [["neutral", "happiness", "anger", "neutral", "svm"]]
