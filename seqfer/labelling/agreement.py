"""The FELW procedure for one face. In fractions, so that a kappa of just 0.4 or a mean of 2.5 is exactly that."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import combinations

from seqfer.labelling.answers import Answer
from seqfer.support.names import folded

LEAST_KAPPA = Fraction(2, 5)  # FELW's limit for a pair of raters to agree


def kappa(first: frozenset[str], second: frozenset[str], choices: int) -> Fraction:
    """Cohen's, between two raters' ticks among so many expressions. It is 1 for identical ticks, also none or all."""
    if first == second:
        return Fraction(1)
    observed = (choices - len(first ^ second)) * choices
    by_chance = len(first) * len(second) + (choices - len(first)) * (choices - len(second))
    return Fraction(observed - by_chance, choices**2 - by_chance)


def kappas(answers: Mapping[str, Answer], choices: int) -> dict[tuple[str, str], Fraction]:
    """For each two raters."""
    return {(a, b): kappa(answers[a].ticks, answers[b].ticks, choices) for a, b in combinations(answers, 2)}


def soft_label(answers: Collection[Answer], expressions: Sequence[str]) -> dict[str, int]:
    """The mean of ticks times confidence, with halves rounded up."""
    return {name: math.floor(Fraction(_sum(answers, name), len(answers)) + Fraction(1, 2)) for name in expressions}


def strongest(answers: Collection[Answer], expressions: Sequence[str]) -> str:
    """Before rounding. A tie goes to the one with more ticks, and then to the first in the alphabet."""
    return min(
        expressions, key=lambda name: (-_sum(answers, name), -sum(name in each.ticks for each in answers), folded(name))
    )


def majority(answers: Collection[Answer], part: str) -> str | None:
    """The state that more than half of those who gave one chose."""
    states = Counter(each.parts[part] for each in answers if part in each.parts)
    return next((state for state, count in states.items() if 2 * count > states.total()), None)


def _sum(answers: Collection[Answer], expression: str) -> int:
    return sum(each.confidence for each in answers if expression in each.ticks)
