"""The episodes as an ELAN annotation file."""

from pathlib import Path

from pympi.Elan import Eaf, to_string

from seqfer.export.lanes import Lanes, votes_of
from seqfer.export.linking import for_xml, lead_in
from seqfer.results.data import ResultData
from seqfer.support.paths import location_of
from seqfer.video.reader import Video

_MEDIA_TYPES = {".mp4": "video/mp4", ".mov": "video/quicktime", ".mpg": "video/mpeg", ".mpeg": "video/mpeg"}


def write(result: ResultData, path: Path) -> None:
    lanes, document = Lanes(result), Eaf(author="seqfer")
    document.add_linguistic_type("votes", "Symbolic_Association", timealignable=False)
    if lanes.faces:
        document.remove_tier("default")
    for face in lanes.faces:
        _add_face(document, lanes, face)
    # ELAN numbers the user's new annotations on from here.
    document.properties = [("lastUsedAnnotationId", document.maxaid)]
    if isinstance(result.footage, Video):
        video = result.footage.path.resolve()
        whole, way = f"file:///{video.as_posix().lstrip('/')}", location_of(video, path.parent)
        # ELAN takes these as paths with a prefix, and does not decode percent signs.
        document.add_linked_file(
            for_xml(whole),
            for_xml(whole if Path(way).is_absolute() else way if way.startswith("../") else f"./{way}"),
            _MEDIA_TYPES.get(video.suffix.lower(), "video/*"),
            round(lead_in(result.footage) * 1000) or None,
        )
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{to_string(document)}', encoding="utf-8")


def _add_face(document: Eaf, lanes: Lanes, face: int) -> None:
    tier = f"face {face}"
    document.add_tier(tier, part=tier, ann="seqfer")
    document.add_tier(f"{tier} votes", "votes", parent=tier, part=tier, ann="seqfer")
    document.add_tier(f"{tier} doubt", part=tier, ann="seqfer")
    for episode in lanes.episodes[lanes.episodes["face"] == face].itertuples():
        document.add_annotation(tier, *_milliseconds(episode.start, episode.stop), for_xml(episode.expression))
        # `add_ref_annotation` would search the whole tier for the parent, and take its neighbour where two touch.
        parent, child = f"a{document.maxaid}", document.generate_annotation_id()
        document.tiers[f"{tier} votes"][1][child] = (parent, for_xml(votes_of(episode)), None, None)
    for reason, start, stop in lanes.doubts(face):
        document.add_annotation(f"{tier} doubt", *_milliseconds(start, stop), reason)


def _milliseconds(start: float, stop: float) -> tuple[int, int]:
    return round(start * 1000), max(round(stop * 1000), round(start * 1000) + 1)
