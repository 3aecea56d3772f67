"""Reads the tiers of an ELAN annotation file."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from seqfer.export.elan import TOKEN_PROPERTY
from seqfer.support.errors import SeqferError, not_a
from seqfer.support.sheets.reading import MOST_BYTES

_FACE = re.compile(r"face[ _]?([0-9]{1,9})(?: \((.*)\))?", re.IGNORECASE)


class Annotation(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Tier:
    name: str
    participant: str
    annotations: list[Annotation]
    face: int | None
    """The id in the tier's name, or else that of the votes which hang on it."""

    @property
    def given_name(self) -> str | None:
        """A name that someone typed for the face. seqfer itself writes a name in both places, or in neither."""
        in_title = (match := _FACE.fullmatch(self.name)) and match[2]
        if not self.participant or _FACE.fullmatch(self.participant):
            return in_title if match else self.name
        return None if self.participant == in_title else self.participant


@dataclass(frozen=True)
class AnnotationFile:
    tiers: list[Tier]
    """Without seqfer's own votes and doubts."""
    media: list[str]
    """What may name its video, best first."""
    origin: float | None
    """The player's time at the annotations' 0. None in a file from seqfer, where 0 is the first frame."""
    token: str


def read_eaf(path: Path) -> AnnotationFile:
    if not path.is_file():
        raise not_a("file", path)
    if path.stat().st_size > MOST_BYTES:
        raise SeqferError(f"{path} is larger than {MOST_BYTES >> 20} MB")
    try:
        root = ElementTree.parse(path).getroot()
        if root.tag != "ANNOTATION_DOCUMENT":
            raise ValueError
        links = sorted(root.iter("MEDIA_DESCRIPTOR"), key=lambda link: "audio" in link.get("MIME_TYPE", ""))
        origin = int(links[0].get("TIME_ORIGIN", 0)) / 1000 if links else 0.0
        tiers = _tiers(root)
    except (ElementTree.ParseError, ValueError, LookupError):
        raise SeqferError(f"{path} is not an ELAN file, or is damaged") from None
    urls = [link.get("MEDIA_URL", "") for link in links]
    token = next((each.text for each in root.iter("PROPERTY") if each.get("NAME") == TOKEN_PROPERTY), None)
    media = [
        *dict.fromkeys(each for url in urls for each in (unquote(url), url)),
        path.absolute().with_suffix("").as_posix(),
    ]
    return AnnotationFile(tiers, media, None if token or root.get("AUTHOR") == "seqfer" else origin, token or "")


def _tiers(root: ElementTree.Element) -> list[Tier]:
    slots = {each.attrib["TIME_SLOT_ID"]: each.get("TIME_VALUE") for each in root.iter("TIME_SLOT")}
    by_id = {each.attrib["ANNOTATION_ID"]: each for each in root.iterfind("TIER/ANNOTATION/*")}

    def times(annotation: ElementTree.Element) -> list[float]:
        for _ in range(len(by_id)):  # a tied annotation lasts as long as its parent
            if annotation.tag != "REF_ANNOTATION":
                break
            annotation = by_id[annotation.attrib["ANNOTATION_REF"]]
        values = [slots[annotation.attrib[f"TIME_SLOT_REF{end}"]] for end in "12"]
        return [int(value) / 1000 for value in values if value]

    votes = [each for each in root.iter("TIER") if each.get("LINGUISTIC_TYPE_REF") == "votes"]
    first_names = {each.get("PARENT_REF"): each.attrib["TIER_ID"].removesuffix(" votes") for each in votes}
    tiers = []
    for tier in root.iter("TIER"):
        name, participant = tier.attrib["TIER_ID"], tier.get("PARTICIPANT", "").strip()
        if tier in votes or (name.endswith(" doubt") and _FACE.fullmatch(name.removesuffix(" doubt"))):
            continue
        found = [(times(each), each.findtext("ANNOTATION_VALUE", "").strip()) for each in tier.iterfind("ANNOTATION/*")]
        # The parts of a subdivided annotation need not have times of their own.
        annotations = sorted(Annotation(span[0], span[1], text) for span, text in found if len(span) == 2)
        face = face_named(name) or face_named(first_names.get(name, ""))
        tiers.append(Tier(name, participant, annotations, face))
    return tiers


def face_named(text: str) -> int | None:
    """The id in `face 2` or `face 2 (Anna)`."""
    return int(match[1]) if (match := _FACE.fullmatch(text)) else None
