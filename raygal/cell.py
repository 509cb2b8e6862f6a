"""The unit of work: one training run, named by a hash of all that decides its result."""

import hashlib
import json
from dataclasses import dataclass, fields
from functools import cached_property
from operator import attrgetter
from typing import Any

PROTOCOL = 1
"""Rises whenever a change to the code would change a cell's result."""

PUBLIC = "public"
"""As a split, the one that was published with the graph. As a ranker, that split's training nodes."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a model is trained. A key that does not apply to the model is None."""

    model: str
    model_digest: str | None = None  # a hash of a plug-in's source
    lr: float | None = None
    dropout: float | None = None
    input_dropout: float | None = None
    layers: int | None = None
    epochs: int | None = None
    hidden: int | None = None
    weight_decay: float | None = None
    patience: int | None = None
    batch_size: int | None = None
    batch_norm: bool | None = None

    @property
    def uses_torch(self) -> bool:
        """The other models are solved in one go, and always on a CPU."""
        return self.epochs is not None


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
    test: float | None = None
    validation: float | None = None
    seed: int

    ranker: str
    ranker_digest: str | None = None
    direction: str | None = None
    damping: float | None = None
    rounds: int | None = None

    # One of these three gives the number of labels.
    label_rate: float | None = None
    pool_share: float | None = None
    budget: str | None = None  # "100", or "20C" for 20 times the number of classes

    def as_row(self) -> dict[str, Any]:
        return dict(zip(CELL_KEYS, _cell_values(self), strict=True))

    @property
    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in SETTING_KEYS})

    @cached_property
    def id(self) -> str:
        """Blank keys stay out of the hash, so a key that is added later renames no stored cell."""
        decisive = {key: value for key, value in self.as_row().items() if value is not None}
        del decisive["graph"]
        for key in ("model", "ranker"):
            # A plug-in is known by its source and its function, wherever its file lies.
            decisive[key] = decisive[key].rpartition(":")[2]
        return digest([PROTOCOL, decisive])


SETTING_KEYS = tuple(field.name for field in fields(Settings))
FUSED_KEYS = ("lr", "weight_decay", "dropout", "patience", "epochs")
"""The settings in which cells may differ and still be trained together."""
ARM_KEYS = ("ranker", "ranker_digest", "direction", "damping", "rounds")
AMOUNT_KEYS = ("label_rate", "pool_share", "budget")
CELL_KEYS = ("graph", *(field.name for field in fields(Cell) if field.name != "graph"))
_cell_values = attrgetter(*CELL_KEYS)


def digest(value: Any) -> str:
    """A short, stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
