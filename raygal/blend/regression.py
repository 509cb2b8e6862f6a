"""Gaussian-process regression of the classes on a graph's views (Rasmussen and Williams 2006).

The centred one-hot labels are Y = Σᵥ Φᵥ Wᵥ + noise, with Wᵥ ~ N(0, θᵥ I) and noise of variance 1. So on the
labelled nodes K = I + Σᵥ θᵥ Φᵥ Φᵥᵀ, A = K⁻¹ Y, and the posterior mean of Wᵥ is θᵥ Φᵥᵀ A.
X stands for the narrow views side by side, and Θ for the diagonal of their θ.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from types import EllipsisType

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import softmax

from raygal.blend import iterative
from raygal.blend.evidence import view_weights
from raygal.blend.priors import PRIORS
from raygal.blend.views import Views, views
from raygal.graph import EVERY_NODE, Graph, Labels, Nodes, once_per_graph
from raygal.measures.embedding import Points
from raygal.measures.lots import lots, sample

FEW_LABELS = 1024  # θ is learned from this many. Beyond, K is never formed, and guesses no longer help.
CLOSED_FORM_LABELS, FOLDS = 4096, 5
PSEUDO_SAMPLE, PSEUDO_ROUNDS = 3000, 3


@dataclass(frozen=True)
class Posterior:
    """A fitted model. Its classes are those among the labels, in ascending order."""

    views: Views
    theta: NDArray[np.float64]  # (views,)
    nodes: Nodes  # the labelled ones, in random order
    targets: Points  # Y, for `nodes`
    dual: Points  # A, for `nodes`
    narrow_weights: Points  # W, for the columns of X
    given_order: Nodes | EllipsisType = ...  # the positions in `nodes` of the labels as they were given

    def logits(self, nodes: Nodes | slice = EVERY_NODE) -> Points:
        """(nodes, classes)"""
        weights = self.views.by_view(self.narrow_weights)
        scores = np.zeros_like(self.views.narrow[0].points[nodes] @ weights[0])
        for narrow, w in zip(self.views.narrow, weights, strict=True):
            scores += narrow.points[nodes] @ w
        for wide, w in zip(self.views.wide, self._wide_weights, strict=True):
            scores += wide.rows(nodes).times(w)
        scores *= PRIORS.logit_scale
        return scores

    def leave_one_out(self) -> Points:
        """(labels, classes): each label's logits from the other labels, in the order that they were given.

        That is yᵢ - aᵢ / [K⁻¹]ᵢᵢ, without self-training. Very many labels are held out in FOLDS parts.
        """
        held_out = self._in_closed_form if len(self.nodes) <= CLOSED_FORM_LABELS else self._in_folds
        return held_out()[self.given_order]

    def _in_closed_form(self) -> Points:
        points = self.views.points(self.nodes)
        kernel = (
            np.eye(len(points), dtype=np.float32) + (points * self.views.by_column(self.theta)) @ points.T
        )
        for t, view in self.views.wide_with(self.theta):
            kernel += t * view.rows(self.nodes).kernel()
        inverse = linalg.inv(kernel, overwrite_a=True, assume_a="pos")
        return PRIORS.logit_scale * (self.targets - inverse @ self.targets / inverse.diagonal()[:, None])

    def _in_folds(self) -> Points:
        logits, folds = np.empty_like(self.targets), np.arange(len(self.nodes)) % FOLDS
        for out in folds == np.arange(FOLDS)[:, None]:
            rest = self.views, self.theta, self.nodes[~out], self.targets[~out]
            logits[out] = _posterior(*rest, iterative.solve(*rest)).logits(self.nodes[out])
        return logits

    @cached_property
    def _wide_weights(self) -> list[Points]:
        wide = self.views.wide_with(self.theta)
        return [view.rows(self.nodes).transposed_times(t * self.dual) for t, view in wide]


def fit(graph: Graph, known: Labels) -> Posterior:
    """The labels choose the views' weights θ, and then the coefficients. Their order changes nothing."""
    seen, order = views(graph), lots(graph, "evidence", nodes=known.nodes).argsort()
    nodes, targets = known.nodes[order], _targets(known)[order]
    few = nodes[:FEW_LABELS]
    kernels = [rows @ rows.T for rows in (view.points[few] for view in seen.narrow)]
    kernels += [view.rows(few).kernel() for view in seen.wide]
    free_columns = targets.shape[1] - (not known.multi_label)
    theta = view_weights(kernels, seen.priors, targets[:FEW_LABELS], free_columns)
    if len(nodes) > FEW_LABELS:
        posterior = _posterior(seen, theta, nodes, targets, iterative.solve(seen, theta, nodes, targets))
    else:
        wide = list(zip(theta, kernels, strict=True))[len(seen.narrow) :]
        points, residual = seen.points(nodes), sum((t * k for t, k in wide), np.eye(len(nodes)))
        kernel = (points * seen.by_column(theta)) @ points.T + residual
        dual = linalg.solve(kernel, targets, assume_a="pos").astype(np.float32)
        posterior = _posterior(seen, theta, nodes, targets, dual)
        if not known.multi_label:
            posterior = _self_trained(graph, posterior, points, residual)
    return replace(posterior, given_order=order.argsort())


def _targets(known: Labels) -> Points:
    """Centred, so that a score of 0 is undecided."""
    if known.multi_label:
        return known.classes.astype(np.float32) - 0.5
    one_hot = known.classes[:, None] == np.unique(known.classes)
    return (one_hot - 1 / one_hot.shape[1]).astype(np.float32)


def _posterior(
    seen: Views, theta: NDArray[np.float64], nodes: Nodes, targets: Points, dual: Points
) -> Posterior:
    weights = seen.by_column(theta)[:, None] * (seen.points(nodes).T @ dual)
    return Posterior(seen, theta, nodes, targets, dual, weights)


def _self_trained(graph: Graph, plain: Posterior, points: Points, residual: NDArray[np.float64]) -> Posterior:
    """The model's own guesses G, on a sample Z of s nodes, count as g more labels for the narrow views.

    They turn the prior of W into N(μ, Λ⁻¹), with Λ = Θ⁻¹ + (g / s) ZᵀZ and μ = (g / s) Λ⁻¹ ZᵀG.
    Then A = (X Λ⁻¹ Xᵀ + R)⁻¹ (Y - X μ) and W = μ + Λ⁻¹ Xᵀ A, with the `residual` R = K - X Θ Xᵀ.
    """
    nodes, sampled, gram = _pseudo_sample(graph)
    scores, weights = plain.logits(nodes) / PRIORS.logit_scale, plain.narrow_weights
    g, wide_scores = _pseudo_labels(scores, plain.targets), scores - sampled @ weights
    precision = linalg.cho_factor(np.diag(1 / plain.views.by_column(plain.theta)) + g * gram)
    gain = linalg.cho_solve(precision, points.T)
    kernel = linalg.cho_factor(points @ gain + residual)
    for _ in range(PSEUDO_ROUNDS):
        scores = sampled @ weights + wide_scores
        guesses = softmax(PRIORS.pseudo_sharpness * scores / (scores.std() or 1), axis=1)
        guesses -= 1 / scores.shape[1]
        mu = linalg.cho_solve(precision, g / len(nodes) * (sampled.T @ guesses))
        dual = linalg.cho_solve(kernel, plain.targets - points @ mu).astype(np.float32)
        weights = mu + gain @ dual
    return replace(plain, dual=dual, narrow_weights=weights)


def _pseudo_labels(scores: Points, targets: Points) -> float:
    """g. Scores far smaller than the labels are mostly noise, which guesses would only harden."""
    strength = float(scores.var() / (targets.var() or 1))
    return PRIORS.pseudo_labels * min(strength / PRIORS.clear_strength, 1) ** PRIORS.strength_power


@once_per_graph
def _pseudo_sample(graph: Graph) -> tuple[Nodes, Points, Points]:
    """The nodes, Z, and ZᵀZ / s."""
    nodes = sample(graph, PSEUDO_SAMPLE, "self-training")
    points = views(graph).points(nodes)
    return nodes, points, points.T @ points / len(nodes)
