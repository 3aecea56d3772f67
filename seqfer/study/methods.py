"""Writes the paragraph for a paper's methods, from what was really run."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib.metadata import version

from seqfer.results.saved import RunRecord
from seqfer.study.correction import Correction
from seqfer.study.summary import Case, Layout

_REFERENCES = {
    "Barsoum et al., 2016": "Barsoum, E., Zhang, C., Canton Ferrer, C., & Zhang, Z. (2016). Training deep networks for "
    "facial expression recognition with crowd-sourced label distribution. arXiv:1608.01041.",
    "Goodfellow et al., 2013": "Goodfellow, I. J., et al. (2013). Challenges in representation learning: A report on "
    "three machine learning contests. arXiv:1307.0414.",
    "Kartynnik et al., 2019": "Kartynnik, Y., Ablavatski, A., Grishchenko, I., & Grundmann, M. (2019). Real-time "
    "facial surface geometry from monocular video on mobile GPUs. arXiv:1907.06724.",
    "Livingstone and Russo, 2018": "Livingstone, S. R., & Russo, F. A. (2018). The Ryerson Audio-Visual Database of "
    "Emotional Speech and Song (RAVDESS). PLoS ONE, 13(5), e0196391.",
    "Lucas and Kanade, 1981": "Lucas, B. D., & Kanade, T. (1981). An iterative image registration technique with an "
    "application to stereo vision. Proceedings of IJCAI, 674-679.",
    "Lucey et al., 2010": "Lucey, P., Cohn, J. F., Kanade, T., Saragih, J., Ambadar, Z., & Matthews, I. (2010). The "
    "Extended Cohn-Kanade Dataset (CK+): A complete dataset for action unit and emotion-specified expression. CVPR "
    "Workshops.",
    "MPLab": "http://mplab.ucsd.edu, The MPLab GENKI-4K Dataset.",
    "Zhang and Wang, 2010": "Zhang & Wang (2010). Computer Engineering, 36(23).",
}
_NEUTRAL_ORIGINS = {
    "automatic": "estimated from the recording itself",
    "stretch": "taken from a stretch named as neutral",
    "file": "taken from a calibration recording",
}
_HYBRID = (
    "hidden Markov models and a nearest-neighbour classifier, with an SVM deciding where they disagree, after "
    "Zhang and Wang, 2010"
)
_GRADED = (
    "Smiles and action units were graded from 0 to 1, and counted as present from 0.5, by regressions trained chiefly "
    "on CK+ (Lucey et al., 2010) and GENKI-4K (MPLab)."
)
_LANDMARKERS = {"litert": "LiteRT", "mediapipe": "MediaPipe"}
_SETTINGS = {"code": "releases of seqfer", "model": "models", "landmarker": "landmarkers"}


class MethodsText:
    def __init__(self) -> None:
        self._records: list[RunRecord] = []
        self._edited = 0

    def add(self, record: RunRecord, edited: bool) -> None:
        self._records.append(record)
        self._edited += edited

    def warnings(self) -> list[str]:
        mixed = [name for key, name in _SETTINGS.items() if len({each["made_with"][key] for each in self._records}) > 1]
        return [f"these results were made with different {' and '.join(mixed)}"] if mixed else []

    def text(
        self,
        cases: Sequence[Case],
        layout: Layout,
        corrections: Mapping[str, Sequence[Correction]],
        measured: Collection[str],
    ) -> str:
        if not self._records:
            return "No video has results.\n"
        releases = sorted({record["seqfer"] for record in self._records})
        figures = [case.figures for case in cases if case.statistics is not None]
        total = Counter[str]()
        for line in figures:
            total.update({name: value for name, value in line.items() if name.startswith("seconds")})
        sentences = [
            *self._analysis(releases, len({case.video for case in cases}) - len(self._records)),
            _GRADED * ("smile" in measured),
            *_time_left_out(total),
            _corrections([each for own in corrections.values() for each in own], total),
            f"The tables of {_counted(self._edited, 'video')} were edited by hand." * bool(self._edited),
            f"Values were averaged over the remaining time, and in bins of {layout.bin:g} s from each segment's start"
            + (f", with the {layout.before:g} s before it as the baseline." if layout.before else "."),
            f"This was done with seqfer {version('seqfer')}." * (releases != [version("seqfer")]),
            "The measures describe what a face shows, not what a person feels.",
        ]
        paragraph = " ".join(filter(None, sentences))
        references = [text for key, text in _REFERENCES.items() if key in paragraph]
        references.append(f"The seqfer maintainers. seqfer (version {_listed(releases)}) [Computer software].")
        return "\n".join([paragraph, "", "References", *references, ""])

    def _analysis(self, releases: list[str], failed: int) -> list[str]:
        records = self._records
        models = Counter(map(_model, records))
        landmarkers = {_LANDMARKERS[record["options"]["landmarker"]] for record in records}
        # Videos are counted and not faces, of which some are pictures or one person twice.
        origins = Counter(name for record in records for name in sorted({face["neutral"] for face in record["faces"]}))
        neutrals = [f"{_NEUTRAL_ORIGINS[origin]} ({_counted(count, 'video')})" for origin, count in origins.items()]
        return [
            f"Facial expressions in {_counted(len(records), 'video')} were measured with seqfer {_listed(releases)}"
            + (f"; {failed:,} more gave no results." if failed else "."),
            f"Landmarks came from Face Mesh (Kartynnik et al., 2019), run by {_listed(sorted(landmarkers))}, "
            "with Lucas-Kanade optical flow between keyframes (Lucas and Kanade, 1981).",
            *(
                f"Expressions{f' in {count} of them' * (len(models) > 1)} were classified by {model}."
                for model, count in models.items()
            ),
            f"Each person's neutral face was {_listed(neutrals, 'or')}." * bool(neutrals),
            "Gaze was measured too." * any(record["options"].get("gaze", False) for record in records),
        ]


def _model(record: RunRecord) -> str:
    model, training = record["model"], record.get("training", {})
    # A credit gives a set's authors, and then its terms.
    cited = {name: [key for key in _REFERENCES if key in credit] for name, credit in training.get("sets", {}).items()}
    sets = [f"{name} ({'; '.join(keys)})" if keys else name for name, keys in cited.items()]
    method = _HYBRID if model["method"] == "hybrid" else f"method {model['method']}"
    which = "its default model" if training.get("default") else "a custom model"
    return f"{which} (SHA-256 {model['sha256'][:12]}; {method}) as {_listed(model['classes'], 'or')}" + (
        f". That model was trained on {_listed(sets)}" if sets else ""
    )


def _time_left_out(total: Mapping[str, float]) -> list[str]:
    if not (seconds := total["seconds"]):
        return []
    unseen = max(seconds - total["seconds_seen"] - total["seconds_excluded"], 0)
    length = f"{seconds / 60:,.1f} minutes" if seconds >= 120 else f"{seconds:.1f} seconds"
    return [
        f"Of the {length} summed up over all participants and segments, {1 - total['seconds_used'] / seconds:.1%} was "
        f"left out: the face was not seen in {unseen / seconds:.1%}, and could not be read reliably (too small, "
        f"turned, covered or cut off) in {total['seconds_doubtful'] / seconds:.1%}"
        + (f"; {total['seconds_excluded'] / seconds:.1%} was excluded by hand." if total["seconds_excluded"] else ".")
    ]


def _corrections(corrections: Sequence[Correction], total: Mapping[str, float]) -> str:
    if not corrections:
        return "No corrections were made by hand."
    kinds = {
        "to expressions": sum(bool(each.expression) for each in corrections),
        "excluding a stretch or a face": sum(each.exclude for each in corrections),
        "joining two ids of one person": sum(bool(each.same_as) for each in corrections),
        "naming a face": sum(bool(each.name) for each in corrections),
    }
    seconds, videos = total["seconds_corrected"], len({each.video for each in corrections})
    return (
        f"We made {_counted(len(corrections), 'correction')} by hand in {_counted(videos, 'video')} "
        f"({_listed(f'{count:,} {kind}' for kind, count in kinds.items() if count)}), and so changed the expression "
        f"in {seconds:,.1f} s, or {seconds / (total['seconds_seen'] or 1):.1%} of the time seen."
    )


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def _listed(names: Iterable[str], last: str = "and") -> str:
    *others, final = names
    return f"{', '.join(others)} {last} {final}" if others else final
