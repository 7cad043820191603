"""REF and the generalization measures, for any PyTorch model.

    result = gb.torch.ref(make_model, train, dataset)
    gb.torch.measures(result.model, dataset, init=result.init)

A data set is a Dataset, a DataLoader, or a pair of tensors or arrays: the inputs, and the labels.
Both functions leave the global random generators as they were. Calls from several threads take
turns, since those generators are shared.
"""

from ._measures import measures
from ._ref import RefResult, ref

__all__ = ["RefResult", "measures", "ref"]
