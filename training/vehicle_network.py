"""Trains the network that finds the vehicles in one picture."""

import sys

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from collage import HEIGHT, WIDTH, Collage
from network import Layer, Network
from vehicle_pictures import Labelled

# The input is the picture's blocks of 4 by 4 pixels, as 16 channels. There is one output for each
# 8 by 8: the odds of a vehicle in its four cells, the logarithms of how many vehicles it holds and
# of their width and height, and the odds of their crowding.
LAYERS = [Layer(16), Layer(32, stride=2), Layer(32), Layer(48, stride=2), Layer(48),
          Layer(64, stride=2), Layer(64), Layer(48, kernel=1, joins=5), Layer(32, joins=3),
          Layer(16), Layer(8, kernel=1, rectified=False)]
BATCH = 32
NEW_IN_BATCH = 12  # Making a picture costs as much as learning from it, so each is used again.
POOL = 2048


def inputs_of(pictures: Tensor) -> Tensor:
    """As lib/vision/image/vehicle_map.cpp prepares them."""
    pixels = pictures.float()[:, None]
    spread, mean = torch.std_mean(pixels, (2, 3), keepdim=True)
    return functional.pixel_unshuffle((pixels - mean) / (spread + 10), 4)


def loss_of(output: Tensor, labels: Tensor) -> Tensor:
    """`labels` are those of `pool_labels`."""
    vehicle, known = labels[:, 0:4], labels[:, 4:8]
    count, width, height, crowding, measured, countable = labels[:, 8:].unbind(1)
    chance = output[:, :4].sigmoid()
    cells = functional.binary_cross_entropy_with_logits(output[:, :4], vehicle, known)
    # Overlap, picture by picture, so that small vehicles count as much as large ones.
    overlap = ((2 * (chance * vehicle * known).sum((1, 2, 3)) + 2)
               / (((chance + vehicle) * known).sum((1, 2, 3)) + 2))
    logarithm = output[:, 4].clamp(max=3)
    counts = (countable * (logarithm.exp() - count * logarithm)).mean()
    weight = measured * (count + 0.01).sqrt()
    shapes = ((output[:, 5] - width).abs() + (output[:, 6] - height).abs()
              + 3 * (output[:, 7].sigmoid() - crowding).abs())
    return (3 * cells + 1 - overlap.mean() + 3 * counts
            + 0.4 * (weight * shapes).sum() / weight.sum())


def pool_labels(labels: Tensor) -> Tensor:
    """From those of `collage.label` to one set for each output."""
    vehicle, known, share, width, height, crowding, single = labels.permute(3, 0, 1, 2)[:, :, None]
    measured = vehicle * single
    cells = [functional.pixel_unshuffle(functional.avg_pool2d(plane, 2), 2)
             for plane in (vehicle, known)]
    planes = [16 * share, width * measured, height * measured, crowding * measured, measured,
              single]
    sums = functional.avg_pool2d(torch.cat(planes, 1), 4)
    sums[:, 1:4] /= sums[:, 4:5] + 1e-6
    sums[:, 5] = sums[:, 5] == 1
    return torch.cat([*cells, sums], 1)


def samples_of(pictures: dict[str, list[Labelled]], seed: int) -> Tensor:
    collage = Collage(pictures, np.random.default_rng(seed))
    return inputs_of(torch.from_numpy(np.stack([collage.make()[0] for _ in range(256)])))


def train(pictures: dict[str, list[Labelled]], steps: int, seed: int) -> bytes:
    torch.manual_seed(seed)
    collage = Collage(pictures, np.random.default_rng(seed))
    network = Network(16, LAYERS)
    with torch.no_grad():
        network.stages[-1][0].bias[:5] = -3
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps, pct_start=0.08)
    pool = torch.zeros(POOL, HEIGHT, WIDTH, dtype=torch.uint8)
    pooled_labels = torch.zeros(POOL, 14, HEIGHT // 8, WIDTH // 8)
    recent = 0.0
    for step in range(steps):
        crops, labels = zip(*(collage.make() for _ in range(NEW_IN_BATCH)))
        places = torch.arange(step * NEW_IN_BATCH, (step + 1) * NEW_IN_BATCH) % POOL
        pool[places] = torch.from_numpy(np.stack(crops))
        pooled_labels[places] = pool_labels(torch.from_numpy(np.stack(labels)))
        made = min((step + 1) * NEW_IN_BATCH, POOL)
        batch = torch.cat([places, torch.randint(made, (BATCH - NEW_IN_BATCH,))])
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            output = network(inputs_of(pool[batch]) * torch.randn(BATCH, 1, 1, 1).mul(0.2).exp())
        loss = loss_of(output.float(), pooled_labels[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        recent += (loss.item() - recent) / min(step + 1, 200)
        if (step + 1) % max(steps // 20, 1) == 0:
            print(f"Vehicles: step {step + 1} of {steps}, loss {recent:.3f}", file=sys.stderr)
    return network.to_bytes(samples_of(pictures, seed))
