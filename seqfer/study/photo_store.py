"""The rows of the photos that are done, on disk, so that memory stays flat and a stopped run goes on."""

import csv
import json
import sqlite3
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path

from seqfer.support.errors import SeqferError
from seqfer.support.sheets.writing import as_written

Rows = list[list[str]]
"""One photo's, as they are written. Each ends with its `problem`."""


class PhotoStore:
    def __init__(self, path: Path, hashes: Mapping[str, str], made_with: Mapping[str, object]) -> None:
        self.path, self.hashes, self._settings = path, hashes, json.dumps(made_with)
        try:
            self._database = sqlite3.connect(path)
            self._database.execute("CREATE TABLE IF NOT EXISTS photos (name PRIMARY KEY, made_from, rows)")
        except sqlite3.Error as error:
            raise SeqferError(f"{path} cannot be used ({error}): delete it") from None

    def has(self, name: str) -> bool:
        """A photo that failed is tried again."""
        rows = self.rows(name)
        return bool(rows) and not rows[0][-1]

    def rows(self, name: str) -> Rows:
        query = "SELECT rows FROM photos WHERE name = ? AND made_from = ?"
        found = self._database.execute(query, [name, self.hashes[name] + self._settings]).fetchone()
        return json.loads(found[0]) if found else []

    def keep(self, photos: Iterable[tuple[str, Rows]]) -> None:
        records = ((name, self.hashes[name] + self._settings, json.dumps(rows)) for name, rows in photos)
        try:
            with self._database:
                self._database.executemany("REPLACE INTO photos VALUES (?, ?, ?)", records)
        except sqlite3.Error as error:
            raise SeqferError(f"the folder {self.path.parent} cannot be written: {error}") from None

    def take_over(self, table: Path, hashes: Mapping[str, str]) -> None:
        same = {as_written(name): name for name, digest in self.hashes.items() if hashes.get(name) == digest}
        with table.open(encoding="utf-8", newline="") as file:
            photos = groupby(csv.reader(file), key=lambda row: row[0])
            self.keep((same[cell], [row[1:] for row in rows]) for cell, rows in photos if cell in same)

    def close(self) -> None:
        self._database.close()
