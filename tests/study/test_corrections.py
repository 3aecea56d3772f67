from pathlib import Path

import pytest
from pympi.Elan import Eaf
from saving import cells, face, save, table

from seqfer import SeqferError, compare, summarize
from seqfer.results.token import faces_token

HEADER = "video,face,start,end,expression,name,same_as,exclude,results\n"
ANNA = face(episodes=[(1, 3, "sadness"), (5, 8, "happiness")])
BEN = face(x=600, episodes=[(2, 4, "happiness")])


@pytest.fixture(autouse=True)
def _in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def corrected(*rows, file="fix.csv", **options):
    return summarize("out", corrections=table(file, HEADER + "\n".join(rows)), **options)


def episodes_of(done):
    return cells(done.episodes, "episode", "expression", "start", "end", "hmm")


SAD, HAPPY = [1, "sadness", 1, 2.9, "sadness"], [2, "happiness", 5, 7.9, "happiness"]


@pytest.mark.parametrize(
    ("row", "episodes", "seconds"),
    [
        ("v.mp4,1,1,3,neutral", [HAPPY], 2),
        ("v,,1,2.9,Neutral", [HAPPY], 2),
        ("v.mp4,1,1,3,happiness", [[1, "happiness", 1, 2.9, None], HAPPY], 2),
        ("v.mp4,1,5,6,neutral", [SAD, [2, "happiness", 6, 7.9, "happiness"]], 1),
        ("v.mp4,1,8,9,happiness", [SAD, [2, "happiness", 5, 8.9, "happiness"]], 1),
        ("v.mp4,1,0:09,,sadness", [SAD, HAPPY, [3, "sadness", 9, 9.9, None]], 1),
        ("v.mp4,1,6,7,neutral", [SAD, [2, "happiness", 5, 5.9, "happiness"], [3, "happiness", 7, 7.9, "happiness"]], 1),
        ("v.mp4,,0,4,,,,yes", [HAPPY], 0),
    ],
)
def test_an_episode_is_deleted_relabelled_trimmed_added_or_left_out(row, episodes, seconds):
    save("out", "v.mp4", ANNA)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    done = corrected(row)
    assert episodes_of(done) == episodes
    [[happy, count, changed, seen, excluded]] = cells(
        done.summary, "share_happiness", "count_happiness", "seconds_corrected", "seconds_seen", "seconds_excluded"
    )
    lengths = [end + 0.1 - start for _, name, start, end, _ in episodes if name == "happiness"]
    assert (happy * seen, count, changed, seen + excluded) == pytest.approx((sum(lengths), len(lengths), seconds, 10))
    assert "1 correction by hand" in done.methods
    assert {path: path.read_bytes() for path in before} == before


def test_faces_are_named_joined_and_left_out():
    save("out", "v.mp4", face((0, 5)), BEN, face((5, 10)))
    done = corrected("v,3,,,,,1", "v,3,,,,'=Anna", "v,2,,,,,,yes", "v,1,4,6,sadness")
    assert cells(done.summary, "participant", "face", "seconds_seen", "count_sadness") == [["=Anna", 1, 10, 1]]
    assert cells(done.episodes, "face", "start", "end", "corrected") == [[1, 4, 5.9, True]]


@pytest.mark.parametrize("place", ["episode,2", "Time (s),6", "frame,60", "segment,joke", "start,end,episode,,,2"])
@pytest.mark.parametrize("action", ["expression,neutral", "exclude,yes"])
def test_a_row_that_points_to_a_part_never_covers_the_whole_video(place, action):
    save("out", "v.mp4", ANNA)
    (what, value), parts = action.split(","), place.split(",")
    names, values = ",".join(parts[: len(parts) // 2]), ",".join(parts[len(parts) // 2 :])
    file = table("fix.csv", f"video,{what},{names}\nv,{value},{values}")
    with pytest.raises(SeqferError, match=r"row 2: .* whole video"):
        summarize("out", corrections=file) if what == "exclude" else compare("out", file)


def test_leaving_out_a_participant_does_not_leave_out_everyone():
    save("out", "v.mp4", ANNA, BEN), save("out", "alone.mp4", ANNA)
    header = "video,Participant,start,end,exclude\n"
    with pytest.raises(SeqferError, match="shows 2 faces"):
        summarize("out", corrections=table("fix.csv", f"{header}v,Ben,0,3,yes"))
    done = summarize("out", corrections=table("fix.csv", f"{header}alone,Anna,0,2,yes\nv,,0,3,yes"))
    assert done.summary["seconds_excluded"].tolist() == [2, 3, 3]


def test_two_faces_under_one_participants_name_are_pointed_out():
    save("out", "v.mp4", ANNA, BEN)
    done = summarize("out", study=table("sheet.csv", "video,participant\nv,P1"), corrections=None, by=None)
    assert "faces 1 and 2 each have rows as 'P1'" in done.notes[0]
    assert not any("each have" in note for note in corrected("v,1,,,,P1").notes)


def test_corrections_stay_and_add_up_until_they_are_dropped():
    save("out", "v.mp4", ANNA)
    corrected("v,1,1,3,neutral")
    Path("fix.csv").unlink()
    assert episodes_of(summarize("out")) == [HAPPY]
    assert episodes_of(corrected("v,1,5,8,neutral", file="more.csv")) == []
    again = corrected(file="more.csv")
    assert (episodes_of(again), again.notes[-1]) == ([HAPPY], "earlier corrections that are no longer used: 1")
    assert episodes_of(summarize("out", drop_corrections=True)) == episodes_of(summarize("out")) == [SAD, HAPPY]


def test_a_reports_second_download_stands_for_its_first():
    save("out", "v.mp4", ANNA)
    corrected("v,1,1,3,neutral", file="v.corrections.csv")
    assert episodes_of(corrected("v,1,5,8,neutral", file="v.corrections (1).csv")) == [SAD]
    assert episodes_of(summarize("out", corrections=["v.corrections (1).csv", "v.corrections.csv"])) == [SAD]
    assert episodes_of(corrected(file="v.corrections-2.csv")) == [SAD, HAPPY]


def test_a_reports_table_is_followed_to_another_folder_but_a_colleagues_adds_to_it():
    save("out", "v.mp4", ANNA), Path("ben").mkdir(), Path("study").mkdir()
    corrected("v,1,1,3,neutral", file="v.corrections.csv")
    Path("v.corrections.csv").unlink()
    assert episodes_of(corrected("v,1,5,8,neutral", file="study/v.corrections (1).csv")) == [SAD]
    assert episodes_of(corrected("v,1,1,3,neutral", file="ben/v.corrections.csv")) == []


def test_an_export_without_faces_corrects_nothing_and_one_without_a_token_is_refused():
    save("out", "v.mp4", ANNA, formats=["elan"]), save("out", "empty.mp4", formats=["elan"])
    assert "No corrections" in summarize("out", corrections=["out/v.eaf", "out/empty.eaf"]).methods
    table("v.eaf", Path("out/v.eaf").read_text().replace("seqfer results", "other"))
    with pytest.raises(SeqferError, match="another analysis"):
        summarize("out", corrections="v.eaf")


def test_leaving_out_the_sheets_face_is_no_failure():
    save("out", "v.mp4", ANNA, BEN)
    done = corrected("v,1,,,,,,yes", study=table("sheet.csv", "video,face\nv,left"))
    assert (done.row_problems, done.summary["note"].tolist()) == ([], ["left out by a correction"])


def test_an_added_episode_does_not_run_across_lost_time():
    save("out", "v.mp4", face(), times=[0, 0.1, 0.2, 9, 9.1], damaged=[(0.2, 9)])
    assert cells(corrected("v,1,,,sadness").episodes, "start", "end") == [[0, 0.2], [9, 9.1]]


def test_corrections_never_go_to_another_person():
    token = faces_token(save("out", "v.mp4", ANNA, BEN))
    corrected("v,2,,,,,,yes")
    save("out", "v.mp4", ANNA, BEN | {"x": 603})
    assert cells(summarize("out").summary, "face") == [[1]]
    renumbered = faces_token(save("out", "v.mp4", BEN, ANNA))
    done = summarize("out")
    assert "made for another analysis" in done.row_problems[0]
    assert done.summary["share_neutral"].isna().all()
    for row in ("v,2,,,,,,yes", f"v,1,,,,Anna,,,{token}"):
        with pytest.raises(SeqferError, match="row 2: it was made for another analysis"):
            corrected(row)
    assert cells(corrected(f"v,1,,,,,,yes,{renumbered}").summary, "face") == [[2]]


def test_the_token_tells_videos_of_one_name_apart():
    save("out", "a/v.mp4", ANNA)
    token = faces_token(save("out", "b/v.mp4", BEN))
    assert set(corrected(f"v.mp4,1,,,neutral,,,,{token}").episodes["video"]) == {"a/v.mp4"}
    with pytest.raises(SeqferError, match=r"could be a/v\.mp4 or b/v\.mp4"):
        corrected("v.mp4,1,,,neutral")


@pytest.mark.parametrize(
    "mistakes",
    [
        {
            "w,1,,,neutral": "no results",
            "v,x,,,neutral": "not a face's id",
            "v,1,3,1,neutral": "before its start",
            "v,1": "corrects nothing",
        },
        {
            "v,7,,,neutral": "no face 7",
            "v,1,,,joy": "'joy' is none of",
            "v,,1,2,sadness": "shows 2 faces",
            "v,1,1:00,,sadness": "lasts 10.0 s",
        },
    ],
)
def test_mistakes_are_listed_by_row(mistakes):
    save("out", "v.mp4", ANNA, BEN)
    with pytest.raises(SeqferError) as raised:
        corrected(*mistakes)
    for number, (line, cause) in enumerate(zip(str(raised.value).splitlines(), mistakes.values(), strict=True), 2):
        assert line.startswith(f"fix.csv, row {number}: ")
        assert cause in line


def test_an_edited_elan_file_gives_only_what_was_changed():
    save("out", "v.mp4", ANNA, formats=["elan"], rate=29.97)
    untouched = summarize("out", corrections="out/v.eaf")
    assert "No corrections" in untouched.methods
    document = Eaf("out/v.eaf")
    document.remove_annotation("face 1", 2000)
    document.remove_annotation("face 1", 6000)
    document.add_annotation("face 1", 6000, 8008, "happiness")
    document.add_annotation("face 1", 9000, 9500, "exclude")
    document.tiers["face 1"][2]["PARTICIPANT"] = "Anna"
    document.to_file("v.eaf")
    done = summarize("out", corrections="v.eaf")
    assert episodes_of(done) == [[2, "happiness", 6.006006, untouched.episodes["end"][1], "happiness"]]
    assert cells(done.summary, "participant", "seconds_excluded") == [["Anna", 0.501]]
    save("out", "v.mp4", BEN, ANNA, rate=29.97)
    with pytest.raises(SeqferError, match="another analysis"):
        summarize("out", corrections="v.eaf", drop_corrections=True)
