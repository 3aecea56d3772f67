"""What `train --from` is worth: python benchmarks/adapting.py

The base is the default recipe without RAVDESS. It is adapted on actors 1 to 4, and scored on actors 13 to 20 by what
`analyze` writes.
"""

from dataclasses import replace

import numpy as np
from common import data_folder, percent, print_header, print_row

from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.default.recipe import default_datasets
from seqfer.learning.evaluation.trial import Trial
from seqfer.learning.registry import recipe_for, recipe_from
from seqfer.learning.training import train_on
from seqfer.support.progress import no_progress

NEW_CLASS = "calm"


def main() -> None:
    ckplus, _, *photos = default_datasets(data_folder())
    base, ravdess = train_on([ckplus, *photos], recipe_for(), no_progress), read_dataset(data_folder() / "ravdess")
    own = [each for each in ravdess.samples if str(each.subject) <= "Actor_04"]
    known = [each for each in own if each.label != NEW_CLASS]
    tested = replace(ravdess, samples=[each for each in ravdess.samples if str(each.subject) >= "Actor_13"][::2])
    trial = Trial(tested, "images", "clip", None, "subject", False, no_progress)
    few = [known[at] for at in np.random.default_rng(0).permutation(len(known))[:16]]
    supplies = {
        "Nothing": [],
        "16 clips": few,
        "16 clips of anger and sadness": [each for each in known if each.label in ("anger", "sadness")][::4],
        "Four actors' 208 clips": known,
        "Those 16 clips, and 20 of a new class": few + [each for each in own if each.label == NEW_CLASS][:20],
    }
    print_header("Adapted on", "Right among the seven classes", "But for anger and sadness", "The new class, found")
    for name, samples in supplies.items():
        recipe = recipe_from(base, None, None, "images", "hard", False)
        model = train_on([replace(ravdess, samples=samples)], recipe, no_progress) if samples else base
        table = trial.score(model, name, forced_choice=False).predictions
        right, new = table["verdict"] == table["label"], table["label"] == NEW_CLASS
        others = right[~new & ~table["label"].isin(("anger", "sadness"))]
        print_row(
            [name, percent(right[~new].mean()), percent(others.mean()), percent(right[new].mean()) if new.any() else ""]
        )


if __name__ == "__main__":
    main()
