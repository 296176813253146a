"""Estimating every candidate's accuracy from few replies, by what the candidates have in common.

A reply's score, 1 or 0, is taken to be

    mean + the effects of its candidate's levels + the candidate's own + the instance's + noise.

This is ridge regression with one penalty for each kind of effect. The penalties are fitted to the
replies (empirical Bayes, by MacKay's updates), so the factors count only as far as they matter.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

# For levels, candidates and instances: the spread of effects that the fit starts from and leans
# towards, on the scale of accuracy, and how many well-measured effects that guess counts for.
# Levels must earn their influence, or chance would outweigh a single candidate that stands out.
_GUESSED_SPREADS = np.array([0.03, 0.1, 0.25])
_GUESS_WEIGHTS = np.array([0.2, 10, 1])
_LEAST_NOISE = 1e-3
_UPDATES = 4
# As good as no penalty, but it keeps the equations solvable.
_FREE = 100.0


@dataclass(frozen=True)
class Scores:
    """[replies] each: whose reply it is, to which instance, and 1 where it is right."""

    candidate: np.ndarray
    instance: np.ndarray
    right: np.ndarray


class FactorModel:
    """Fitted when made. `levels` is [candidates, factors]: the index of each candidate's levels.

    Attributes:
        accuracy: [candidates] the estimate for each, also for one with no reply.
    """

    def __init__(self, levels: np.ndarray, scores: Scores) -> None:
        self._scores, self._levels = scores, levels
        by_candidate = [np.unique(column, return_inverse=True)[1] for column in levels.T]
        # A block of columns for the mean, for each factor, for the candidates and the instances.
        by_candidate = [np.zeros(len(levels), int), *by_candidate, np.arange(len(levels))]
        instances = np.unique(scores.instance, return_inverse=True)[1]
        self._sizes = np.array([codes.max() + 1 for codes in (*by_candidate, instances)])
        self._starts = np.cumsum(self._sizes) - self._sizes
        by_reply = [*(codes[scores.candidate] for codes in by_candidate), instances]
        self._design = _one_hot(by_reply, self._starts, self._sizes.sum())
        larger = self._block(-2 if self._sizes[-2] > self._sizes[-1] else -1)
        self._equations = _NormalEquations(self._design, larger)
        self._fit_variances()
        candidates = _one_hot(by_candidate, self._starts[:-1], self._sizes.sum())
        self.accuracy = candidates @ self._solve(self._variances)

    def level_effects(self, clusters: np.ndarray) -> list[dict[int, tuple[float, float]]]:
        """For each factor, each level's distance from the factor's mean, and its standard error.

        A level's effect is not shrunk, and includes the mean of its candidates' own. `clusters` is
        [instances]: replies in one cluster are not independent. The error is the larger of the
        model's and the cluster-robust one.
        """
        effects = self._solve(np.array([_FREE, *self._variances[1:]]))
        residuals = self._scores.right - self._design @ effects
        groups = np.unique(clusters[self._scores.instance], return_inverse=True)[1]
        by_cluster = csr_array((residuals, (groups, np.arange(len(groups))))) @ self._design

        found = []
        for block, column in enumerate(self._levels.T, start=1):
            levels = np.unique(column)
            members = column[:, None] == levels
            contrasts = np.zeros((len(effects), len(levels)))
            contrasts[self._block(block)] = np.eye(len(levels))
            contrasts[self._block(-2)] = members / members.sum(0)
            contrasts -= contrasts.mean(1, keepdims=True)
            influence = self._equations.solve(contrasts)
            modelled = self._noise * (contrasts * influence).sum(0)
            robust = ((by_cluster @ influence) ** 2).sum(0)
            errors = np.sqrt(np.maximum(modelled, robust))
            pairs = zip((effects @ contrasts).tolist(), errors.tolist(), strict=True)
            found.append(dict(zip(levels.tolist(), pairs, strict=True)))
        return found

    def _fit_variances(self) -> None:
        right, guesses = self._scores.right, _GUESSED_SPREADS**2
        self._variances, self._noise = guesses, max(float(right.var()), _LEAST_NOISE)
        kinds = self._starts[[1, -2, -1]]
        for _ in range(_UPDATES):
            effects = self._solve(self._variances)
            # How many effects of each kind the replies determine.
            determined = 1 - self._penalties(self._variances) * self._equations.diagonal()
            measured, squares = (np.add.reduceat(own, kinds) for own in (determined, effects**2))
            self._variances = (squares + _GUESS_WEIGHTS * guesses) / (measured + _GUESS_WEIGHTS)
            misfit = float(((right - self._design @ effects) ** 2).sum())
            self._noise = max(misfit / max(1, len(right) - determined.sum()), _LEAST_NOISE)

    def _penalties(self, variances: np.ndarray) -> np.ndarray:
        """For each column, from the variances of levels, candidates and instances."""
        counts = [1, self._sizes[1:-2].sum(), *self._sizes[-2:]]
        return np.repeat(self._noise / np.array([_FREE, *variances]), counts)

    def _solve(self, variances: np.ndarray) -> np.ndarray:
        self._equations.penalize(self._penalties(variances))
        return self._equations.solve((self._design.T @ self._scores.right)[:, None])[:, 0]

    def _block(self, index: int) -> slice:
        return slice(self._starts[index], self._starts[index] + self._sizes[index])


class _NormalEquations:
    """X'X + diag(penalties). The block `large` is diagonal, so only the rest is inverted."""

    def __init__(self, design: csr_array, large: slice) -> None:
        gram = (design.T @ design).tocsr()
        self._large = np.zeros(design.shape[1], dtype=bool)
        self._large[large] = True
        rest = gram[~self._large]
        self._among_rest = rest[:, ~self._large].toarray()
        self._between = rest[:, large].toarray()
        self._counts = gram.diagonal()[large]

    def penalize(self, penalties: np.ndarray) -> None:
        self._pivots = self._counts + penalties[self._large]
        self._scaled = self._between / self._pivots
        schur = self._among_rest + np.diag(penalties[~self._large]) - self._scaled @ self._between.T
        self._inverse = np.linalg.inv(schur)

    def solve(self, targets: np.ndarray) -> np.ndarray:
        """For [columns, K] right-hand sides."""
        large, solution = self._large, np.empty_like(targets)
        solution[~large] = rest = self._inverse @ (targets[~large] - self._scaled @ targets[large])
        solution[large] = targets[large] / self._pivots[:, None] - self._scaled.T @ rest
        return solution

    def diagonal(self) -> np.ndarray:
        """Of the inverse."""
        diagonal = np.empty(len(self._large))
        diagonal[~self._large] = self._inverse.diagonal()
        coupled = ((self._inverse @ self._scaled) * self._scaled).sum(0)
        diagonal[self._large] = 1 / self._pivots + coupled
        return diagonal


def _one_hot(codes: list[np.ndarray], starts: np.ndarray, width: int) -> csr_array:
    columns = (np.stack(codes, axis=1) + starts).ravel()
    ends = np.arange(0, len(columns) + 1, len(codes))
    return csr_array((np.ones(len(columns)), columns, ends), shape=(len(codes[0]), width))
