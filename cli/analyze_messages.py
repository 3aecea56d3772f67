"""What `seqfer analyze` and `seqfer summarize` print."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .terminal import print_table, printable, say, warn

if TYPE_CHECKING:
    import pandas as pd

    from seqfer.study.job import Job, Outcome
    from seqfer.study.photos import Photos
    from seqfer.study.run import Study
    from seqfer.study.summarizing import Summary

_MOST_EPISODES_SHOWN = 20
_MOST_NAMES_SHOWN = 3


def warn_about(outcome: "Outcome") -> None:
    if outcome.problem:
        warn(outcome.problem)
    for line in outcome.damage:
        warn(f"{outcome.name}: {line}")


def print_video(job: "Job", outcome: "Outcome") -> None:
    from seqfer.results.saved import TABLES, read_result
    from seqfer.results.timing import frame_ends

    result, _ = read_result(job.files.record, ["status"])
    run, episodes, timeline = result.run, result.episodes, result.timeline
    ends = frame_ends(timeline["time"].unique(), run, still_seconds=0)
    say(f"Frames: {run['input']['frames']:,}. Faces: {len(run['faces'])}. Episodes: {len(episodes):,}.")
    # Beside `decided_by`, an empty vote says that the SVM was not asked. Otherwise the method has no such member.
    hybrid = episodes["decided_by"].notna().any()
    members = [name for name in ("hmm", "knn", "svm") if hybrid or episodes[name].notna().any()]
    rows = [
        (
            row.face,
            row.expression,
            f"{row.start:.2f}",
            f"{row.end:.2f}",
            f"{ends[row.end_frame] - row.start:.2f}",
            f"{row.confidence:.0%}",
            _doubt(timeline["status"][timeline["episode"] == row.episode]),
            *(vote if isinstance(vote := getattr(row, name), str) else "" for name in members),
        )
        for row in episodes.head(_MOST_EPISODES_SHOWN).itertuples()
    ]
    if rows:
        header = ("face", "expression", "start", "end", "duration", "confidence", "doubt", *map(str.upper, members))
        print_table(header, rows, numeric=("face", "start", "end", "duration", "confidence"))
    if len(episodes) > len(rows):
        say(f"and {len(episodes) - len(rows):,} more")
    _print_replaced([outcome], job.settings.formats)
    files = ", ".join(map(str, [*(job.files.members[name] for name in (*TABLES, *outcome.formats)), job.files.record]))
    say(printable(f"Reused {files}" if outcome.reused else f"Wrote {files}"))


def _doubt(statuses: "pd.Series") -> str:
    """Each reason for doubt, with its share of an episode's frames."""
    shares = statuses.value_counts(normalize=True).drop("ok", errors="ignore")
    return ", ".join(f"{reason} {max(share, 0.01):.0%}" for reason, share in shares.items())


def _print_replaced(outcomes: Sequence["Outcome"], asked: Sequence[str]) -> None:
    for what in dict.fromkeys(filter(None, (each.replaced for each in outcomes))):
        say(printable(f"Replaced {what}: {some([each.name for each in outcomes if each.replaced == what])}"))
    if again := dict.fromkeys(name for each in outcomes for name in each.formats if name not in asked):
        say(f"Made again, as an earlier run asked for them: {', '.join(again)}")


def some(names: Sequence[object], most: int = _MOST_NAMES_SHOWN) -> str:
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(map(str, names[:most])) + more


def print_study(study: "Study", formats: Sequence[str]) -> None:
    videos = len(study.outcomes)
    reused, failed = sum(each.reused for each in study.outcomes), sum(bool(each.problem) for each in study.outcomes)
    say(f"Videos: {videos:,}. Analysed: {videos - reused - failed:,}. Reused: {reused:,}. Failed: {failed:,}.")
    _print_replaced(study.outcomes, formats)
    if study.left_out:
        say(printable(f"Left out, as the sheet does not name them: {some(study.left_out)}"))
    print_summary(study)


def print_photos(photos: "Photos") -> None:
    count, reused, failed = photos.count, photos.reused, len(photos.problems)
    say(f"Photos: {count:,}. Analysed: {count - reused - failed:,}. Reused: {reused:,}. Failed: {failed:,}.")
    if photos.replaced:
        say("Replaced results made with other settings, or by another release of seqfer.")
    say("Each photo was read by itself. If they are the frames of a film, use --frames --fps N.")
    say(printable(f"Wrote {photos.file}"))


def print_summary(summary: "Summary") -> None:
    if summary.carried:
        say(printable(f"Columns of the sheet that were carried into the tables: {', '.join(summary.carried)}"))
    for note in summary.notes:
        say(printable(f"Note: {note}"))
    say(printable(f"Wrote {', '.join(map(str, summary.files))}"))
