"""A trained model: its parts, opened from a file or saved to one."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from seqfer.features.net import AppearanceNet
from seqfer.model.check import require_fitting_parts
from seqfer.model.file import FORMAT_VERSION, KIND, from_stored, to_stored
from seqfer.model.parts import ModelParts
from seqfer.support import archive
from seqfer.support.paths import AnyPath, shipped
from seqfer.support.writing import sha256_of

DEFAULT_MODEL = "default"
"""Names the shipped model wherever a model's file may be named."""


@dataclass(frozen=True)
class Model(ModelParts):
    @cached_property
    def sha256(self) -> str:
        """The hash of the model's file."""
        return hashlib.sha256(archive.pack(KIND, FORMAT_VERSION, to_stored(self))).hexdigest()

    def save(self, path: AnyPath) -> None:
        archive.save(Path(path), KIND, FORMAT_VERSION, to_stored(self))


ModelSource = Model | AnyPath | None


def load_model(source: ModelSource = None) -> Model:
    """The model in a file, or the default one."""
    if isinstance(source, Model):
        return source
    return _default_model() if source is None or is_default(source) else _read(Path(source))


def default_net() -> AppearanceNet:
    net = _default_model().extractor.net
    assert net is not None
    return net


def is_default(source: AnyPath) -> bool:
    """A file that is really called `default` comes first."""
    return str(source) == DEFAULT_MODEL and not Path(source).is_file()


@cache
def _default_model() -> Model:
    return _read(shipped("default.seqfer"))


def _read(path: Path) -> Model:
    with archive.opened(path, KIND, FORMAT_VERSION) as contents:
        model = Model(**vars(from_stored(contents)))
        require_fitting_parts(model)
    vars(model)["sha256"] = sha256_of(path)
    return model
