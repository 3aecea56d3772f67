"""Real processes: local workers, and a Dask scheduler with its workers on loopback."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

from seqfer import SeqferError, analyze_study
from seqfer.learning.datasets.layouts import read_dataset
from seqfer.learning.datasets.tracking import track_dataset
from seqfer.support.workers import Died, Workers


def fatal_for(bad):
    def work(item):
        return os._exit(9) if item == bad else (item * 2, os.getpid())

    return work


def results_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.suffix == ".csv"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client of two workers, which their nannies restart. They run in a folder of their own."""
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    environment = os.environ | {
        "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0",
        "DASK_TEMPORARY_DIRECTORY": str(folder),
    }
    processes = [
        subprocess.Popen(
            [Path(sys.executable).with_name("dask"), *role, *common],
            cwd=folder,
            env=environment,
            stderr=subprocess.DEVNULL,
        )
        for role in (["scheduler", "--port", "0"], ["worker", "--nworkers", "2", "--nthreads", "1"])
    ]
    try:
        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


def test_a_death_takes_no_other_item_with_it_and_workers_are_kept():
    answers = dict(Workers(2).run(fatal_for(3), range(10)))
    assert isinstance(answers.pop(3), Died)
    assert {item: doubled for item, (doubled, _) in answers.items()} == {
        item: item * 2 for item in range(10) if item != 3
    }
    assert len({pid for _, pid in answers.values()}) <= 3


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux pins processes to cores")
def test_workers_share_out_the_cores():
    shares = [cores for _, cores in Workers(2).run(lambda _: os.sched_getaffinity(0), range(2))]
    assert shares[0] | shares[1] == os.sched_getaffinity(0)
    assert shares[0].isdisjoint(shares[1]) or len(os.sched_getaffinity(0)) == 1


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster, put):
    for number, clip in enumerate(["pair", "smile", "other", "smile", "other"]):
        put(clip, f"v/{number % 2}/{number}.mp4")
    Path("v/text.mp4").write_text("no video")
    analyze_study("v", output="local", jobs=2)
    pids, killed = cluster.run(os.getpid), []

    def kill_a_busy_worker(what, done, total):
        if done and not killed and (busy := [worker for worker, tasks in cluster.processing().items() if tasks]):
            killed.append(pids[busy[0]])
            os.kill(killed[0], 9)

    study = analyze_study("v", output="remote", scheduler=cluster.scheduler.address, progress=kill_a_busy_worker)

    assert killed
    assert [each.problem for each in study.outcomes if each.problem] == ["text.mp4 is not a video or an image"]
    assert results_in("remote") == results_in("local")
    assert json.loads(Path("remote/0/0.run.json").read_text())["input"]["frames"] == 24


def test_tracking_on_a_cluster_gives_the_local_tracks(cluster, put, monkeypatch):
    put("smile", "set/smile/1.mp4"), put("other", "set/other/1.mp4")
    tracks = []
    for name, workers in (("local", Workers()), ("remote", Workers(scheduler=cluster.scheduler.address))):
        monkeypatch.setenv("SEQFER_CACHE", name)
        tracks.append([track.points for _, track in track_dataset(read_dataset(Path("set")), workers=workers).clips])
    assert len(tracks[0]) == 2
    np.testing.assert_array_equal(*tracks)


def test_a_cluster_of_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("seqfer.support.workers.cluster.code_fingerprint", lambda: "another")
    with pytest.raises(SeqferError, match="another version of seqfer"):
        list(Workers(scheduler=cluster.scheduler.address).run(abs, [1]))


def test_an_item_that_kills_a_clusters_workers_stops_no_other(cluster):
    answers = dict(Workers(scheduler=cluster.scheduler.address).run(fatal_for(1), range(4)))
    assert {item for item, answer in answers.items() if isinstance(answer, Died)} == {1}
    assert len(answers) == 4


def test_a_web_address_is_no_schedulers():
    with pytest.raises(SeqferError, match="not a scheduler's address"):
        list(Workers(scheduler="http://127.0.0.1:0/status").run(abs, [1]))


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr("seqfer.support.workers.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(SeqferError, match="no Dask scheduler answers"):
            list(Workers(scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}").run(abs, [1]))
