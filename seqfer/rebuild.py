"""python -m seqfer.rebuild DATA [--keep-net] [-o FILE]

Rebuilds the appearance net and the default model from the folders ckplus, ravdess and
ferplus in DATA.
"""

import argparse
import sys
from pathlib import Path

from seqfer.features.net import AppearanceNet
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.learning.default.net import crops_and_votes
from seqfer.learning.default.recipe import default_datasets
from seqfer.learning.registry import recipe_for
from seqfer.learning.training import shipped_net, train_on
from seqfer.support.errors import SeqferError, missing_extra
from seqfer.support.paths import shipped
from seqfer.support.progress import no_progress


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep-net", action="store_true", help="reuse the shipped net; needs no PyTorch")
    parser.add_argument("-o", "--output", type=Path, default=shipped("default.seqfer"))
    options = parser.parse_args()
    net = shipped_net() if options.keep_net else _new_net(options.data / "ferplus")
    train_on(default_datasets(options.data), recipe_for(), net, no_progress).save(options.output)
    print(f"Wrote {options.output}")


def _new_net(ferplus: Path) -> AppearanceNet:
    try:
        from seqfer.learning.default.net import train_net
    except ImportError:
        raise missing_extra("Training the appearance net", "torch") from None
    return train_net(*crops_and_votes(track_dataset(read_dataset(ferplus)), "train"), _report)


def _report(what: str, done: float, total: float | None) -> None:
    if done % 500 == 0:
        print(f"{what}: step {done} of {total}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except SeqferError as error:
        sys.exit(f"seqfer: {error}")
