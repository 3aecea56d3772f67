"""The episodes as an ELAN annotation file."""

import html
import re
from collections.abc import Mapping
from pathlib import Path, PurePath
from urllib.parse import quote, unquote

from pympi.Elan import Eaf, to_string

from seqfer.export.lanes import Lanes, votes_of
from seqfer.export.linking import for_xml, lead_in
from seqfer.results.data import ResultData
from seqfer.results.token import faces_token
from seqfer.support.paths import location_of
from seqfer.video.reader import Video

TOKEN_PROPERTY = "seqfer results"
_TIER_REFERENCE = re.compile('((?:TIER_ID|PARENT_REF)=")[^"]*?( votes| doubt)?(?=")')
_MEDIA_TYPES = {".mp4": "video/mp4", ".mov": "video/quicktime", ".mpg": "video/mpeg", ".mpeg": "video/mpeg"}


def write(result: ResultData, path: Path) -> None:
    lanes, document = Lanes(result), Eaf(author="seqfer")
    document.add_linguistic_type("votes", "Symbolic_Association", timealignable=False)
    if lanes.faces:
        document.remove_tier("default")
    for face in lanes.faces:
        _add_face(document, lanes, face)
    # ELAN numbers the user's new annotations on from here.
    document.properties = [("lastUsedAnnotationId", document.maxaid), (TOKEN_PROPERTY, faces_token(result))]
    if isinstance(result.footage, Video):
        video = result.footage.path.resolve()
        document.add_linked_file(
            *media_urls(video, location_of(video, path.parent)),
            _MEDIA_TYPES.get(video.suffix.lower(), "video/*"),
            round(lead_in(result.footage) * 1000) or None,
        )
    names = {each["face"]: each.get("name") for each in result.run.get("faces", ())}
    text = with_tier_names(to_string(document), names)
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}', encoding="utf-8")


def media_urls(video: PurePath, way: str) -> tuple[str, str]:
    """The full link, and the one that ELAN tries next. `way` leads from the annotation file to the video."""
    whole = video.as_uri()
    way = unquote(whole) if type(video)(way).is_absolute() else way if way.startswith("../") else f"./{way}"
    # ELAN does not decode percent signs, so the second link encodes only what the format's schema forbids.
    return whole, for_xml(re.sub(r"[%#\[\]]", lambda match: quote(match[0]), way))


def with_tier_names(text: str, names: Mapping[int, str | None]) -> str:
    """A file as `write` made it, under other names. The id stays in front, so that an edited file can be read back."""

    def renamed(tag: re.Match[str]) -> str:
        face, name = f"face {tag[1]}", html.escape(for_xml(" ".join((names.get(int(tag[1])) or "").split())))
        tier = f"{face} ({name})" if name else face
        named = _TIER_REFERENCE.sub(lambda match: f"{match[1]}{tier}{match[2] or ''}", tag[0])
        return re.sub('(?<= PARTICIPANT=")[^"]*', lambda _: name or face, named)

    return re.sub('<TIER [^>]*TIER_ID="face ([0-9]+)[^>]*>', renamed, text)


def _add_face(document: Eaf, lanes: Lanes, face: int) -> None:
    tier = f"face {face}"
    document.add_tier(tier, part=tier, ann="seqfer")
    document.add_tier(f"{tier} votes", "votes", parent=tier, part=tier, ann="seqfer")
    document.add_tier(f"{tier} doubt", part=tier, ann="seqfer")
    for episode in lanes.episodes[lanes.episodes["face"] == face].itertuples():
        document.add_annotation(tier, *milliseconds(episode.start, episode.stop), for_xml(episode.expression))
        # `add_ref_annotation` would search the whole tier for the parent, and take its neighbour where two touch.
        parent, child = f"a{document.maxaid}", document.generate_annotation_id()
        document.tiers[f"{tier} votes"][1][child] = (parent, for_xml(votes_of(episode)), None, None)
    for reason, start, stop in lanes.doubts(face):
        document.add_annotation(f"{tier} doubt", *milliseconds(start, stop), reason)


def milliseconds(start: float, stop: float) -> tuple[int, int]:
    return round(start * 1000), max(round(stop * 1000), round(start * 1000) + 1)
