"""Four of the models in workloads.py, written by hand in PyTorch. Each gives its step function."""

import itertools

import torch
from torch import nn


def classifier_step(model, batches, device):
    """As there, each step copies its batch to the device, and fetches the loss."""
    model.to(device)
    optimizer = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    batches = itertools.cycle([(x, torch.randint(10, [len(x)])) for x in batches])

    def step():
        x, labels = (part.to(device) for part in next(batches))
        loss = nn.functional.cross_entropy(model(x), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def mlp_train(device):
    model = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 10))
    return classifier_step(model, torch.randn(64, 128, 784), device)


def cnn_train(device):
    layers = []
    for depth, filters in (1, 32), (32, 64):
        layers += nn.Conv2d(depth, filters, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)
    model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(7 * 7 * 64, 256), nn.ReLU(), nn.Linear(256, 10))
    return classifier_step(model, torch.randn(16, 64, 1, 28, 28), device)


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding, self.head = nn.Embedding(1000, 128), nn.Linear(128, 10)
        self.lstm = nn.LSTM(128, 128, batch_first=True)

    def forward(self, tokens):
        return self.head(self.lstm(self.embedding(tokens))[0][:, -1])


def lstm_train(device):
    return classifier_step(Recurrent(), torch.randint(1000, [64, 32, 50]), device)


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        blocks = [
            nn.TransformerEncoderLayer(128, 4, 512, 0, batch_first=True, norm_first=True) for _ in range(2)
        ]
        self.body, self.head = nn.Sequential(nn.Embedding(1000, 128), *blocks), nn.Linear(128, 10)

    def forward(self, tokens):
        return self.head(self.body(tokens)[:, 0])


def transformer_train(device):
    return classifier_step(Transformer(), torch.randint(1000, [64, 16, 64]), device)


WORKLOADS = [mlp_train, cnn_train, lstm_train, transformer_train]
