"""Puts participants' names into a report or an ELAN file that is already written, with no video and no analysis."""

import re
from collections.abc import Mapping
from typing import Any

NAMED_FORMATS = ("report", "elan")
_NAMES_TAG = re.compile(r'(<script id="names" type="application/json">).*?(?=</script>)')


def names_in(run: Mapping[str, Any]) -> dict[int, str]:
    return {each["face"]: each["name"] for each in run.get("faces", ()) if each.get("name")}


def with_names(format: str, data: bytes, names: Mapping[int, str]) -> bytes:
    """Giving the first names back gives the first bytes back, which shows that nothing else was changed."""
    text = data.decode(errors="surrogateescape")
    if format == "elan":
        from seqfer.export.elan import with_tier_names

        text = with_tier_names(text, names)
    else:
        from jinja2.utils import htmlsafe_json_dumps

        tag = str(htmlsafe_json_dumps(dict(sorted(names.items())), separators=(",", ":")))
        text = _NAMES_TAG.sub(lambda match: match[1] + tag, text, count=1)
    return text.encode(errors="surrogateescape")
