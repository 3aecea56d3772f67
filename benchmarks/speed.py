"""Every speed beside its target: python benchmarks/speed.py --fer PYTHON --mediapipe PYTHON [--videos DIR] [ROW ...]

Each PYTHON is the interpreter of an environment that has that package (see docs/figures.md). The contenders take
turns, and the medians are printed. The videos are made from the sample, which takes a few minutes unless DIR has
them from an earlier run. The rows of `grid` and `talk`, `photos`, `gallery` and `train` need SEQFER_DATA.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import av
import speed_contenders
from common import SAMPLE, data_folder, print_header, print_row
from speed_bench import SEQFER, Bench, Timing, timed_command
from speed_videos import CLIPS, GALLERY, RECIPES, Videos

_FOOTAGE = "", "grid-", "talk-"
# The least that seqfer's rate should be, as a multiple of each peer's. None is measured without a target.
ANALYSES: dict[str, dict[str, float | None]] = {
    **{f"{footage}360p": {"fer": 25, "mediapipe": 2.2, "decoding": None} for footage in _FOOTAGE},
    **{f"{footage}1080p": {"fer": 35, "mediapipe": 2.5, "decoding": 0.8} for footage in _FOOTAGE},
    "720p": {"fer": 25, "decoding": None},
    "4K": {"decoding": 0.8},
    **{name: {"decoding": None} for name in ("portrait", "60fps", "HEVC", "VP9", "busy")},
}
PEERS = {"fer": "`fer`", "mediapipe": "MediaPipe's Face Mesh loop", "decoding": "PyAV decoding alone"}
EXTRAS = ("--report", *(f"--export {name}" for name in ("elan", "boris", "parquet", "landmarks")))
LIBRARIES = "ai_edge_litert.interpreter, av, cv2, pandas, typer"
LIVE_FRAMES = 480
OPENED_TO_LOAD = {".tflite": 1, ".seqfer": 2}  # once more for its hash
# As sitecustomize.py, this makes every process of a command note its id whenever it opens a model.
NOTE_LOADS = """
import os, sys
def note(event, arguments):
    if event == "open" and str(arguments[0]).endswith((".tflite", ".seqfer")):
        with open(os.path.join(os.path.dirname(__file__), "loads"), "a") as loads:
            print(os.getpid(), os.path.basename(arguments[0]), file=loads)
sys.addaudithook(note)
"""

Row = tuple[str, str, str, bool | None]
"""The work, what was measured, the target, and whether that is met."""


def analysis(bench: Bench, video: str) -> None:
    peers = {peer: least for peer, least in ANALYSES[video].items() if bench.pythons[peer]}
    timings = bench.in_turns({name: bench.contender(name, video) for name in ("seqfer", *peers)})
    own, recipe = timings["seqfer"], RECIPES[video]
    shown = "{}: {}x{}, {} s, {} Mbit/s".format(video, *recipe.size, recipe.seconds, recipe.megabits)
    for peer, least in peers.items():
        timing = timings[peer]
        name = PEERS[peer] + (f", on the first {timing.frames:,} frames" if timing.frames < own.frames else "")
        rates = (f"{each.rate:,.0f} ({1000 * each.cpu_seconds / each.frames:.2f})" for each in (own, timing))
        ratio = own.rate / timing.rate
        print_row([shown, name, *rates, f"{ratio:.2f}", least or "", verdict(least and ratio >= least)])


def sample(bench: Bench) -> Iterator[Row]:
    runs = {"seqfer": partial(timed_command, *SEQFER, "analyze", SAMPLE)}
    if python := bench.pythons["fer"]:
        runs["fer"] = partial(timed_command, python, speed_contenders.__file__, "fer", SAMPLE)
    own, *peer = (timing.seconds for timing in bench.in_turns(runs).values())
    measured = f"{own:.2f} s" + (f", {own / peer[0]:.2f} of `fer`'s {peer[0]:.1f} s" if peer else "")
    yield "The sample, as a whole process", measured, "0.2 of `fer`'s time", own <= peer[0] / 5 if peer else None


def start_up(bench: Bench) -> Iterator[Row]:
    files = {"One photo": bench.videos.photo(), "A clip of 3 s": bench.videos.clips() / "0.mp4"}
    runs = {work: partial(timed_command, *SEQFER, "analyze", file) for work, file in files.items()}
    runs["imports"] = partial(timed_command, sys.executable, "-c", f"import {LIBRARIES}")
    timings = bench.in_turns(runs)
    for work in files:
        measured = (
            f"{timings[work].seconds:.2f} s; importing the libraries alone takes {timings['imports'].seconds:.2f}"
        )
        yield f"{work}, as a whole process", measured, "", None


def photos(bench: Bench) -> Iterator[Row]:
    """seqfer's whole command, against `fer`'s loop without its start-up."""
    folder = data_folder().absolute() / "genki"
    count = len(list(folder.rglob("*.jpg")))
    runs = {"seqfer": lambda: timed_command(*SEQFER, "analyze", folder)._replace(frames=count)}
    if bench.pythons["fer"]:
        runs["fer"] = partial(bench.ask, "fer", folder)
    own, *peer = (timing.rate for timing in bench.in_turns(runs).values())
    measured = f"{own:.0f} a second" + (f", {own / peer[0]:.2f} times `fer`'s {peer[0]:.0f}" if peer else "")
    yield (
        f"GENKI's {count:,} photos, start-up included",
        measured,
        "2 times `fer`",
        own >= 2 * peer[0] if peer else None,
    )


def help_page(bench: Bench) -> Iterator[Row]:
    seconds = bench.in_turns({"help": partial(timed_command, *SEQFER, "--help")})["help"].seconds
    yield "`seqfer --help`", f"{seconds:.2f} s", "under 0.2 s", seconds < 0.2


def faces(bench: Bench) -> Iterator[Row]:
    timings = bench.in_turns({video: bench.contender("seqfer", video) for video in ("720p", "four-faces", "no-face")})
    one = timings["720p"]
    for work, video, most in ("Four faces", "four-faces", 3), ("No face", "no-face", 1):
        timing = timings[video]
        cost, cpu = one.rate / timing.rate, timing.cpu_seconds / timing.frames / (one.cpu_seconds / one.frames)
        yield f"{work} at 720p", f"{cost:.2f} times one face's time, {cpu:.2f} its CPU", f"at most {most}", cost <= most


def gallery(bench: Bench) -> Iterator[Row]:
    from seqfer import analyze

    video, seconds = bench.videos.gallery(), []
    for _ in range(bench.rounds):
        start = time.perf_counter()
        faces = analyze(video).timeline["face"].nunique()
        seconds.append(time.perf_counter() - start)
    times = GALLERY.seconds / statistics.median(seconds)
    yield "A call of 25 people at 720p", f"{times:.1f} times as fast as it plays, with {faces} ids", "3", times >= 3


def clips(bench: Bench) -> Iterator[Row]:
    """One run, as it is 200 measurements already."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sitecustomize.py").write_text(NOTE_LOADS)
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        timing = timed_command(*SEQFER, "analyze", bench.videos.clips(), environment=os.environ | {"PYTHONPATH": path})
        loads = Path(folder, "loads").read_text().splitlines()
    work, busy, cores = f"{CLIPS} clips of 3 s, one run", timing.cpu_seconds / timing.seconds, os.cpu_count()
    yield work, f"{timing.seconds:.1f} s, {busy:.2f} of {cores} cores busy", "90% of them busy", busy >= 0.9 * cores
    most = max(loads.count(load) / OPENED_TO_LOAD[Path(load).suffix] for load in loads)
    processes = len({load.split()[0] for load in loads})
    yield work, f"loads of any model in any of the {processes} processes: {most:g}", "1", most <= 1


def outputs(bench: Bench, options: tuple[str, ...]) -> Iterator[Row]:
    """What each option adds to the whole command."""
    video = bench.videos["720p"]
    runs = {option: partial(timed_command, *SEQFER, "analyze", video, *option.split()) for option in ("", *options)}
    if "--overlay" in options:
        runs["alone"] = partial(decode_and_encode, video)
    seconds = {name: timing.seconds for name, timing in bench.in_turns(runs).items()}
    for option in options:
        work, added = f"`{option}` at 720p", seconds[option] - seconds[""]
        if option == "--overlay":
            ratio = added / seconds["alone"]
            measured = f"adds {added:.1f} s to {seconds['']:.1f}: {ratio:.2f} times decoding plus encoding alone"
            yield work, measured, "at most 1.5", ratio <= 1.5
        else:
            yield (
                work,
                f"adds {added / seconds['']:.0%} to {seconds['']:.1f} s",
                "under 15%",
                added < 0.15 * seconds[""],
            )


def decode_and_encode(video: Path) -> Timing:
    from seqfer.export.overlay.movie import ENCODING

    recipe, start, start_cpu = RECIPES["720p"], time.perf_counter(), time.process_time()
    with tempfile.TemporaryFile() as file, av.open(file, "w", "mp4") as output:
        stream = output.add_stream("libx264", recipe.rate, ENCODING)
        (stream.width, stream.height), stream.thread_type = recipe.size, "AUTO"
        for frame in speed_contenders.decoded(str(video)):
            frame.pict_type = av.video.frame.PictureType.NONE  # else the encoder takes it for an order
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return Timing(1, time.perf_counter() - start, time.process_time() - start_cpu)


def live(bench: Bench) -> Iterator[Row]:
    from live import unpaced

    from seqfer.video.reader import Video

    def run() -> Timing:
        seconds = unpaced(islice(Video(bench.videos["720p"]), LIVE_FRAMES))[1].sum() / 1000
        return Timing(LIVE_FRAMES, seconds, seconds)

    work = 1000 / bench.in_turns({"live": run})["live"].rate
    yield f"`live` at 720p, on the first {LIVE_FRAMES} frames", f"{work:.1f} ms a frame", "under 10 ms", work < 10


def train(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        arguments = *SEQFER, "train", data_folder().absolute() / "ckplus", "-o", "model.seqfer"
        run = partial(timed_command, *arguments, environment=os.environ | {"SEQFER_CACHE": cache})
        first, cached = run().seconds, bench.in_turns({"train": run})["train"].seconds
    yield "`train` on CK+ with tracks cached", f"{cached:.1f} s, and {first:.1f} without", "under 15 s", cached < 15


OTHERS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "sample": sample,
    "start-up": start_up,
    "photos": photos,
    "help": help_page,
    "faces": faces,
    "gallery": gallery,
    "clips": clips,
    "overlay": partial(outputs, options=("--overlay",)),
    "exports": partial(outputs, options=EXTRAS),
    "live": live,
    "train": train,
}


def verdict(met: bool | None) -> str:
    return "" if met is None else "yes" if met else "**no**"


def main() -> None:
    known = [*ANALYSES, *OTHERS]
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("rows", nargs="*", default=known, metavar="ROW", help=f"by default all: {' '.join(known)}")
    parser.add_argument("--fer", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--mediapipe", type=os.path.abspath, metavar="PYTHON")
    parser.add_argument("--videos", type=os.path.abspath, metavar="DIR", help="where the videos are made and kept")
    parser.add_argument("--rounds", type=int, default=3, choices=(1, 3, 5, 7))
    options = parser.parse_args()
    if unknown := set(options.rows) - set(known):
        parser.error(f"no such row: {' '.join(sorted(unknown))}. There are: {' '.join(known)}")
    if "train" in options.rows:
        data_folder()  # says now that it is missing, not at the end
    pythons = {"seqfer": sys.executable, "decoding": sys.executable, "fer": options.fer, "mediapipe": options.mediapipe}
    if absent := [f"--{name}" for name, python in pythons.items() if not python]:
        print(f"Without {' and '.join(absent)}, those comparisons are left out.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Bench(Videos(Path(options.videos or scratch)), options.rounds, pythons)) as bench,
    ):
        if videos := [name for name in ANALYSES if name in options.rows]:
            print("\nFrames a second without start-up, and in brackets CPU milliseconds a frame.")
            print_header("Video", "Peer", "seqfer", "The peer", "Ratio", "Target", "Met")
        for video in videos:
            analysis(bench, video)
        if others := [name for name in OTHERS if name in options.rows]:
            print_header("Work", "Measured", "Target", "Met")
        for name in others:
            for *cells, met in OTHERS[name](bench):
                print_row([*cells, verdict(met)])


if __name__ == "__main__":
    main()
