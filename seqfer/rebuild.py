"""python -m seqfer.rebuild DATA [--keep-net] [-o FILE]

Rebuilds the net for coverings, the appearance net, and the default model and the measures that read that net.
DATA holds the data sets that the model card names.
"""

import argparse
import sys
from pathlib import Path

from seqfer.features.net import AppearanceNet
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.learning.default import measures
from seqfer.learning.default.recipe import default_datasets
from seqfer.learning.registry import recipe_for
from seqfer.learning.training import train_on
from seqfer.model.model import default_net
from seqfer.support.errors import SeqferError, missing_extra
from seqfer.support.paths import shipped
from seqfer.support.progress import no_progress

_STEPS_BETWEEN_REPORTS = 500


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep-net", action="store_true", help="reuse the shipped nets; needs no PyTorch")
    parser.add_argument("-o", "--output", type=Path, default=shipped("default.seqfer"), help="the others go beside it")
    options = parser.parse_args()
    datasets = default_datasets(options.data)
    net = default_net() if options.keep_net else _new_nets(options.data, options.output.with_name("occlusion.seqfer"))
    train_on(datasets, recipe_for(net=net), no_progress).save(options.output)
    measures.rebuild(options.data, net, options.output.with_name("measures.seqfer"), no_progress)
    print(f"Wrote {options.output}, and the files that go with it")


def _new_nets(data: Path, occlusion_file: Path) -> AppearanceNet:
    """Saves the net for coverings, and returns the appearance net."""
    try:
        from seqfer.learning.default import occlusion
        from seqfer.learning.default.net import crops_and_votes, train_net
    except ImportError:
        raise missing_extra("Training the nets", "torch") from None
    occlusion.rebuild(data, occlusion_file, no_progress)
    return train_net(*crops_and_votes(track_dataset(read_dataset(data / "ferplus")), "train"), _report)


def _report(what: str, done: float, total: float | None) -> None:
    if done % _STEPS_BETWEEN_REPORTS == 0:
        print(f"{what}: step {done} of {total}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except SeqferError as error:
        sys.exit(f"seqfer: {error}")
