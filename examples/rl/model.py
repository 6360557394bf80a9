"""The policy: a small neural network gives each legal action a score, from a description of what it would do."""

from itertools import pairwise

import numpy as np

SIZES = np.array([1, 2, 3])  # Of a group of one rank. Larger groups count as 3.
DANGERS = [1, 2, 4, 8]  # The bounds between levels of danger, in sets that could beat a group.
FEW_CARDS = np.array([0, 1, 2, 3, 5, 8])
CONTEXT = ("unseen_ranks", "last_player", "passed", "kind", "reversed")


def describe(encoding, observations, rows, actions):
    """One row of features for each of `actions`, taken in the matching one of `rows` of `observations`."""
    part = {name: observations[:, section] for name, section in encoding.sections.items()}
    # The encoding divides each count by its largest value. This turns them back into numbers of cards.
    copies = encoding.action_ranks.max(axis=0)
    hand, unseen = (np.rint(part[name] * copies).astype(np.int8) for name in ("hand_ranks", "unseen_ranks"))
    counts = np.rint(part["counts"] * 2 * np.ceil(copies.sum() / encoding.rules.players))
    context = np.hstack([*(part[name] for name in CONTEXT), *(counts <= few for few in FEW_CARDS)])

    # A group's danger comes from the number of higher sets of its size that the unseen cards can make.
    sets = unseen[:, :, None] // SIZES
    danger = np.digitize(sets.sum(axis=1, keepdims=True) - sets.cumsum(axis=1), DANGERS)
    spent = encoding.action_ranks[actions]
    left = hand[rows] - spent
    ranks = [spent > 0, *(left >= size for size in SIZES)]
    return np.hstack([context[rows], *ranks, groups(spent, danger, rows), groups(left, danger, rows)], dtype=np.float32)


def groups(cards, danger, rows):
    """How many groups of each size and level of danger there are in each row of `cards`."""
    row, rank = cards.nonzero()
    size = np.minimum(cards[row, rank], len(SIZES)) - 1
    shape = len(cards), len(SIZES), len(DANGERS) + 1
    cells = np.ravel_multi_index((row, size, danger[rows[row], rank, size]), shape)
    return np.bincount(cells, minlength=np.prod(shape)).reshape(len(cards), -1)


def scores(encoding, network, observations):
    """The score of every action in a batch of observations, which is minus infinity where the mask forbids it.

    The features of the legal actions come with it, for training.
    """
    rows, actions = observations["action_mask"].nonzero()
    features = describe(encoding, observations["observation"], rows, actions)
    table = np.full(observations["action_mask"].shape, -np.inf, dtype=np.float32)
    table[rows, actions] = network(features)
    return table, features


class Network:
    """Layers of rectified linear units that give one number for each row. `weights` alternates matrices and biases."""

    def __init__(self, weights):
        self.weights = weights

    @staticmethod
    def untrained(sizes, random):
        weights = []
        for inputs, outputs in pairwise([*sizes, 1]):
            weights += [random.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs)]
        return Network([array.astype(np.float32) for array in weights])

    def __call__(self, features):
        self.inputs = [features]
        for matrix, bias in zip(self.weights[:-2:2], self.weights[1:-2:2], strict=True):
            self.inputs.append(np.maximum(self.inputs[-1] @ matrix + bias, 0))
        return (self.inputs[-1] @ self.weights[-2] + self.weights[-1])[:, 0]

    def gradients(self, slopes):
        """Backpropagation: from the slope of a goal for each output of the last call, its slope for each weight."""
        slopes, gradients = slopes[:, None].astype(np.float32), []
        for inputs, matrix in zip(self.inputs[::-1], self.weights[-2::-2], strict=True):
            gradients[:0] = [inputs.T @ slopes, slopes.sum(axis=0)]
            slopes = slopes @ matrix.T * (inputs > 0)
        return gradients
