"""Follows one face: Face Mesh on keyframes, flow between them, blended without jumps."""

from dataclasses import replace

import numpy as np

from seqfer.face.flow import Flow
from seqfer.face.geometry import CROP_SIZE, MESH_TO_68, centre_distance, crop_region, in_bounding_square
from seqfer.face.identity import Keyframe
from seqfer.face.mesh import Fit, Landmarker, fit_mesh
from seqfer.face.track import Track
from seqfer.video.picture import Frame

KEYFRAME_SECONDS = 0.098  # a shade under 100 ms, so that rounded timestamps do not cost a frame
_LEAST_CHANGE = 0.13  # as `Flow.change` counts: below it, a new fit would differ only by its jitter
_LONGEST_KEPT = 0.35  # seconds for which an unchanged face keeps its fit, so that a slow change is still seen
_LONGEST_FLOW_STEP = 0.15  # seconds between frames: over more, a face moves too far for flow
_LONGEST_LEAP = 0.12  # in sides of the region: further from the flow, the mesh may have found another face
_FLOW_VIEW = 0.8  # of the mesh's region: the face, and room for it to move
# On a keyframe each point moves this share of the way from the flow to the mesh. Close to the flow the mesh's
# disagreement is mostly its own jitter.
_LEAST_PULL = 0.3
_FULL_PULL_DISTANCE = 0.02  # in sides of the region: from this far off, it is the flow that drifted
_DEPTH_PULL = 0.5  # flow knows nothing of depth
_DRAGGED_DISTANCE = 0.005  # a point that ends this far from the mesh may have followed something else, such as a hand


class Follower:
    """Follows one face for as long as flow can vouch that it is the same one.

    Frames between keyframes are held back until the next one, which says how far the flow drifted. While the face
    does not change, most keyframes do without the mesh.
    """

    _fitted: Track
    """The last piece that ended in a fit of the mesh."""

    def __init__(self, landmarker: Landmarker, frame: Frame, fit: Fit, keyframe_seconds: float) -> None:
        """With `keyframe_seconds` of 0 flow is not used, so the follower ends after its first frame."""
        self._landmarker = landmarker
        self._keyframe_seconds = keyframe_seconds
        self._held: list[tuple[int, float, np.ndarray]] = []
        self._skipped: list[Frame] = []
        self._flow: Flow | None = None
        self._time, self._mesh, self.region = frame.time, fit.mesh, fit.region
        self.keyframe = Keyframe(frame, fit.region, fit.mesh[MESH_TO_68].astype(np.float32), fit.presence)
        self.ended = False

    def first_piece(self) -> Track:
        return self._piece(self.keyframe.points[None])

    def advance(self, frame: Frame, in_crowd: bool = False) -> Track | None:
        """The piece of track that this frame completes, if any. Once `ended`, this frame is not part of it.

        `in_crowd` saves time: flow goes straight from keyframe to keyframe, and no two in a row are fitted.
        """
        step, self._time = frame.time - self._time, frame.time
        if self.ended or step > _LONGEST_FLOW_STEP or not self._keyframe_seconds:
            return self.finish()
        key = self.keyframe
        is_keyframe = frame.time - key.frame.time >= self._keyframe_seconds
        if in_crowd and not is_keyframe:
            self._skipped.append(frame)
            return None
        flow = self._current_flow()
        flowed = flow.advance(frame.picture)
        if flowed is None:
            return self.finish()
        self._interpolate_skipped(frame.time, flowed)
        if not is_keyframe:
            self._held.append((frame.number, frame.time, flowed))
            return None
        x, y = _middle(flowed - key.points[:, :2]).tolist()
        self.region = self.region._replace(x=self.region.x + x, y=self.region.y + y)
        fitted = self._fitted.times[-1]
        if (in_crowd and fitted == key.frame.time) or (
            frame.time - fitted < _LONGEST_KEPT and flow.change() < _LEAST_CHANGE
        ):
            return self._unchanged(frame, flowed)
        return self._keyframe(frame, flowed)

    def finish(self) -> Track | None:
        """Ends the track, with the frames that no keyframe will follow."""
        self.ended = True
        skipped, self._skipped = self._skipped, []
        for frame in skipped:
            if (flowed := self._current_flow().advance(frame.picture)) is None:
                break
            self._held.append((frame.number, frame.time, flowed))
        return self._flowed_piece() if self._held else None

    def _current_flow(self) -> Flow:
        if self._flow is None:
            key = self.keyframe
            self._flow = Flow(key.frame.picture, key.region._replace(side=key.region.side * _FLOW_VIEW), key.points)
        return self._flow

    def _interpolate_skipped(self, time: float, flowed: np.ndarray) -> None:
        if self._skipped:
            key = self.keyframe
            _, then, points = self._held[-1] if self._held else (0, key.frame.time, key.points[:, :2])
            for number, between, _ in self._skipped:
                self._held.append((number, between, points + (flowed - points) * ((between - then) / (time - then))))
            self._skipped = []

    def _flowed_piece(self) -> Track:
        """The held frames, where flow alone puts them."""
        numbers, times, flowed = map(np.array, zip(*self._held, strict=True))
        self._held = []
        key = self.keyframe.points
        growth = _spread(flowed) / _spread(key[None, :, :2])
        points = np.dstack([flowed, growth[:, None] * key[:, 2]]).astype(np.float32)  # a nearer face is deeper too
        return Track.of_points(numbers, times, points)

    def _unchanged(self, frame: Frame, flowed: np.ndarray) -> Track:
        """A keyframe that repeats the last fit's crop and mesh."""
        self._held.append((frame.number, frame.time, flowed))
        piece = self._flowed_piece()
        self.keyframe = Keyframe(frame, self.region, piece.points[-1], self.keyframe.presence)
        return replace(
            self._fitted, frames=piece.frames, times=piece.times, points=piece.points, key_times=piece.times[-1:]
        )

    def _keyframe(self, frame: Frame, flowed: np.ndarray) -> Track | None:
        mesh, presence, region = fit_mesh(self._landmarker, frame.picture, self.region)
        if presence < 0 or centre_distance(region, self.region) > _LONGEST_LEAP:
            return self.finish()
        path = self._blend(flowed, mesh[MESH_TO_68].astype(np.float32))
        self.region, self.keyframe, self._flow = region, Keyframe(frame, region, path[-1], presence), None
        self._mesh = mesh
        return self._piece(path)

    def _piece(self, path: np.ndarray) -> Track:
        """The held frames and then the last keyframe, with these points."""
        key, held, self._held = self.keyframe, self._held, []
        numbers = np.array([*(number for number, _, _ in held), key.frame.number])
        times = np.array([*(time for _, time, _ in held), key.frame.time])
        crop = key.frame.picture.smooth_grey(crop_region(key.points), CROP_SIZE)
        mesh = in_bounding_square(self._mesh)
        self._fitted = Track(numbers, times, path, times[-1:], crop[None], np.array([key.presence]), mesh[None])
        return self._fitted

    def _blend(self, flowed: np.ndarray, meshed: np.ndarray) -> np.ndarray:
        """(held + 1, 68, 3): the way from the last keyframe to this one, where flow and mesh each say it ends."""
        start, side = self.keyframe.points, self.region.side
        drift = meshed[:, :2] - flowed
        distance = np.hypot(drift[:, :1], drift[:, 1:]) / side
        end = start + (meshed - start) * _DEPTH_PULL
        end[:, :2] = flowed + drift * np.minimum(_LEAST_PULL + distance / _FULL_PULL_DISTANCE, 1)
        moves = np.array([*(points for _, _, points in self._held), flowed]) - start[:, :2]
        shares = np.arange(1, len(moves) + 1, dtype=np.float32)[:, None, None] / len(moves)
        path = start + shares * (end - start)
        # Flow adds the detours from the straight way: the head's in full, each point's own as far as it is believed.
        detours = moves - shares * moves[-1]
        head = _middle(detours)[:, None]
        path[:, :, :2] += head + (detours - head) / (1 + np.square(distance / _DRAGGED_DISTANCE))
        return path


def _spread(points: np.ndarray) -> np.ndarray:
    """(n, 68, 2) to (n,): the root of the summed squared distances from the centre."""
    centred = points - points.sum(axis=1, keepdims=True) / points.shape[1]
    return np.sqrt(np.einsum("npc,npc->n", centred, centred))


def _middle(moves: np.ndarray) -> np.ndarray:
    """(..., 68, 2) to (..., 2): the median over the points, at a fraction of the cost of `np.median`."""
    return np.sort(moves, axis=-2)[..., moves.shape[-2] // 2, :]
