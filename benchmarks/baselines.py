"""The same cells as a competent user would train them without raygal.

Each function trains one model on a graph's scaled features, and returns the class of every node.
"""

import warnings
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout
from torch_geometric.nn import GCNConv, SGConv
from torch_geometric.utils import to_torch_csr_tensor

from raygal.cell import Settings
from raygal.graph import Graph
from raygal.measures.propagation import propagate
from raygal.models.fused.draws import glorot

warnings.filterwarnings("ignore", "Sparse (CSR|invariant)")


class Data(NamedTuple):
    x: Tensor | None
    edges: Tensor
    y: Tensor
    n_classes: int

    @classmethod
    def of(cls, view: Graph, labels: np.ndarray, device: str = "cpu", csr: bool = False) -> "Data":
        """With `csr`, the edges are the sparse matrix that PyG multiplies fastest on large graphs."""
        x = None if view.features is None else torch.tensor(sparse.csr_array(view.features).toarray())
        edges = torch.tensor(np.array(view.adjacency.nonzero()), dtype=torch.int64, device=device)
        edges = to_torch_csr_tensor(edges, size=view.n_nodes) if csr else edges
        y = torch.tensor(labels, dtype=torch.int64, device=device)
        return cls(None if x is None else x.to(device), edges, y, int(labels.max()) + 1)


def pyg_sgc(data: Data, train: Tensor, settings: Settings) -> Tensor:
    model = SGConv(data.x.shape[1], data.n_classes, K=settings.layers, cached=True).to(train.device)
    optimiser = torch.optim.Adam(model.parameters(), lr=settings.lr, weight_decay=settings.weight_decay)
    for _ in range(settings.epochs):
        optimiser.zero_grad()
        cross_entropy(model(data.x, data.edges)[train], data.y[train]).backward()
        optimiser.step()
    with torch.no_grad():
        return model(data.x, data.edges).argmax(1)


def propagated(view: Graph, data: Data, hops: int) -> Data:
    """For `tuned_sgc`: propagation happens once for all cells, and is not timed."""
    return data._replace(x=torch.tensor(propagate(view, data.x.cpu().numpy(), hops), device=data.x.device))


def tuned_sgc(data: Data, train: Tensor, settings: Settings) -> Tensor:
    model = torch.nn.Linear(data.x.shape[1], data.n_classes, device=train.device)
    optimiser = torch.optim.Adam(model.parameters(), lr=settings.lr, weight_decay=settings.weight_decay)
    x, y = data.x[train], data.y[train]
    for _ in range(settings.epochs):
        optimiser.zero_grad()
        cross_entropy(model(x), y).backward()
        optimiser.step()
    with torch.no_grad():
        return model(data.x).argmax(1)


class GCN(torch.nn.Module):
    """Two layers. Without features, the first layer's weights are an embedding of the nodes."""

    def __init__(self, data: Data, settings: Settings) -> None:
        super().__init__()
        self.data, self.rate = data, settings.dropout
        self.first = GCNConv(1 if data.x is None else data.x.shape[1], settings.hidden, cached=True)
        self.second = GCNConv(settings.hidden, data.n_classes, cached=True)
        if data.x is None:
            self.first.lin = torch.nn.Identity()
            self.first.embedding = torch.nn.Parameter(_start(0, len(data.y), settings.hidden))
        else:
            self.first.lin.weight.data.copy_(_start(0, data.x.shape[1], settings.hidden).T)
        self.second.lin.weight.data.copy_(_start(1, settings.hidden, data.n_classes).T)

    def forward(self) -> Tensor:
        x = self.first.embedding if self.data.x is None else self.data.x
        hidden = dropout(self.first(x, self.data.edges).relu(), self.rate, self.training)
        return self.second(hidden, self.data.edges)


def _start(layer: int, *shape: int) -> Tensor:
    """raygal's draw for torch's seed. On Amazon-Photo, one draw can score 25 points below another."""
    return torch.tensor(glorot(torch.initial_seed(), layer, shape))


def pyg_gcn(data: Data, train: Tensor, settings: Settings) -> Tensor:
    model = GCN(data, settings).to(train.device)
    first = {"params": model.first.parameters(), "weight_decay": settings.weight_decay}
    optimiser = torch.optim.Adam([first, {"params": model.second.parameters()}], lr=settings.lr)
    for _ in range(settings.epochs):
        optimiser.zero_grad()
        cross_entropy(model()[train], data.y[train]).backward()
        optimiser.step()
    with torch.no_grad():
        return model.eval()().argmax(1)
