"""What the audit labels say about the predictions, in numbers and in words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc, betaincinv

from raygal.graph import Nodes
from raygal.labelling.answers import Answers
from raygal.seeds import stream
from raygal.spelling import count, quoted

LEVEL = 0.95


class Accuracy(NamedTuple):
    right: int
    audited: int
    low: float  # of the 95% interval for the share that is right among the nodes drawn from
    high: float
    drawn_from: int | None  # how many nodes those were, if the sheet says
    commonest: int  # the audit labels that always answering their commonest class gets right
    classes: dict[str, dict[str, int]]  # each one's audit labels: "audited", "right" and "predicted"


def audit_order(nodes: Nodes, n_nodes: int, seed: int) -> Nodes:
    """`nodes` at random. Their order is the same in a sheet and on the page, whichever others are drawn."""
    return nodes[np.argsort(stream(seed, "audit").random(n_nodes)[nodes])]


def interval(right: int, audited: int) -> tuple[float, float]:
    """Clopper and Pearson's (1934) interval, which never covers less often than it claims."""
    tail = (1 - LEVEL) / 2
    low = betaincinv(right, audited - right + 1, tail) if right else 0
    high = betaincinv(right + 1, audited - right, 1 - tail) if right < audited else 1
    return float(low), float(high)


def measure(answers: Answers, guesses: NDArray[np.integer]) -> tuple[Accuracy | None, list[str]]:
    """The accuracy of (nodes,) `guesses`, made without the audit labels, and what to say about it.

    It is None without an audit, and if every audit was drawn from other nodes than those now in scope.
    """
    scope, lacks = answers.scope, len(answers.unanswered_audit)
    in_scope = {node: draw for node, draw in answers.audit.items() if scope.mask[node]}
    if not in_scope:
        blank = f"Fill in the sheets' {count(lacks, 'audit row')} to measure it."
        none = "To measure it, label the random nodes that `suggest --audit K` adds."
        return None, [
            "Accuracy: not known. Picked nodes are no fair sample, so they cannot measure it. "
            + (blank if lacks else none)
        ]
    # Audits of different sets of nodes are not pooled, which would give the older nodes too much weight.
    draws = {draw.node_set: draw for draw in in_scope.values()}
    used = draws.get(scope.node_set) or draws.get(None) or list(draws.values())[-1]
    audit = {node: draw for node, draw in in_scope.items() if draw.node_set == used.node_set}
    truth, guessed = answers.labels[list(audit)], guesses[list(audit)]
    drawn_from = max(draw.candidates or 0 for draw in audit.values()) or None
    measured = _count(answers.classes, truth, guessed, drawn_from)
    score = f"{measured.right} of {count(measured.audited, 'audit label')} were predicted rightly."
    population = f"{drawn_from:,} nodes" if drawn_from else "nodes"
    claim = (
        f"The 95% interval is {measured.low:.0%} to {measured.high:.0%}, "
        f"for the {population} that the audit was drawn from."
    )
    if used.node_set not in (scope.node_set, None):
        return None, [
            "Accuracy: not known. The graph's nodes, or those that --only chooses, have changed since the "
            f"audit was drawn: there were {used.nodes:,}, and there are {scope.mask.sum():,}. "
            "Draw another with `suggest --audit K`.",
            f"Among the earlier nodes, {score} That says nothing about nodes added since.",
            *_details(measured, truth, guessed),
        ]
    lines = [f"Accuracy: {score} {claim}", *_details(measured, truth, guessed)]
    if drawn_from is None:
        lines.append("The sheet does not say which nodes those were. Any added since are not covered.")
    elif (outside := (scope.mask & ~answers.given).sum() + len(audit) - drawn_from) > 0:
        lines.append(
            f"The interval does not cover {outside:,} or more of the predicted nodes, which were excluded, "
            "skipped or picked when the audit was drawn."
        )
    if others := len(answers.audit) - len(audit):
        lines.append(f"Not counted: {count(others, 'audit label')} drawn from other nodes than these.")
    if lacks:
        lines.append(f"The audit lacks {count(lacks, 'answer')}. If those nodes are harder, it is too kind.")
    return measured, lines


def _count(
    names: tuple[str, ...], truth: NDArray[np.integer], guessed: NDArray[np.integer], drawn_from: int | None
) -> Accuracy:
    parts = {"audited": truth, "right": truth[truth == guessed], "predicted": guessed}
    counts = {what: np.bincount(part, minlength=len(names)).tolist() for what, part in parts.items()}
    classes = {name: {what: counts[what][place] for what in counts} for place, name in enumerate(names)}
    right, audited = len(parts["right"]), len(truth)
    return Accuracy(right, audited, *interval(right, audited), drawn_from, max(counts["audited"]), classes)


def _details(measured: Accuracy, truth: NDArray[np.integer], guessed: NDArray[np.integer]) -> list[str]:
    """The comparison with always giving the commonest class, and then each class's counts."""
    commonest = np.bincount(truth).argmax()
    wins = ((guessed == truth) & (truth != commonest)).sum()
    losses = ((guessed != truth) & (truth == commonest)).sum()
    verdict = ""
    if wins <= losses:
        verdict = " The model is no better than that."
    elif bdtrc(wins - 1, wins + losses, 0.5) > 1 - LEVEL:  # the one-sided sign test
        verdict = " The audit is too small to show that the model is better."
    lines = [
        f"Always answering {quoted(list(measured.classes)[commonest])}, the commonest class in the audit, "
        f"gets {measured.commonest} right ({measured.commonest / measured.audited:.0%}).{verdict}"
    ]
    for name, counts in sorted(measured.classes.items(), key=lambda item: -item[1]["audited"]):
        found = f"found {counts['right']} of {counts['audited']}" if counts["audited"] else "not in the audit"
        lines.append(f"  {quoted(name)}: {found}, wrongly given to {counts['predicted'] - counts['right']}")
    return lines
