"""Networks as lib/vision/image/network.cpp runs them: a list of convolutions."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class Layer(NamedTuple):
    channels: int
    kernel: int = 3
    stride: int = 1
    rectified: bool = True
    # The number of an earlier layer, from 1. This one's output is scaled to its size and added.
    joins: int = 0


class Network(nn.Module):
    def __init__(self, inputs: int, layers: Sequence[Layer]) -> None:
        super().__init__()
        self.layers = layers
        self.stages = nn.ModuleList()
        for layer in layers:
            stage = [nn.Conv2d(inputs, layer.channels, layer.kernel, layer.stride,
                               layer.kernel // 2, bias=not layer.rectified)]
            if layer.rectified:
                stage += [nn.BatchNorm2d(layer.channels), nn.ReLU(inplace=True)]
            self.stages.append(nn.Sequential(*stage))
            inputs = layer.channels
        self.to(memory_format=torch.channels_last)

    def forward(self, maps: Tensor) -> Tensor:
        return self.outputs_of(maps)[-1]

    def outputs_of(self, maps: Tensor) -> list[Tensor]:
        outputs = [maps.contiguous(memory_format=torch.channels_last)]
        for layer, stage in zip(self.layers, self.stages):
            maps = stage(outputs[-1])
            if layer.joins:
                joined = outputs[layer.joins]
                maps = joined + functional.interpolate(maps, joined.shape[2:], mode="bilinear")
            outputs.append(maps)
        return outputs[1:]

    def to_bytes(self, samples: Tensor) -> bytes:
        """Batch normalisation is folded into the convolutions. A layer runs in 8 bits, whose range
        is that of all but the rarest of its outputs for `samples`."""
        self.eval()
        with torch.no_grad():
            ranges = [output.flatten().topk(output.numel() // 50_000).values[-1].item()
                      for output in self.outputs_of(samples)]
        parts = [struct.pack("=I", len(self.layers))]
        for layer, stage, most in zip(self.layers, self.stages, ranges):
            fused = nn.utils.fuse_conv_bn_eval(stage[0], stage[1]) if layer.rectified else stage[0]
            parts += [struct.pack("=5If", *layer, most),
                      fused.weight.detach().permute(0, 2, 3, 1).numpy().tobytes(),
                      fused.bias.detach().numpy().tobytes()]
        return b"".join(parts)
