import datetime

import openpyxl
import pytest

from seqfer import SeqferError
from seqfer.support.sheets.reading import read_sheet


def cells_of(path):
    return [cells for _, cells in read_sheet(path, ["video"], ["participant", "start", "end"])]


@pytest.mark.parametrize(
    "data",
    [
        'video,start,Name\né.mp4,"1,5",张\n'.encode(),
        "sep=;\r\nPilot, video, 2nd\r\n\r\n Video ;START;Name;;\r\né.mp4;1,5;张;;\r\n;;;;\r\n".encode("utf-8-sig"),
        "video\tstart\tName\ré.mp4\t1,5\t张\r".encode("utf-16"),
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, data):
    (path := tmp_path / "sheet.csv").write_bytes(data)
    assert cells_of(path) == [{"video": "é.mp4", "start": "1,5", "Name": "张"}]


def test_xlsx_is_read_as_it_looks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes come first"])
    sheet = book.create_sheet()
    sheet.append(["video", "participant", "start", "end", "day"])
    sheet.append(["x.mp4", 7, datetime.time(1, 30), datetime.time(0, 2, 5, 500000), datetime.date(2024, 2, 1)])
    sheet.append([None, 8.0, 0.1 + 0.2, datetime.time(0, 3)])
    sheet["B2"].number_format, sheet["C2"].number_format, sheet["D2"].number_format = "000", "h:mm", "mm:ss.0"
    sheet.merge_cells("A2:A3")
    sheet["XFD1000000"].number_format = "0.0"
    book.save(path := tmp_path / "sheet.xlsx")
    assert [list(cells.values()) for cells in cells_of(path)] == [
        ["x.mp4", "007", "1:30", "0:02:05.500", "2024-02-01"],
        ["x.mp4", "8", "0.3", "0:03:00", ""],
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b"film\nx.mp4", "no header row with the column video"),
        ("a.csv", b"video,start,Start\nx.mp4,1,2", "two columns called 'start'"),
        ("a.csv", b"video,start\nx.mp4,1,5", "row 2: '5' stands beyond the last column"),
        ("a.csv", b'video,note\nx.mp4,"open\ny.mp4,b\n', "row 2: a quotation mark is never closed"),
        ("a.csv", "video\né.mp4".encode("cp1252"), "save it as 'CSV UTF-8'"),
        ("a.xlsx", b"video", "not an xlsx file"),
        ("a.ods", b"", "save it as xlsx or CSV"),
    ],
)
def test_a_sheet_that_cannot_be_trusted_is_refused(tmp_path, name, data, cause):
    (path := tmp_path / name).write_bytes(data)
    with pytest.raises(SeqferError, match=cause):
        cells_of(path)
