import pytest

from seqfer.study.sheet import read_study, read_table, stretch


@pytest.mark.parametrize("title", ["", "Video\n", "Video;;\n\n"])
def test_times_under_other_names_are_used_and_not_carried(tmp_path, title):
    (tmp_path / "x.mp4").touch()
    (path := tmp_path / "sheet.csv").write_text(f"{title}video;onset;duration\nx.mp4;9,5;9,593")
    [row], mistakes = read_study(path, read_table(path), [], [])
    assert (row.start, row.end, list(row.cells), mistakes) == (9.5, 19.093, ["video", "start", "end"], [])


def test_stretches():
    assert [stretch(text) for text in ("0:3", "0,5 - 3", "1:30-1:35")] == [(0, 3), (0.5, 3), (90, 95)]
