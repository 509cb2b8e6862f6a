"""The question put to a ranker, and each pick's reason in words."""

from functools import partial
from typing import Any

import numpy as np

from raygal import blend, models, rankers
from raygal.cell import Settings
from raygal.graph import Graph, Labels, Nodes
from raygal.labelling.answers import Answers
from raygal.labelling.estimate import Estimate
from raygal.measures.features import blind_view
from raygal.rankers.query import Query
from raygal.spelling import count

CLOSE = 0.5  # A node is in doubt if its second class is at least this likely, relative to its first.


def make_query(
    graph: Graph,
    ranker: str,
    settings: Settings,
    seed: int,
    known: Labels,
    pool: Nodes,
    n: int,
    **fields: Any,
) -> Query:
    """The ranker sees the graph without its labels. `fields` are the query's others."""
    view, adaptive = blind_view(graph), rankers.find_ranker(ranker).adaptive
    fit = partial(models.probabilities, view, settings, seed) if adaptive else None
    return Query(graph=view, pool=pool, n=n, seed=seed, known=known, fit=fit, **fields)


def explain(
    graph: Graph, answers: Answers, picks: Nodes, fitted: Estimate | None, find: int | None
) -> list[str]:
    """For each pick: that it may be the class looked for, its two classes in doubt, or what it stands for."""
    reasons = [f"stands for {count(n, 'similar node')}" for n in blend.stands_for(blind_view(graph), picks)]
    for place, chances in enumerate(fitted.chances_of(picks) if fitted else ()):
        first, second = np.argsort(-chances)[:2]
        if find is not None and find in (first, second):
            reasons[place] = f"{'likely' if find == first else 'possibly'} {answers.classes[find]}"
        elif chances[second] >= CLOSE * chances[first]:
            reasons[place] = f"in doubt between {answers.classes[first]} and {answers.classes[second]}"
    return reasons
