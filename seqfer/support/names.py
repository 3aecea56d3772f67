"""Compares and spells the names of files, people and classes."""

import unicodedata


def as_text(name: str) -> str:
    """A file's name, with bytes that are not UTF-8 spelled out, since no table or file could hold them."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def portable(path: str) -> str:
    """A copy between macOS and other systems may change how the accents in a name are stored."""
    return unicodedata.normalize("NFC", path)


def folded(name: str) -> str:
    """The same for names that macOS or Windows would take for one: they differ only in case, or in stored accents."""
    return portable(name).casefold()


def as_typed(text: str) -> str:
    """The same whatever the keyboard: letter case, full-width letters and the kind of space make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def plain(name: str) -> str:
    """As `folded`, whatever spaces stand round it."""
    return folded(name).strip()
