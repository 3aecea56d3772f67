"""Tells which data set a folder or a table holds."""

from pathlib import Path

from seqfer.learning.datasets import ckplus, class_folders, fer2013, ferplus, ravdess, table
from seqfer.learning.datasets.coded_names import CREMA_D, JAFFE
from seqfer.learning.datasets.dataset import Dataset
from seqfer.support.errors import SeqferError, require_choice


def read_dataset(root: Path, source: str = "images") -> Dataset:
    """`root` is a folder, or a table: FER2013's, or a user's labels."""
    require_choice("source", source, ("images", "landmarks"))
    if not root.exists():
        raise SeqferError(f"{root} does not exist")
    try:
        if root.is_dir():
            if ckplus.is_tree(root):
                raise SeqferError(f"{root} is one part of CK+: name the folder that holds the Emotion labels too")
            root = root if ravdess.recognises(root) else _download_within(root) or root
            if ckplus.recognises(root):
                return ckplus.read(root, source)
        if source == "landmarks":
            raise SeqferError(f"{root} has no landmark files: only CK+ does")
        return _read_folder(root) if root.is_dir() else _read_table(root)
    except OSError as error:
        raise SeqferError(f"{error.filename or root} cannot be read: {error.strerror}") from None


def _read_folder(root: Path) -> Dataset:
    for layout in (ravdess, ferplus, fer2013, JAFFE, CREMA_D):
        if layout.recognises(root):
            return layout.read(root)
    return class_folders.read(root)


def _read_table(file: Path) -> Dataset:
    if not file.is_file() or file.suffix.lower() not in table.SUFFIXES:
        raise SeqferError(f"{file} is not a folder, nor a table in CSV, TSV or xlsx")
    if file.name == ferplus.VOTES:
        return ferplus.read(file.parent)
    return fer2013.read(file) if fer2013.is_table(file) else table.read(file)


def _is_download(folder: Path) -> bool:
    return any(layout.recognises(folder) for layout in (ckplus, ferplus, fer2013)) or any(
        layout.is_download(folder) for layout in (ravdess, JAFFE, CREMA_D)
    )


def _download_within(root: Path) -> Path | None:
    """The published set in or just below `root`, whose parts would otherwise pass for classes."""
    level = [root]
    for _ in range(3):
        found = list(filter(_is_download, level))
        if len(found) > 1:
            raise SeqferError(
                f"{root} holds several data sets, so name those that you mean: {', '.join(map(str, found))}"
            )
        if found:
            return found[0]
        level = [folder for each in level for folder in class_folders.folders_in(each)]
    return None
