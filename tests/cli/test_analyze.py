import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import cv2
import pandas as pd
import psutil
import pytest
from making import write_video
from seqfer.cli.main import main


@pytest.fixture
def analyze(tmp_path, monkeypatch, capsys):
    """The exit status, the output and the lines of errors of the command, run in this process."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["seqfer", "analyze", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return (1, out, code.splitlines()) if isinstance(code, str) else (code, out, err.splitlines())

    return run


def test_one_video_prints_its_episodes_also_when_reused(analyze, smiling_clip):
    shutil.copy(smiling_clip, name := "é 中文: 100%d [red].mp4")
    first, second = analyze(name), analyze(name)
    assert first[0] == 0
    assert "happiness" in first[1]
    assert "Wrote é 中文: 100%d [red].timeline.csv" in first[1]
    assert second == (0, first[1].replace("Wrote", "Reused"), [])
    assert not Path("summary.csv").exists()
    assert analyze(name, "--quiet") == (0, "", [])


def test_every_format_is_written(analyze, smiling_clip):
    assert (
        analyze(
            smiling_clip, "--report", "--overlay", "--export", "elan,boris", "--export", "parquet,landmarks,openface"
        )[0]
        == 0
    )
    assert len(list(Path().iterdir())) == len(list(Path().glob("smiling.*"))) == 10


def test_a_folder_of_frames_is_one_video(analyze, sample_pictures):
    Path("take.1").mkdir()
    for number in range(3):
        cv2.imwrite(f"take.1/{number}.png", sample_pictures[300 + number][:, :, ::-1])
    assert analyze("take.1", "--frames", "--fps", 10)[0] == 0
    assert pd.read_csv("take.1.timeline.csv")["time"].tolist() == [0, 0.1, 0.2]
    assert "--frames --fps" in analyze("take.1")[1]
    shutil.copytree("take.1", "take.2")
    [line] = analyze(".", "--frames", "--fps", 0)[2]
    assert "fps must be between" in line
    assert "Analysed: 1. Reused: 1." in analyze(".", "--frames", "--fps", 10)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.mp4", "gone.mp4 does not exist"),
        ("empty.mp4", "empty.mp4 is empty"),
        ("text.mp4", "text.mp4 is not a video"),
        (". --model text.mp4", "not a seqfer model"),
        (". --neutral 5:2", "end after it starts"),
        (". --landmarker dlib", "no choice of landmarker"),
        (". --export pdf", "no choice of --export"),
        (". --jobs 0", "1 or more"),
        (". --fps 30", "go together"),
        (". --study gone.csv", "gone.csv does not exist"),
    ],
)
def test_bad_input_gets_one_line(analyze, arguments, cause):
    Path("empty.mp4").touch()
    Path("text.mp4").write_text("no video")
    status, out, [line] = analyze(*arguments.split())
    assert (status, out) == (1, "")
    assert cause in line
    assert len(list(Path().iterdir())) == 2


def test_a_batch_lists_failures_and_damage(analyze, sample_pictures):
    whole = write_video(Path("cut.mkv"), sample_pictures[300:340]).read_bytes()
    Path("cut.mkv").write_bytes(whole[: len(whole) * 2 // 3])
    status, out, errors = analyze("cut.mkv", "gone\n.mp4", "-o", "out", "--report")
    assert status == 1
    assert "Analysed: 1. Reused: 0. Failed: 1." in out
    damage = pd.read_csv("out/summary.csv")["damage"][0]
    assert damage in Path("out/index.html").read_text(encoding="utf-8")
    assert errors[0] == r"seqfer: gone\n.mp4 does not exist"
    assert errors[1] == f"seqfer: cut.mkv: {damage.split('; ')[0]}"
    assert analyze("cut.mkv", "-o", "out", "--quiet") == (0, "", errors[1:])


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("interrupt", [True, False], ids=["ctrl-c", "kill"])
def test_the_same_command_goes_on_after_a_stop(analyze, smiling_clip, interrupt):
    Path("v").mkdir()
    for number in range(4):
        shutil.copy(smiling_clip, f"v/{number}.mp4")
    command = [Path(sys.executable).with_name("seqfer"), "analyze", "v", "-o", "out", "--jobs", "1"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # tests run in the background ignore it
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed_ctrl_c
    ) as process:
        while not list(Path("out").glob("*.run.json")):
            assert process.poll() is None
            time.sleep(0.005)
        children = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT) if interrupt else process.kill()
        errors = process.stderr.read()  # ends only once the workers have gone too
    assert children
    assert "Traceback" not in errors
    assert process.returncode == (130 if interrupt else -9)
    assert not Path("out/summary.csv").exists()
    finished = len(list(Path("out").glob("*.run.json")))

    status, out, _ = analyze("v", "-o", "out", "--jobs", 1)
    assert status == 0
    assert f"Reused: {finished}." in out
    assert len(list(Path("out").iterdir())) == 4 * 3 + 7
