"""`seqfer merge-labels`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import seqfer

from .options import Quiet
from .terminal import print_table, printable, say, warn

if TYPE_CHECKING:
    from seqfer.labelling.merging import Merge


def merge_labels(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Two or more raters' files.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The table of labels to write.")],
    no_kappa: Annotated[bool, typer.Option("--no-kappa", help="Keep every rater, agreeing or not.")] = False,
    subjects: Annotated[
        str | None,
        typer.Option(metavar="folder|file", help="Each first folder in the study, or each file, is one person."),
    ] = None,
    study: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="What was rated, if the raters' files are no longer in it.")
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Merge raters' answers into labels for `seqfer train`.

    \b
    Examples:
      seqfer merge-labels study/ratings-*.csv -o labels.csv
      seqfer merge-labels anna.csv ben.xlsx --study study --subjects folder -o labels.csv
    """
    merge = seqfer.merge_labels(*files, kappa=not no_kappa, subjects=subjects, study=study)
    if not quiet:
        _print_agreement(merge)
    for file in merge.cut_short:
        warn(f"{file} is cut short inside a row, so answers may be lost: copy it again, or let its rater go on")
    for file, count in merge.unanswered.items():
        warn(f"faces that others rated and {file} lacks: {count:,}")
    merge.write(output)
    if merge.missing:
        where = f"{merge.study}: {len(merge.missing):,}, such as {merge.missing[0]}"
        warn(f"rated files that are not in {where}. If the study is elsewhere, name it with --study")
    if subjects and merge.groups:
        which = f"{len(merge.groups):,}, such as {merge.groups[0]}"
        warn(f"files that show several people, whose subjects you must fill in before `evaluate`: {which}")
    alone = merge.labels[~merge.labels["path"].isin(merge.groups)]
    if subjects and (unknown := alone["subject"].isna().sum()):
        warn(f"faces without a subject, as their files are in no folder of the study: {unknown:,}")
    if not quiet:
        for reason, count in merge.left_out.items():
            say(f"Left out, as {reason}: {count:,}")
        counts = ", ".join(f"{name} {count:,}" for name, count in merge.labels["label"].value_counts().items())
        say(printable(f"Wrote {output}. Faces: {len(merge.labels):,} ({counts})"))


def _print_agreement(merge: "Merge") -> None:
    rows = [
        (printable(f"{first} and {second}"), f"{faces:,}")
        + ((f"{agreed / faces:.0%}", f"{kappa:.2f}") if faces else ("", ""))
        for first, second, faces, agreed, kappa in merge.pairs.itertuples(index=False)
    ]
    header = ("raters", "faces", "agreed", "mean kappa")
    print_table(header, rows, numeric=header[1:])
    if merge.disputed:
        say("\n".join(["No pair agreed on:", *(printable(f"  {face}") for face in merge.disputed)]))
