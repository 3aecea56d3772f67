"""A hash of seqfer's own code."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def code_fingerprint() -> str:
    """Tells apart installations that carry the same version number."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for file in sorted(package.rglob("*.py"), key=Path.as_posix):
        if file.relative_to(package).parts[0] not in ("cli", "models"):  # these lie elsewhere in a clone
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
