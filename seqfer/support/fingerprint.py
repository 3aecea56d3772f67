"""A hash of the part of seqfer that makes a video's results."""

import hashlib
from functools import cache
from pathlib import Path

from seqfer.support.paths import shipped

# `cli` and `models` lie elsewhere in a clone. The others only use results, or make models, which have their own hash.
_UNINVOLVED = ("cli", "models", "labelling", "live", "learning", "methods", "rebuild.py", "study", "report/index.py")


@cache
def code_fingerprint() -> str:
    """Tells apart installations that carry the same version number."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for file in sorted(package.rglob("*.py"), key=Path.as_posix):
        if not any(file.is_relative_to(package / name) for name in _UNINVOLVED):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    # The measures use the shipped models, whichever model names the expressions.
    for file in sorted(shipped("default.seqfer").parent.glob("*.seqfer")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
