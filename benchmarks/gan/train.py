"""Trains a convolutional GAN on pictures of discs. Usage: train.py EPOCHS WIDTH"""

import json
import math
import os
import sys
import time
from typing import Any

import torch
from torch import nn

IMAGES, SIZE, NOISE, BATCH = 322, 32, 64, 46


def discs() -> Any:
    """Each of its own colour, place and size, on black. Values lie from -1 to 1."""
    axis = torch.linspace(-1, 1, SIZE)
    x, y, radius = torch.rand(3, IMAGES, 1, 1, 1)
    inside = (axis.view(-1, 1) - x + 0.5) ** 2 + (axis - y + 0.5) ** 2 < (0.2 + radius / 3) ** 2
    return inside * torch.rand(IMAGES, 3, 1, 1) * 2 - 1


def networks(width: int) -> tuple[Any, Any]:
    def up(inputs: int, outputs: int, *shape: int) -> list[Any]:
        return [nn.ConvTranspose2d(inputs, outputs, 4, *shape), nn.BatchNorm2d(outputs), nn.ReLU()]

    def down(inputs: int, outputs: int) -> list[Any]:
        return [nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)]

    forger = [*up(NOISE, 4 * width), *up(4 * width, 2 * width, 2, 1), *up(2 * width, width, 2, 1)]
    judge = [*down(3, width), *down(width, 2 * width), *down(2 * width, 4 * width)]
    return (
        nn.Sequential(*forger, nn.ConvTranspose2d(width, 3, 4, 2, 1), nn.Tanh()),
        nn.Sequential(*judge, nn.Conv2d(4 * width, 1, 4), nn.Flatten(0)),
    )


def weights(network: Any) -> Any:
    return nn.utils.parameters_to_vector(network.parameters()).detach()


def main() -> None:
    epochs, width = map(int, sys.argv[1:])
    torch.manual_seed(1)
    # PyTorch would count physical cores, which a guest sees differently.
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    images, pair = discs(), networks(width)
    forger, judge = pair
    optimisers = {network: torch.optim.Adam(network.parameters(), 2e-4, (0.5, 0.999)) for network in pair}
    before = [weights(network) for network in pair]

    def learn(network: Any, loss: Any) -> float:
        optimisers[network].zero_grad()
        loss.backward()
        optimisers[network].step()
        return float(loss)

    def error(pictures: Any, real: bool) -> Any:
        return nn.functional.softplus(judge(pictures) * (-1 if real else 1)).mean()

    losses, start = [], time.monotonic()
    for _ in range(epochs):
        for batch in images[torch.randperm(IMAGES)].split(BATCH):
            forged = forger(torch.randn(len(batch), NOISE, 1, 1))
            losses.append(learn(judge, error(batch, True) + error(forged.detach(), False)))
            losses.append(learn(forger, error(forged, True)))
    seconds = time.monotonic() - start

    moved = all(not torch.equal(old, weights(network)) for old, network in zip(before, pair, strict=True))
    proof = f"{len(losses)} updates on {len(images)} images, the first loss {losses[0]:.3f}"
    print(json.dumps({"seconds": seconds, "correct": moved and all(map(math.isfinite, losses)), "proof": proof}))


main()
