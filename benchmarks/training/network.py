"""Fits the network that `annotbot.codemods.inference.ranking` evaluates."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from benchmarks.training.packages import UNANNOTATED
from benchmarks.training.samples import Samples

WIDTH = 96
EPOCHS = 4
BATCH = 256
#: What a slot that the authors left as `Any` counts for. Some are truly anything, and some were not worked out.
ANY_WEIGHT = 0.3
UNANNOTATED_WEIGHT = 1.5


class Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.own = nn.Linear(inputs, WIDTH)
        self.mixed = nn.Linear(WIDTH, WIDTH)
        self.compared = nn.Linear(2 * WIDTH, WIDTH)
        self.verdict = nn.Linear(WIDTH, 2)

    def forward(self, rows: torch.Tensor, owner: torch.Tensor) -> torch.Tensor:
        own = self.mixed(self.own(rows).relu()).relu()
        best = own.new_zeros(int(owner[-1]) + 1, WIDTH).scatter_reduce(0, owner[:, None].expand_as(own), own, "amax")
        return self.verdict(self.compared(torch.cat([own, best[owner]], 1)).relu())


def fit(named: Mapping[str, Samples], epochs: int = EPOCHS) -> dict[str, np.ndarray]:
    packages = list(named.values())
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rows = torch.from_numpy(np.concatenate([package.rows for package in packages]))
    labels = torch.from_numpy(np.concatenate([package.labels for package in packages]))
    counts = torch.from_numpy(np.concatenate([package.counts for package in packages]))
    # A large package must not drown out the habits of the small ones.
    shares = [(UNANNOTATED_WEIGHT if name in UNANNOTATED else 1) / len(p.counts) ** 0.5 for name, p in named.items()]
    weights = np.concatenate([np.where(p.scored, 1, ANY_WEIGHT) * w for p, w in zip(packages, shares, strict=True)])
    weights = torch.from_numpy(weights / weights.mean()).float()
    starts = counts.cumsum(0) - counts
    network = Network(rows.shape[1])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=epochs * -(-len(counts) // BATCH))
    for _ in range(epochs):
        for slots in torch.randperm(len(counts)).split(BATCH):
            sizes = counts[slots]
            owner = torch.repeat_interleave(sizes)
            index = (starts[slots] - sizes.cumsum(0) + sizes)[owner] + torch.arange(len(owner))
            logits = network(rows[index].float(), owner)
            weight = weights[slots][owner, None]
            loss = nn.functional.binary_cross_entropy_with_logits(logits, labels[index].float(), weight)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    fitted = {name: values.numpy().astype(np.float16) for name, values in network.state_dict().items()}
    return fitted | {"calibrated.weight": np.eye(2, dtype=np.float16), "calibrated.bias": np.zeros(2, np.float16)}
