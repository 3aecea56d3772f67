"""What the rows of the speed benchmark share: the contenders' processes, taking turns, and timing a command."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import speed_contenders
from speed_videos import Videos

SEQFER = (sys.executable, Path(sys.executable).with_name("seqfer"))


class Timing(NamedTuple):
    frames: int
    seconds: float
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.frames / self.seconds


@dataclass
class Bench:
    videos: Videos
    rounds: int
    pythons: Mapping[str, str | None]
    """Each contender's interpreter, if it has one."""
    _processes: dict[str, subprocess.Popen] = field(default_factory=dict)

    def in_turns(self, runs: Mapping[str, Callable[[], Timing]]) -> dict[str, Timing]:
        """The run of each that has its median rate."""
        rounds = [{name: run() for name, run in runs.items()} for _ in range(self.rounds)]
        middle = statistics.median_low(range(self.rounds))
        return {name: sorted((each[name] for each in rounds), key=lambda timing: timing.rate)[middle] for name in runs}

    def contender(self, name: str, video: str) -> Callable[[], Timing]:
        """Start-up is excluded."""
        return partial(self.ask, name, self.videos[video])

    def close(self) -> None:
        for process in self._processes.values():
            process.communicate()

    def ask(self, name: str, video: Path) -> Timing:
        if name not in self._processes:
            arguments, pipe = [self.pythons[name], speed_contenders.__file__, name], subprocess.PIPE
            self._processes[name] = subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        process = self._processes[name]
        process.stdin.write(f"{video}\n".encode())
        process.stdin.flush()
        if not (answer := process.stdout.readline()):
            sys.exit(f"{name} failed. To see why: {' '.join(process.args)} {video}")
        return Timing(*json.loads(answer))


def timed_command(*arguments: object, environment: Mapping[str, str] | None = None) -> Timing:
    """A whole process, in an empty folder so that it finds no earlier results."""
    with tempfile.TemporaryDirectory() as folder:
        start, start_cpu = time.perf_counter(), _children_cpu()
        run = subprocess.run([*map(str, arguments)], cwd=folder, env=environment, capture_output=True, check=False)
        timing = Timing(1, time.perf_counter() - start, _children_cpu() - start_cpu)
    if run.returncode:
        sys.exit(f"{' '.join(run.args)} failed:\n{run.stderr.decode()}")
    return timing


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
