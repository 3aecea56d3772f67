"""Whether what is tested has already seen the faces that it is tested on."""

from collections.abc import Sequence

from seqfer.features.net import AppearanceNet
from seqfer.learning.datasets.dataset import Dataset, Sample
from seqfer.model.model import Model
from seqfer.support.errors import NotForThisMethod


def caution_for(model: Model, data: Dataset, samples: Sequence[Sample]) -> str | None:
    name = data.name
    subjects = {sample.subject for sample in samples if sample.subject}
    if shared := subjects & {subject for each in model.trained_on for subject in each.seen}:
        return (
            f"This model was trained on {len(shared)} of these {len(subjects)} subjects. "
            "The result says nothing about faces that it has not seen."
        )
    if samples[0].split and all(each.seen for each in model.trained_on):
        return None
    all_named = all(sample.subject for sample in samples)
    if any(each.name == name and not (all_named and each.seen) for each in model.trained_on):
        return f"This model was trained on {name}. The result says nothing about faces that it has not seen."
    unnamed = [each.name for each in model.trained_on if not each.seen] if all_named else [name]
    if unnamed:
        return (
            f"{unnamed[0]} does not name every subject, so whether the model was trained on these people is not known."
        )
    return None


def refuse_what_the_net_has_seen(net: AppearanceNet, data: Dataset) -> None:
    parts = {sample.subject or sample.split for sample in data.samples}
    learned = set(net.trained_on.get(data.same_faces_as or data.name, []))
    if seen := sorted(learned if None in parts else learned & parts):  # a face of no named part may be of any
        raise NotForThisMethod(
            f"the appearance net was trained on {data.name} ({', '.join(seen)}), so those cannot be tested on: "
            "use the official split, or --features motion"
        )
