"""Label propagation (Zhu and Ghahramani, 2002), from PyG."""

import torch
from pydantic import Field, PositiveInt
from torch_geometric.nn.models import LabelPropagation as Propagation

from graphllm.methods.base import Baseline
from graphllm.methods.baselines.base import NodeMethod, best_class, class_names, source_of
from graphllm.tasks.workload import Workload


class LabelPropagation(NodeMethod, Baseline):
    """Spreads the visible classes along the edges. It abstains where none reaches the target."""

    steps: PositiveInt = 50
    alpha: float = Field(0.9, gt=0, le=1)

    def predict(self, workload: Workload, task: str) -> list[str | None]:
        source, propagate = source_of(workload), Propagation(self.steps, self.alpha)
        scores = [
            propagate(view.one_hot_labels(len(source.class_names)), view.edge_index)[view.targets]
            for view in self._views(workload, task)
        ]
        return class_names(source, best_class(torch.cat(scores)))
