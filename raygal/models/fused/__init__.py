"""SGC and GCN, many cells in one pass, on a CPU or a GPU.

Tensors have the cells along their first axis. Nothing mixes values along that axis, so a cell's
result does not depend on its pack-mates.
"""

from collections.abc import Iterator

from raygal.models.fused.architecture import Architecture
from raygal.models.fused.training import fit
from raygal.models.pack import Fits, Pack


def sgc(pack: Pack) -> Iterator[Fits]:
    """softmax(S^layers X W + b) (Wu et al. 2019). With no layers it is logistic regression."""
    assert pack.settings.layers is not None
    return fit(pack, Architecture(hops=pack.settings.layers, widths=(pack.n_classes,)))


def gcn(pack: Pack) -> Iterator[Fits]:
    """H <- S H W + b for each layer, with ReLU and dropout between them (Kipf and Welling 2017)."""
    assert pack.settings.layers and pack.settings.hidden
    hidden = (pack.settings.hidden,) * (pack.settings.layers - 1)
    return fit(pack, Architecture(hops=1, widths=(*hidden, pack.n_classes)))
