"""Fingerprints of pricebench's own source, so that stale results and kernels are never reused."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def fingerprint(containing: bytes = b"") -> str:
    """A hash of the package's Python files, or of those that hold the given text."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if containing in source:
            digest.update(source)
    return digest.hexdigest()[:16]
