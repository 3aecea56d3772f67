"""What a run is asked for, checked once before any work."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from seqfer.export.formats import FORMATS
from seqfer.features.neutral_face import NeutralFace, Span, named_neutral
from seqfer.model.model import Model, is_default, load_model
from seqfer.support.errors import SeqferError, require_choice
from seqfer.support.paths import AnyPath
from seqfer.support.workers import Workers
from seqfer.support.writing import sha256_of

Neutral = Span | Path | None


@dataclass(frozen=True)
class Settings:
    model_file: Path | None
    model_sha256: str
    neutral: Neutral
    landmarker: str
    fps: float | None
    formats: tuple[str, ...]
    force: bool
    gaze: bool = False
    neutral_of: int | str = "largest"

    def model(self) -> Model:
        model = _loaded(self.model_file, self.model_sha256)
        if model.sha256 != self.model_sha256:
            raise SeqferError(f"{self.model_file or 'the default model'} is not the model that this run began with")
        return model

    def fingerprint(self) -> dict[str, object]:
        """All that changes the result. Files count by their contents, not their names."""
        neutral = self.neutral
        return {
            "model": self.model_sha256,
            "neutral": sha256_of(neutral) if isinstance(neutral, Path) else neutral and ":".join(map(repr, neutral)),
            "neutral_of": self.neutral_of,
            "landmarker": self.landmarker,
            "fps": self.fps,
            "gaze": self.gaze,
        }


def checked_settings(
    workers: Workers,
    *,
    model: AnyPath | None = None,
    neutral: AnyPath | tuple[float, float] | None = None,
    landmarker: str = "litert",
    formats: Iterable[str] = (),
    fps: float | None = None,
    force: bool = False,
    gaze: bool = False,
) -> Settings:
    from seqfer.face.tracker import Tracker

    formats = tuple(dict.fromkeys([formats] if isinstance(formats, str) else formats))
    for name in formats:
        require_choice("format", name, FORMATS)
        FORMATS[name].writer()
    if isinstance(model, Model) or isinstance(neutral, NeutralFace):
        raise SeqferError("workers read models and neutral faces from files: save it, and give the path")
    named = named_neutral(neutral)
    kept = workers.path(Path(str(neutral))) if isinstance(named, NeutralFace) else named and Span(*map(float, named))
    file = None if model is None or is_default(model) else workers.path(Path(model))
    sha256 = _loaded(file, sha256_of(file) if file and file.is_file() else "").sha256
    Tracker(landmarker)  # a wrong name or a missing extra shows here, not once for each video
    return Settings(file, sha256, kept, landmarker, fps, formats, force, bool(gaze))


@lru_cache(maxsize=2)
def _loaded(file: Path | None, sha256: str) -> Model:
    """A worker loads a model once. The hash is part of the key because a cluster's workers outlive a model file."""
    return load_model(file)
