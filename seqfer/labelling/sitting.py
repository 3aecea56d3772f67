"""`seqfer.label`: one rater at work on a study. The page gets a key for each face, and nothing else about it."""

import json
import warnings
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from seqfer.labelling.answers import (
    CONFIDENCES,
    FELW_EXPRESSIONS,
    PARTS,
    Answer,
    Face,
    checked_expressions,
    checked_name,
)
from seqfer.labelling.face_list import FaceList
from seqfer.labelling.gathering import Warn, gathered, media_in
from seqfer.labelling.rater_file import PATTERN, RaterFile
from seqfer.support.errors import SeqferError
from seqfer.support.names import as_text, portable
from seqfer.support.paths import AnyPath
from seqfer.support.progress import Progress, no_progress
from seqfer.support.server import LocalServer, Request, Response, Route
from seqfer.support.workers import Workers
from seqfer.support.writing import require_writable


def label(
    folder: AnyPath,
    *,
    rater: str,
    expressions: str | Sequence[str] | None = None,
    jobs: int | None = None,
    warn: Warn = warnings.warn,
    progress: Progress = no_progress,
) -> "Sitting":
    """Finds the faces in a folder of photos and videos. The result's `server()` shows them to the rater.

    The study remembers its `expressions`, which are at first FELW's ten. `warn` is told of each file that is skipped.
    """
    study, rater, workers = Path(folder), checked_name(rater, "a rater"), Workers(jobs)
    asked = () if expressions is None else checked_expressions(expressions)
    media = media_in(study)
    require_writable(study)
    faces = FaceList.of(study)
    known = faces.expressions()
    names = asked or known or FELW_EXPRESSIONS
    if known and set(names) != set(known) and any(study.glob(PATTERN)):
        raise SeqferError(
            f"{study} is being rated for {', '.join(known)}: to start again with others, move its {PATTERN} away"
        )
    file = RaterFile(study, rater, names)
    if names != known:
        faces.set_expressions(names)
    if not (found := gathered(faces, media, workers, warn, progress)):
        raise SeqferError(f"no face is found in {study}")
    with file.rows() as rows:
        paths, keys = {portable(face.path) for face in found}, {face.key for face in found}
        strays = [row.number for key, row in rows.items() if key not in keys and portable(row.face.path) in paths]
    if strays:
        warn(
            f"answers in {file.path} whose times or box are those of no listed face: {len(strays):,}, such as number "
            f"{strays[0]}. If a spreadsheet changed them, go back to the file as it was, or those faces are asked again"
        )
    return Sitting(rater, names, found, faces, file)


class Sitting:
    def __init__(
        self, rater: str, expressions: tuple[str, ...], faces: list[Face], pictures: FaceList, file: RaterFile
    ) -> None:
        self.rater, self.expressions, self.faces, self.path = rater, expressions, faces, file.path
        self._by_key, self._pictures, self._file = {face.key: face for face in faces}, pictures, file

    @property
    def done(self) -> int:
        """How many of the `faces` have an answer."""
        return int(self._state()["done"])

    def server(self, port: int = 0) -> LocalServer:
        """Serves the page at its `url` for as long as a `with` block lasts."""
        setup = {"rater": self.rater, "expressions": self.expressions, "parts": PARTS, "file": self.path.name}
        routes: dict[str, Route] = {
            "GET setup": lambda _: Response.of_json(setup),
            "GET state": lambda request: Response.of_json(self._state(request.query.get("face"))),
            "GET picture": self._picture,
            "POST answer": self._answer,
        }
        page = Path(__file__).with_name("page")
        return LocalServer(page, {name: partial(_explained, route) for name, route in routes.items()}, port)

    def _state(self, key: str | None = None, step: int = 0) -> dict[str, Any]:
        """The answered face `key`, or the one `step` answers later; past those, the first face without an answer."""
        with self._file.rows() as rows:
            answered = sorted((each for each in rows if each in self._by_key), key=lambda each: rows[each].number)
            at = answered.index(key) + step if key in answered else len(answered)
            face = (
                answered[at] if at < len(answered) else next((each for each in self._by_key if each not in rows), None)
            )
            was = rows[face].answer if face in rows else None
        return {
            "face": face,
            "answer": was and {"ticks": sorted(was.ticks), "confidence": was.confidence, "parts": was.parts},
            "previous": answered[at - 1] if at else None,
            "done": len(answered),
            "of": len(self.faces),
        }

    def _face(self, request: Request) -> Face:
        if (face := self._by_key.get(request.query.get("face", ""))) is None:
            raise ValueError("There is no such face.")
        return face

    def _picture(self, request: Request) -> Response:
        face = self._face(request)
        return Response(self._pictures.picture(face), "image/jpeg" if face.start is None else "video/webm")

    def _answer(self, request: Request) -> Response:
        """A rater who has gone back replaces an answer, and comes forward again through the later ones."""
        face, replace = self._face(request), "replace" in request.query
        saved = self._file.add(face, self._checked(json.loads(request.body)), replace)
        return Response.of_json(self._state(face.key if replace else None, 1) | {"overtaken": not saved})

    def _checked(self, given: Any) -> Answer:
        match given:
            case {"ticks": list(ticks), "confidence": int(confidence), "parts": dict(parts)} if (
                all(tick in self.expressions for tick in ticks)
                and confidence in CONFIDENCES
                and bool(ticks) == (confidence > 0)
                and all(state in PARTS.get(part, ()) for part, state in parts.items())
            ):
                return Answer(frozenset(ticks), int(confidence), parts)
        raise ValueError("This is not a whole answer.")


def _explained(route: Route, request: Request) -> Response:
    """The rater must learn why an answer was not saved."""
    try:
        return route(request)
    except SeqferError as error:
        return Response.refusal(HTTPStatus.INTERNAL_SERVER_ERROR, as_text(str(error)))
