import csv
import json
import os
import sys
from pathlib import Path

import pytest

import seqfer
from seqfer import SeqferError, analyze_study, summarize
from seqfer.study.finding import find_videos

pytestmark = pytest.mark.usefixtures("in_this_process")
AWKWARD = "=é 中文: 100% [a].mp4"


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_folder_is_mirrored_and_summed_up(put):
    for clip, name in [("smile", "a/x.mp4"), ("other", "a/x.mov"), ("pair", "b/x.mp4"), ("smile", AWKWARD)]:
        put(clip, f"v/{name}")
    for name in (".hidden.mp4", "._x.mp4", ".git/x.mp4", "x.overlay.mp4", "__MACOSX/x.mp4", "notes.txt", "me.png"):
        put("smile", f"v/{name}")
    Path("v/empty.mp4").touch()
    Path("v/a/up").symlink_to("..")

    study = analyze_study("v", output="out")

    assert [(each.name, each.problem) for each in study.outcomes] == [
        (AWKWARD, None),
        ("a/x.mov", None),
        ("a/x.mp4", None),
        ("b/x.mp4", None),
        ("empty.mp4", "empty.mp4 is empty"),
    ]
    timelines = {path.relative_to("out").as_posix() for path in Path("out").rglob("*.timeline.csv")}
    assert timelines == {f"{stem}.timeline.csv" for stem in ("a/x.mov", "a/x.mp4", "b/x", AWKWARD[:-4])}
    summary = rows_of("out/summary.csv")
    assert [row["video"] for row in summary] == [f"'{AWKWARD}", "a/x.mov", "a/x.mp4", *["b/x.mp4"] * 2, "empty.mp4"]
    assert [summary[2][name] for name in ("seconds_seen", "share_happiness", "count_happiness")] == ["1.0", "1.0", "1"]
    assert (summary[-1]["problem"], summary[-1]["seconds_seen"]) == ("empty.mp4 is empty", "")
    alone = seqfer.analyze("v/a/x.mp4").episodes
    assert list(study.episodes) == ["video", *alone]
    assert study.episodes.query("video == 'a/x.mp4'")["end"].tolist() == alone["end"].tolist()

    before = Path("out/summary.csv").read_bytes()
    Path("out/b/x.timeline.csv").unlink()
    again = analyze_study("v", output="out")
    assert [each.reused for each in again.outcomes] == [True, True, True, False, False]
    assert Path("out/summary.csv").read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_a_name_that_is_not_utf_8_or_too_long_stops_nothing(put):
    put("smile", os.fsdecode(b"v/caf\xe9.mp4")), put("smile", f"v/{'n' * 250}.mp4")
    summary = analyze_study("v", output="out").summary
    assert (summary["video"][0], summary["seconds_seen"][0]) == (r"caf\xe9.mp4", 1)
    assert "File name too long" in summary["problem"][1]


def test_the_search_finds_what_camcorders_and_lab_cameras_write(put):
    videos = [put("smile", f"v/x.{suffix}") for suffix in ("dv", "h264", "MOD", "MXF", "vob")]
    assert find_videos([Path("v")], frames=False) == videos


def test_results_stay_put_when_a_namesake_joins(put):
    put("smile", "v/x.mp4")
    analyze_study("v", output="out")
    put("other", "v/x.mov")
    assert [each.reused for each in analyze_study("v", output="out").outcomes] == [False, True]
    assert sorted(path.name for path in Path("out").glob("*.run.json")) == ["x.mov.run.json", "x.run.json"]


def test_an_edited_summary_or_another_studys_stops_the_run_before_any_work(put):
    analyze_study(put("smile", "v/x.mp4"), output="out")
    with pytest.raises(SeqferError, match="sums up other videos"):
        analyze_study(put("other", "v/y.mp4"), output="out")
    Path("out/summary.csv").write_text("mine")
    with pytest.raises(SeqferError, match=r"summary\.csv was edited"):
        analyze_study("v", output="out")
    assert not list(Path("out").glob("y.*"))
    assert [each.reused for each in analyze_study("v", output="out", force=True).outcomes] == [True, False]


def test_results_outlive_their_videos(put):
    put("smile", "v/x.mp4"), put("other", "v/y.mp4")
    Path("sheet.csv").write_text("video,start\nx.mp4,0.5\ny.mp4,0.5")
    first = analyze_study("v", study="sheet.csv", output="out").summary
    Path("v/x.mp4").unlink()
    assert analyze_study("v", study="sheet.csv", output="out").summary.equals(first)
    assert "videos that are gone were left out: 1" in analyze_study("v", output="out").notes[0]
    put("smile", "v/y.mp4")
    assert analyze_study("v", output="out").outcomes[0].problem
    assert "different video" in seqfer.summarize("out").row_problems[0]
    Path("v/y.mp4").unlink()
    assert seqfer.summarize("out", study="sheet.csv").summary.equals(first)


def test_an_interrupted_run_leaves_no_outdated_summary(put):
    videos = [put("smile", "x.mp4"), put("other", "y.mp4")]
    analyze_study(videos, output="out")

    def interrupt(outcome):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analyze_study(videos, output="out", neutral="0:0.5", finished=interrupt)
    assert not Path("out/summary.csv").exists()
    assert sum(each.reused for each in analyze_study(videos, output="out", neutral="0:0.5").outcomes) == 1


def test_an_interrupted_run_forgets_neither_the_sheet_nor_the_options(put):
    def interrupt(outcome):
        raise KeyboardInterrupt

    video = put("smile", "x.mp4")
    Path("sheet.csv").write_text("video,group,start,end\nx.mp4,a,0.5,1\n")
    analyze_study(study="sheet.csv", output="out")
    summarize("out", before=0.5, bin=0.25, by="group")
    with pytest.raises(KeyboardInterrupt):
        analyze_study(study="sheet.csv", output="out", gaze=True, finished=interrupt)
    again = summarize("out")
    assert (again.summary["group"].tolist(), again.timecourse["time"].tolist()) == (["a"], [-0.5, -0.25, 0, 0.25])
    assert "kept from the last run: --bin 0.25 --before 0.5" in again.notes
    analyze_study(video, output="out", gaze=True)
    assert json.loads(Path("out/study.json").read_text())["options"]["by"] == ["group"]


def test_the_index_links_the_reports_and_they_are_made_again(put):
    put("smile", "v/a/x.mp4")
    analyze_study("v", output="out", formats=["report"])
    analyze_study("v", output="out")
    assert "a/x.report.html" in Path("out/index.html").read_text(encoding="utf-8")
    analyze_study("v", output="out", neutral="0:0.5")
    assert "a/x.report.html" in Path("out/index.html").read_text(encoding="utf-8")
    assert Path("out/a/x.report.html").exists()


def test_a_sheet_gives_a_row_for_each_participant_and_segment(put):
    put("pair", "v/deep/pair.mp4"), put("smile", "v/smile.mp4"), put("other", "v/unnamed.mp4")
    Path("sheet.csv").write_text(
        "Video;participant;face;segment;start;end;neutral;Group;seconds\n"
        "deep\\pair.mp4;007;right;first;0;0,25;;=a;-1\n"
        "smile;P2;;all;;;0-0,5;b;\n"
        "pair.mp4;007;;second;0,25;1:30;;=a;\n"
        "smile;P3;2;all;;;;c;\n"
    )

    study = analyze_study("v", study="sheet.csv", output="out")

    names = ("participant", "segment", "Group", "sheet_seconds", "seconds_seen")
    assert [tuple(row[name] for name in names) for row in rows_of("out/summary.csv")] == [
        ("007", "first", "'=a", "-1", "0.25"),
        ("P2", "all", "b", "", "1.0"),
        ("007", "second", "'=a", "", "0.75"),
        ("P3", "all", "c", "", "0.0"),
    ]
    assert study.summary["share_happiness"][[0, 2]].tolist() == [1, 1]
    pair = study.episodes.query("video == 'deep/pair.mp4'")
    assert pair[["participant", "segment", "expression"]].to_numpy().tolist() == [
        ["007", "first | second", "happiness"]
    ]
    assert study.row_problems == ["row 5, smile.mp4: the video has no face '2'"]
    assert study.left_out == [Path("v/unnamed.mp4")]
    assert seqfer.load_result("out/smile.run.json").run["faces"][0]["name"] == "P2"
    assert '"neutral": "stretch"' in Path("out/smile.run.json").read_text()


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_neutral_file_goes_to_the_face_of_its_row(put, side):
    seqfer.calibrate(put("smile", "smile.mp4"), span="0:1", output="anna.neutral")
    put("pair", "pair.mp4")
    other = {"left": "right", "right": "left"}[side]
    Path("sheet.csv").write_text(f"video,face,neutral\npair.mp4,{other},\npair.mp4,{side},anna.neutral\n")
    interviewer, participant = analyze_study(study="sheet.csv", output="out").summary["face"]
    used = {each["face"]: each["neutral"] for each in json.loads(Path("out/pair.run.json").read_text())["faces"]}
    assert used == {interviewer: "automatic", participant: "file"}


def test_every_mistake_in_a_sheet_is_reported_by_row_before_any_work(put):
    put("smile", "v/a/x.mp4"), put("smile", "v/b/x.mp4")
    mistakes = {
        "gone.mp4,,,,": "video: 'gone.mp4' is not found",
        "x.mp4,,,,": "could be v/a/x.mp4 or v/b/x.mp4",
        ",left,,,": "names no video",
        "a/x.mp4,middle,,,": "face: 'middle'",
        "a/x.mp4,,1:75,,": "start: '1:75' is not a time",
        "a/x.mp4,,5,2,": "not after its start",
        "a/x.mp4,,1:30,,": "is 90 s, but the video lasts 1.0 s",
        "a/x.mp4,,0.1,00:45:00,": "end: '00:45:00' is 2700 s",
        "a/x.mp4,,,,gone.neutral": "neither a file nor a stretch",
        "b/x.mp4,,0.5,,0-0.2": "row 2 gives it another",
        "b/x.mp4,,,,": "the same video, face, start and end as row 2",
    }
    Path("sheet.csv").write_text("\n".join(["video,face,start,end,neutral", "b/x.mp4,,,,0-0.1", *mistakes]))
    with pytest.raises(SeqferError) as raised:
        analyze_study("v", study="sheet.csv", output="out")
    for number, (line, expected) in enumerate(zip(str(raised.value).splitlines(), mistakes.values(), strict=True), 3):
        assert line.startswith(f"sheet.csv, row {number}: ")
        assert expected in line
    assert not Path("out").exists()
