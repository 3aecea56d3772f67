"""Methods other than the hybrid cast one vote or none."""

from dataclasses import replace

import pytest
from output.invented import invented, voted_by

import seqfer
from seqfer.export.lanes import votes_of


@pytest.mark.parametrize(("members", "votes"), [([], ""), (["hmm"], "HMM joy; "), (["svm"], "SVM joy; ")])
def test_notes_and_notebooks_name_only_the_votes_that_were_cast(members, votes):
    result = voted_by(invented(["neutral", "joy"]), members)
    assert votes_of(next(result.episodes.itertuples())) == f"{votes}confidence 0.75"
    shown = result._repr_html_()
    assert [name for name in ("hmm", "knn", "svm", "decided_by", "NaN") if f">{name}<" in shown] == members


@pytest.mark.parametrize("member", ["hmm", "svm"])
def test_a_lone_member_has_no_decided_by(smiling_clip, member):
    model = seqfer.load_model()
    decoder = replace(model.decoder, classifier=replace(model.decoder.classifier, decider=member))
    result = seqfer.analyze(smiling_clip, model=replace(model, method=member, decoder=decoder))
    votes = result.episodes[["hmm", "knn", "svm", "decided_by"]].dropna(axis=1)
    assert votes.to_dict("list") == {member: ["happiness"]}
    assert result.run["model"]["method"] == member
