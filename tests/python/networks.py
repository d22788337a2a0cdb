"""A deep residual network, a transformer that is trained for a little while, and bugs to plant in them."""

import copy
import functools
import math

import torch
from torch import nn
from torch.nn import functional


class Residual(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.conv1, self.norm1 = nn.Conv2d(width, width, 3, padding=1), nn.BatchNorm2d(width)
        self.relu = nn.ReLU(inplace=True)
        self.conv2, self.norm2 = nn.Conv2d(width, width, 3, padding=1), nn.GroupNorm(4, width)

    def forward(self, x):
        y = self.norm2(self.conv2(self.relu(self.norm1(self.conv1(x)))))
        y += x
        return self.relu(y)


class Deep(nn.Module):
    def __init__(self, depth=24, width=16):
        super().__init__()
        self.stem, self.pool = nn.Conv2d(1, width, 3, padding=1), nn.MaxPool2d(2)
        self.blocks = nn.Sequential(*(Residual(width) for _ in range(depth)))
        self.up, self.head = nn.Upsample(scale_factor=2, mode="bilinear"), nn.Conv2d(width, 3, 1)
        self.gate = nn.Sigmoid()

    def forward(self, x):
        return self.gate(self.head(self.up(self.blocks(self.pool(self.stem(x))))))


class Attention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.qkv, self.softmax, self.out = (
            nn.Linear(width, 3 * width),
            nn.Softmax(-1),
            nn.Linear(width, width),
        )

    def forward(self, x, ahead=1):
        q, k, v = self.qkv(x).unflatten(-1, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        scores = q @ k.mT / math.sqrt(q.shape[-1])
        future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(ahead)
        weights = self.softmax(scores.masked_fill(future, torch.finfo(scores.dtype).min))
        return self.out((weights @ v).transpose(1, 2).flatten(2))


class Decoder(nn.Module):
    """Its second attention is PyTorch's, whose softmax no hook sees."""

    def __init__(self, width, is_fused):
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.mix = nn.MultiheadAttention(width, 4, batch_first=True) if is_fused else Attention(width)
        self.widen, self.act, self.narrow = (
            nn.Linear(width, 4 * width),
            nn.SiLU(),
            nn.Linear(4 * width, width),
        )

    def forward(self, x):
        y = self.norm1(x)
        if isinstance(self.mix, Attention):
            x = x + self.mix(y)
        else:
            future = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool).triu(1)
            x = x + self.mix(y, y, y, attn_mask=future, need_weights=False)[0]
        return x + self.narrow(self.act(self.widen(self.norm2(x))))


class Language(nn.Module):
    def __init__(self, width=48):
        super().__init__()
        self.words, self.places = nn.Embedding(24, width), nn.Parameter(torch.randn(24, width))
        self.layers = nn.Sequential(*(Decoder(width, place == 1) for place in range(3)))
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, 24)
        # As in large models, a few features are far larger than the rest.
        self.words.weight.data[:, :2] *= 12

    def forward(self, tokens):
        return self.head(self.norm(self.layers(self.words(tokens) + self.places)))


@functools.cache
def trained():
    """It learns to repeat the word three places back, which takes sharp attention."""
    torch.manual_seed(0)
    model = Language()
    optimiser = torch.optim.Adam(model.parameters(), 5e-3)
    for _ in range(200):
        tokens = torch.randint(24, (16, 24))
        optimiser.zero_grad()
        loss = functional.cross_entropy(model(tokens)[:, 3:].mT, tokens[:, :-3])
        loss.backward()
        optimiser.step()
    assert loss < 0.5
    optimiser.zero_grad()
    return model


def network(name, seed=0):
    """A model in float32, and its input."""
    model = copy.deepcopy(trained()) if name == "trained" else None
    torch.manual_seed(seed)
    if model:
        return model, torch.randint(24, (4, 24))
    return Deep(), 1 + functional.interpolate(torch.randn(2, 1, 8, 8), size=32, mode="bicubic")


def with_stretch(y, value):
    y.view(-1)[1024:1280] = value
    return y


def unbiased_layer_norm(layer, x, _):
    x = x.float()
    return (x - x.mean(-1, True)) / (x.var(-1, keepdim=True) + 1e-5).sqrt() * layer.weight + layer.bias


# The network, the module, and what it gives from itself, its input and its right output.
BUGS = [
    ("deep", "blocks.2.conv1", lambda m, x, y: functional.conv2d(x, m.weight.mT, m.bias, padding=1)),
    (
        "deep",
        "blocks.20.conv2",
        lambda m, x, y: functional.conv2d(functional.pad(x, [1] * 4, "replicate"), m.weight, m.bias),
    ),
    ("deep", "blocks.11.norm2", lambda m, x, y: functional.group_norm(x, 8, m.weight, m.bias)),
    ("deep", "blocks.7.norm1", lambda m, x, y: with_stretch(y, 0)),
    ("deep", "blocks.15.norm1", lambda m, x, y: y.roll(1, 1)),
    ("deep", "pool", lambda m, x, y: functional.avg_pool2d(x, 2)),
    (
        "deep",
        "up",
        lambda m, x, y: functional.interpolate(x, scale_factor=2, mode="bilinear", align_corners=True),
    ),
    ("deep", "gate", lambda m, x, y: functional.hardsigmoid(x)),
    ("deep", "blocks.0.relu", lambda m, x, y: y.clamp(max=2)),
    ("trained", "layers.0.mix.softmax", lambda m, x, y: x.softmax(-2)),
    ("trained", "layers.2.act", lambda m, x, y: functional.gelu(x)),
    ("trained", "layers.1.norm2", unbiased_layer_norm),
    ("trained", "layers.1.narrow", lambda m, x, y: functional.linear(x, m.weight)),
    ("trained", "layers.2.widen", lambda m, x, y: with_stretch(y, math.inf)),
    ("trained", "layers.0.mix.qkv", lambda m, x, y: y * 1.02),
    ("trained", "head", lambda m, x, y: y.roll(1, 1)),
]


def narrowed(model, x, dtype, layer=None, bug=None):
    model = copy.deepcopy(model).to(dtype)
    if layer:
        module = model.get_submodule(layer)
        right = module.forward

        def forward(given):
            output = right(given.clone()).contiguous()
            return bug(module, given, output).to(output.dtype)

        module.forward = forward
    return model, x.to(dtype) if x.is_floating_point() else x
