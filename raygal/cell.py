"""The unit of work: one training run, named by a hash of all that decides its result."""

import hashlib
import json
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Self

PROTOCOL = 1
"""Rises when a change to what all methods share, such as the splits, would change cells' results.

Each ranker and model has a version of its own, in its registry line.
"""

DERIVED_VERSIONS = {"structural": 1, "louvain": 1, "views": 2}
"""Of the features, labels and views that are computed from a graph, and kept in the store."""

PUBLIC = "public"
"""As a split, the one that was published with the graph. As a ranker, that split's training nodes."""

METRICS = ("accuracy", "micro_f1", "macro_f1", "auc", "average_precision")
"""Each has the result columns test_NAME, validation_NAME and test_commonest_NAME."""

# The options that have a column in every result file. Any other is named "ranker.NAME" or "model.NAME".
RANKER_COLUMNS = {"direction": str, "damping": float, "rounds": int}
MODEL_COLUMNS = {
    **dict.fromkeys(("lr", "dropout", "input_dropout"), float),
    **dict.fromkeys(("layers", "epochs", "hidden"), int),
    "weight_decay": float,
    **dict.fromkeys(("patience", "batch_size"), int),
    "batch_norm": bool,
}


class Options(dict[str, Any]):
    """One method's options that are not blank. Cells share it and hash it, so it must never be changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Options, (dict(self),)  # Another process hashes text differently.

    def updated(self, changes: dict[str, Any]) -> "Options":
        return Options({key: value for key, value in (self | changes).items() if value is not None})

    @cached_property
    def unfused(self) -> "Options":
        """Those that cells must share to be trained together."""
        return self.updated(dict.fromkeys(FUSED_KEYS))

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.items()))


def owner(key: str) -> str | None:
    """Whose option `key` is: "ranker", "model", or None for a key that is no option."""
    if key in RANKER_COLUMNS or key.startswith("ranker."):
        return "ranker"
    return "model" if key in MODEL_COLUMNS or key.startswith("model.") else None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A model and its options. Those in `MODEL_COLUMNS` are attributes too: None where they do not apply."""

    model: str
    model_digest: str | None = None  # a hash of a plug-in's source, or a built-in's version after the first
    model_options: Options = field(default_factory=Options)

    @classmethod
    def of(cls, **keys: Any) -> Self:
        """From keys as a space or a result row names them, such as `lr` and `model.heads`."""
        return cls(**{key: value for key, value in keys.items() if not owner(key)}).with_keys(**keys)

    def with_keys(self, **keys: Any) -> Self:
        """A copy with these keys changed. None makes a key blank."""
        changes = {key: value for key, value in keys.items() if not owner(key)}
        for method in ("ranker", "model"):
            if options := {key: value for key, value in keys.items() if owner(key) == method}:
                changes[f"{method}_options"] = getattr(self, f"{method}_options").updated(options)
        return replace(self, **changes)

    def __getattr__(self, key: str) -> Any:
        if key in MODEL_COLUMNS:
            return self.model_options.get(key)
        if key in RANKER_COLUMNS and isinstance(self, Cell):
            return self.ranker_options.get(key)
        raise AttributeError(f"{type(self).__name__} has no key {key!r}")

    @property
    def uses_torch(self) -> bool:
        """The other models are solved in one go, and always on a CPU."""
        return "epochs" in self.model_options


@dataclass(frozen=True, kw_only=True)
class Cell(Settings):
    """A graph, a split, a way to choose labels, and a model. A key that does not apply is None."""

    graph: str
    graph_id: str
    labels: str = "own"  # or "louvain"
    label_seed: int | None = None
    min_class_size: int | None = None
    features: str = "own"  # or "identity" or "structural"
    scaling: str | None = None  # for counts: rows of "unit" length, or rows that "sum" to 1

    # The generator's settings, for a generated graph.
    attachment: int | None = None
    mixing: float | None = None
    separation: float | None = None
    spread: float | None = None
    community_size: int | None = None
    graph_seed: int | None = None

    split: str = "random"  # or "public"
    fold: int | None = None  # which public split, on a graph that has several
    test: float | None = None
    validation: float | None = None
    seed: int

    ranker: str
    ranker_digest: str | None = None
    ranker_options: Options = field(default_factory=Options)

    # One of these three gives the number of labels.
    label_rate: float | None = None
    pool_share: float | None = None
    budget: str | None = None  # "100", or "20C" for 20 times the number of classes

    def as_row(self) -> dict[str, Any]:
        """The keys side by side, without the options that are blank. `Cell.of` undoes this."""
        return (
            dict(zip(FIELD_KEYS, _field_values(self), strict=True)) | self.model_options | self.ranker_options
        )

    @property
    def settings(self) -> Settings:
        return Settings(model=self.model, model_digest=self.model_digest, model_options=self.model_options)

    @cached_property
    def id(self) -> str:
        """Blank keys stay out of the hash, so a key that is added later renames no stored cell."""
        decisive = {key: value for key, value in self.as_row().items() if value is not None}
        del decisive["graph"]
        for key in ("model", "ranker"):
            # A plug-in is known by its source and its function, wherever its file lies.
            decisive[key] = decisive[key].rpartition(":")[2]
        if self.features in DERIVED_VERSIONS:
            decisive["features"] = derived_name(self.features)
        return digest([PROTOCOL, decisive])


FIELD_KEYS = ("graph", *(f.name for f in fields(Cell) if f.name != "graph" and f.type is not Options))
CELL_KEYS = (*FIELD_KEYS, *MODEL_COLUMNS, *RANKER_COLUMNS)
"""The columns that every cell has in a result file."""
FUSED_KEYS = ("lr", "weight_decay", "dropout", "patience", "epochs")
"""The settings in which cells may differ and still be trained together."""
AMOUNT_KEYS = ("label_rate", "pool_share", "budget")
_field_values = attrgetter(*FIELD_KEYS)


def derived_name(name: str) -> str:
    """`name` with its versions, unless both are the first. A new version leaves stored copies unused."""
    version = DERIVED_VERSIONS[name]
    return name if PROTOCOL == version == 1 else f"{name}-v{PROTOCOL}.{version}"


def digest(value: Any) -> str:
    """A short, stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
