"""The gradient descent by which all the networks are trained."""

import torch
from torch import Tensor, nn

WARM_UP = 60  # steps
COOLING = 0.6  # of all the steps


class Descent:
    """AdamW, warming up to `rate`, holding it, then cooling to nothing."""

    def __init__(self, network: nn.Module, steps: int, rate: float, *, decay: float, max_norm: float) -> None:
        network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self._network, self._max_norm = network, max_norm
        self._optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimiser, lambda step: min((step + 1) / WARM_UP, 1, (steps - step) / (COOLING * steps))
        )

    def step(self, loss: Tensor) -> None:
        self._optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self._network.parameters(), self._max_norm)
        self._optimiser.step()
        self._schedule.step()
