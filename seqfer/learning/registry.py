"""Finds the methods in `seqfer/methods/`, and joins one with the user's options."""

from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules

from seqfer.features.channels import MOTION, PARTS, SHAPE, features_of
from seqfer.features.net import AppearanceNet
from seqfer.learning.method import FrameMethod, Method, Recipe, channels_of
from seqfer.model.model import ModelSource, default_net, load_model
from seqfer.support.errors import NotForThisMethod, SeqferError, missing_extra, require_choice

DEFAULT = "hybrid"
_PACKAGE = "seqfer.methods"
NAMES = sorted(module.name.replace("_", "-") for module in iter_modules(import_module(_PACKAGE).__path__))


def method_named(name: str) -> Method:
    require_choice("method", name, NAMES)
    return import_module(_module(name)).METHOD


def summary_of(name: str) -> str:
    return (import_module(_module(name)).__doc__ or "").partition("\n")[0].removesuffix(".")


def kind_of(name: str) -> str:
    """What it judges."""
    method = method_named(name)
    if not isinstance(method, FrameMethod):
        return "sequences"
    return "landmarks" if method.channel in MOTION else "pictures"


def in_order() -> list[str]:
    """The default first, and then by kind."""
    kinds = ["sequences", "landmarks", "pictures"]
    return sorted(NAMES, key=lambda name: (name != DEFAULT, kinds.index(kind_of(name))))


def recipe_for(
    name: str = DEFAULT,
    features: str | None = None,
    source: str = "images",
    labels: str = "hard",
    parts: bool = False,
    net: AppearanceNet | None = None,
) -> Recipe:
    """Refuses options that do not go together, before any work is done."""
    require_options(features, source, labels)
    method = method_named(name)
    own = channels_of(method)
    if source == "landmarks":
        if SHAPE not in own:
            raise NotForThisMethod(f"{name} needs images, and landmark files hold only 68 points")
        features = "motion"
    channels = tuple(each for each in own if features in (None, "both", features_of([each])))
    recipe = Recipe(name, method, channels, source, labels == "soft", parts, net or default_net())
    if features and not (channels and recipe.features == features):
        reads = "landmarks" if own[0] in MOTION else "pictures"
        raise NotForThisMethod(f"{name} reads {reads} alone, so --features {features} does not apply")
    if method.extra and not find_spec(method.extra):
        raise NotForThisMethod(missing_extra(f"Training {name}", method.extra))
    return recipe


def recipe_from(
    start: ModelSource, name: str | None, features: str | None, source: str, labels: str, parts: bool
) -> Recipe:
    """For a model that starts from another, or afresh where `start` is None. The start decides what is measured."""
    if start is None:
        return recipe_for(name or DEFAULT, features, source, labels, parts)
    model = load_model(start)
    if model.exemplars is None:
        raise SeqferError(
            "--from needs a model that keeps examples, which those of release 0.2.0 and of methods for single frames "
            "do not: start from 'default', or train that model again"
        )
    has_parts = PARTS in model.extractor.channels
    if name not in (None, model.method) or features not in (None, model.features) or parts > has_parts:
        raise SeqferError("--from keeps that model's --method, --features and --parts: leave those out")
    if source != model.source:
        raise SeqferError(f"that model was trained from {model.source}, so --from needs --source {model.source}")
    return replace(
        recipe_for(model.method, model.features, source, labels, has_parts, model.extractor.net), start_from=model
    )


def require_options(features: str | None, source: str, labels: str) -> None:
    require_choice("features", features or "both", ("both", "motion", "appearance"))
    require_choice("source", source, ("images", "landmarks"))
    require_choice("labels", labels, ("hard", "soft"))
    if source == "landmarks" and features not in (None, "motion"):
        raise SeqferError("landmark files hold no pictures, so they can only give --features motion")


def _module(name: str) -> str:
    return f"{_PACKAGE}.{name.replace('-', '_')}"
