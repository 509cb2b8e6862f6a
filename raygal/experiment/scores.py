"""How well predicted classes agree with the true ones, for many cells at once."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raygal.experiment.split import Split
from raygal.models.pack import on_host


class Scorer:
    """Scores logits on the device that holds them. Only counts come back to the host."""

    def __init__(self, splits: Sequence[Split]) -> None:
        """The splits have equal sizes."""
        self.n_test = len(splits[0].test)
        self.nodes = np.stack([np.concatenate([split.test, split.validation]) for split in splits])
        self.truth = splits[0].classes[self.nodes]

    def __call__(self, logits: Any, splits: Sequence[int]) -> list[dict[str, Any]]:
        """Each cell's status and scores, from (cells, nodes, classes) logits and the number of its split."""
        xp = import_module(type(logits).__module__)  # NumPy or torch: these calls mean the same in both.
        n_cells, _, n_classes = logits.shape
        used, split_of = np.unique(splits, return_inverse=True)
        nodes, truth, split_of, cells = (
            xp.asarray(array, device=logits.device)
            for array in (self.nodes[used], self.truth[used], split_of, np.arange(n_cells)[:, None])
        )
        predicted, truth = logits[cells, nodes[split_of]].argmax(2), truth[split_of]
        right, test = predicted == truth, np.s_[:, : self.n_test]
        actual, claimed = (classes[test] + cells * n_classes for classes in (truth, predicted))
        counts = (
            on_host(xp.bincount(bins.ravel(), minlength=n_cells * n_classes)).reshape(n_cells, n_classes)
            for bins in (actual, claimed, actual[right[test]])
        )
        columns = {name: values.tolist() for name, values in scores(*counts).items()}
        if n_validation := nodes.shape[1] - self.n_test:
            columns["validation_accuracy"] = [
                n / n_validation for n in right[:, self.n_test :].sum(1).tolist()
            ]
        finite = xp.isfinite(xp.amax(logits, (1, 2)) - xp.amin(logits, (1, 2))).tolist()
        return [
            dict(zip(columns, values, strict=True), status="ok") if ok else {"status": "diverged"}
            for ok, *values in zip(finite, *columns.values(), strict=True)
        ]


def scores(actual: NDArray, claimed: NDArray, hits: NDArray) -> dict[str, NDArray]:
    """Accuracy and macro averages, from (cells, classes) counts of true, predicted and correct nodes.

    The averages are over the classes that occur. A class that is never predicted has precision 0.
    """
    n_present = (actual > 0).sum(1)
    return {
        "test_accuracy": hits.sum(1) / actual.sum(1),
        "test_macro_precision": (hits / np.maximum(claimed, 1)).sum(1) / n_present,
        "test_macro_recall": (hits / np.maximum(actual, 1)).sum(1) / n_present,
        "test_macro_f1": (2 * hits / np.maximum(claimed + actual, 1)).sum(1) / n_present,
    }
