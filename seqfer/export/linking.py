"""What a file needs in order to be shown beside its video."""

import os
import re
from pathlib import Path
from urllib.parse import quote

import av

from seqfer.support.paths import location_of
from seqfer.video.container import open_container
from seqfer.video.reader import Footage, Video

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def link(target: Path, page: Path) -> str:
    way = location_of(target, page.parent)
    return Path(way).as_uri() if Path(way).is_absolute() else quote(os.fsencode(way))


def lead_in(footage: Footage | None) -> float:
    """The time that a player shows at the first frame: above 0 where the sound or an MP4's clock begins earlier."""
    if not isinstance(footage, Video) or not footage.path.is_file():
        return 0.0
    with open_container(footage.path) as (container, _):
        # Players count from the earliest timestamp, except in an MP4 or MOV, which says itself where 0 is.
        origin = 0 if "mp4" in container.format.name.split(",") else container.start_time
        return 0.0 if origin is None else max(footage.start - origin / av.time_base, 0.0)


def for_xml(text: str) -> str:
    """Marks the few characters that XML cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", text)
