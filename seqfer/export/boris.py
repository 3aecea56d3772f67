"""The episodes as a spreadsheet of events that BORIS imports."""

from pathlib import Path

from openpyxl import Workbook

from seqfer.export.lanes import Lanes, votes_of
from seqfer.export.linking import for_xml, lead_in
from seqfer.results.data import ResultData

_WIDTHS = {"time": 10, "subject": 10, "code": 16, "modifier": 10, "comment": 80}


def write(result: ResultData, path: Path) -> None:
    """BORIS has no column for start or stop: rows of one subject, code and modifier take turns, in the file's order."""
    lead, events = lead_in(result.footage), []
    for episode in Lanes(result).episodes.itertuples():
        start = round(episode.start + lead, 3)
        # A millisecond early, so that no sorting can put the next start before this stop.
        stop = round(max(episode.stop + lead - 0.001, start + 0.001), 3)
        who = f"face {episode.face}", for_xml(episode.expression), None
        events += [(start, *who, for_xml(f"start: {votes_of(episode)}")), (stop, *who, "stop")]
    book = Workbook()
    sheet = book.active
    sheet.title = "events"
    for event in [list(_WIDTHS), *sorted(events, key=lambda event: event[0])]:
        sheet.append(event)
    for cell in sheet["C"]:
        cell.data_type = "s"  # Or a class that starts with = would be stored as a formula.
    for letter, width in zip("ABCDE", _WIDTHS.values(), strict=True):
        sheet.column_dimensions[letter].width = width
    with path.open("wb") as file:
        book.save(file)
