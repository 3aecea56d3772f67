"""The study's list of faces, with the picture or clip of each. What is once listed never changes.

It is one SQLite file, so that several raters can fill it at once and no search for videos finds its clips.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from seqfer.labelling.answers import Face
from seqfer.support.errors import SeqferError
from seqfer.support.names import portable

FILE_NAME = "seqfer-faces.sqlite"
FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"SqFc")
_WAIT_SECONDS = 120  # another process may be storing the clips of a long video
_GROUP = "several people in "  # with a path, the name of a setting
_TABLES = (
    "settings (name TEXT PRIMARY KEY, value TEXT)",
    "files (path TEXT PRIMARY KEY, bytes INTEGER)",
    "faces (key TEXT PRIMARY KEY, path TEXT, start REAL, end REAL, x REAL, y REAL, width REAL, height REAL)",
    "pictures (key TEXT PRIMARY KEY, data BLOB)",
)


@dataclass(frozen=True)
class FaceList:
    path: Path

    @classmethod
    def of(cls, folder: Path) -> "FaceList":
        """Made empty if the study has none."""
        faces = cls(folder / FILE_NAME)
        if new := not faces.path.exists() or not faces.path.stat().st_size:
            faces.path.touch()  # SQLite would keep a shared folder's group from writing to it
        with faces._connected() as database:
            database.execute("BEGIN IMMEDIATE" if new else "BEGIN")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for table in _TABLES:
                    database.execute(f"CREATE TABLE {table}")
                database.execute(f"PRAGMA application_id = {_APPLICATION}")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            if database.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise SeqferError(f"{faces.path} is not a list of faces from `seqfer label`: move it")
            if database.execute("PRAGMA user_version").fetchone() != (FORMAT_VERSION,):
                raise SeqferError(f"{faces.path} was made by a later seqfer: upgrade this one")
        return faces

    def expressions(self) -> tuple[str, ...]:
        with self._connected() as database:
            row = database.execute("SELECT value FROM settings WHERE name = 'expressions'").fetchone()
        return tuple(json.loads(row[0])) if row else ()

    def set_expressions(self, names: tuple[str, ...]) -> None:
        with self._connected() as database:
            database.execute("REPLACE INTO settings VALUES ('expressions', ?)", [json.dumps(names)])

    def sizes(self) -> dict[str, int]:
        """The sizes of the files that have been searched, by portable path."""
        with self._connected() as database:
            return dict(database.execute("SELECT path, bytes FROM files"))

    def groups(self) -> set[str]:
        """The portable paths of the files that show several people at once."""
        with self._connected() as database:
            rows = database.execute("SELECT value FROM settings WHERE name = ? || value", [_GROUP])
            return {path for (path,) in rows}

    def has(self, path: str) -> bool:
        with self._connected() as database:
            return bool(database.execute("SELECT 1 FROM files WHERE path = ?", [portable(path)]).fetchone())

    def add(self, path: str, size: int, pictures: Iterable[tuple[Face, bytes]], group: bool = False) -> None:
        """All of a file's faces, unless someone else listed the file first."""
        faces = []
        with self._connected() as database:
            # Cutting takes long, so the clips wait outside both memory and the list, which stays unlocked.
            database.execute("CREATE TEMP TABLE cut (key, data)")
            for face, data in pictures:
                faces.append((face.key, *astuple(face)))
                database.execute("INSERT INTO cut VALUES (?, ?)", (face.key, data))
            database.execute("BEGIN IMMEDIATE")
            if database.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (portable(path), size)).rowcount:
                database.executemany("INSERT OR IGNORE INTO faces VALUES (?, ?, ?, ?, ?, ?, ?, ?)", faces)
                database.execute("INSERT OR IGNORE INTO pictures SELECT * FROM cut")
                if group:
                    database.execute("REPLACE INTO settings VALUES (?, ?)", (_GROUP + portable(path), portable(path)))

    def faces(self) -> list[Face]:
        """Shuffled, in the same way for everyone."""
        with self._connected() as database:
            rows = database.execute("SELECT path, start, end, x, y, width, height FROM faces ORDER BY key")
            return [Face(*row) for row in rows]

    def picture(self, face: Face) -> bytes:
        """A JPEG for a photo, and otherwise a WebM."""
        with self._connected() as database:
            row = database.execute("SELECT data FROM pictures WHERE key = ?", [face.key]).fetchone()
        if row is None:
            raise SeqferError(f"{self.path} no longer holds this face: start `seqfer label` again")
        return bytes(row[0])

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise SeqferError(f"the list of faces {self.path} cannot be used: {error}") from None
