"""Hashes of seqfer's own code, which tell apart installations that carry the same version number."""

import hashlib
from functools import cache
from pathlib import Path

from seqfer.support.paths import shipped

_ELSEWHERE_IN_A_CLONE = ("cli", "models")
# These only use results, or make models, which have a hash of their own.
_NOT_IN_AN_ANALYSIS = ("labelling", "live", "learning", "methods", "rebuild.py", "study", "report/index.py")


def code_fingerprint() -> str:
    """A hash of all that a cluster's worker may run."""
    return _fingerprint(Path(__file__).parents[1], _ELSEWHERE_IN_A_CLONE)


def analysis_fingerprint() -> str:
    """A hash of all that makes a video's results."""
    return _fingerprint(Path(__file__).parents[1], _ELSEWHERE_IN_A_CLONE + _NOT_IN_AN_ANALYSIS)


@cache
def _fingerprint(package: Path, left_out: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for file in sorted(package.rglob("*.py"), key=Path.as_posix):
        name = file.relative_to(package).as_posix()
        if name not in left_out and name.partition("/")[0] not in left_out:
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    # The measures use the shipped models, whichever model names the expressions.
    for file in sorted(shipped("default.seqfer").parent.glob("*.seqfer")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
