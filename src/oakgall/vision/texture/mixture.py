"""Cluster the windows with a Gaussian mixture, and turn their posteriors into a similarity."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oakgall.vision.arrays import Floats
from oakgall.vision.clustering import spread_seeds

# -- One Gaussian mixture for all windows: EM, with K by minimum description length.

# In squared deviations of a feature. On twelve colour pages, floors of 0.03, 0.1, 0.3 and 0.5 all gave an
# AUC of 0.94 to 0.97, but below 0.3 most searches for K ran on to the limit.
VARIANCE_FLOOR = 0.3
STARTS = 4
MAX_ROUNDS = 100
TOLERANCE = 1e-3  # nats a window: EM stops when a round gains less
NEGLIGIBLE = -50  # log of a posterior. Far smaller ones are subnormal numbers, which are slow
MAX_K = 16  # tried by the search: twice the number of inks in the paper
EARLY_STOPPING_ROUNDS = 2  # the search for K ends after so many in a row that are no better
MAX_FITTED = 4000  # windows; past that a random sample is fitted, and all are labelled


@dataclass(frozen=True, slots=True)
class Mixture:
    """K Gaussians with diagonal covariances. Each array has a row for each."""

    weights: Floats
    means: Floats
    variances: Floats

    @property
    def clusters(self) -> int:
        return len(self.weights)

    def explain(self, points: Floats) -> tuple[Floats, float]:
        """Return each point's posterior for each cluster, and the log likelihood of all the points."""
        return self.explain_powers(_powers(points))

    def explain_powers(self, powers: Floats) -> tuple[Floats, float]:
        """The same from `[x, x^2]`, in which a log density is linear: a round of EM is two products."""
        precisions = 1 / self.variances
        constant = (self.means**2 * precisions + np.log(2 * np.pi * self.variances)).sum(axis=1)
        joint = np.hstack([self.means * precisions, -precisions / 2]) @ powers.T
        joint += (np.log(self.weights) - constant / 2)[:, None]
        peak = joint.max(axis=0)
        scaled = np.exp(np.maximum(joint - peak, NEGLIGIBLE))
        total = scaled.sum(axis=0)
        return (scaled / total).T, float((peak + np.log(total)).sum())

    def description_length(self, points: Floats) -> float:
        """Return `-ln L + (free parameters / 2) ln n`, in nats (Rissanen, 1978)."""
        parameters = self.means.size + self.variances.size + self.clusters - 1
        return parameters / 2 * math.log(len(points)) - self.explain(points)[1]


def fit_mixture(points: Floats, rng: np.random.Generator, clusters: int | None = None) -> Mixture:
    """Return the mixture of `clusters` Gaussians, or of as many as describe the points most briefly."""
    if len(points) > MAX_FITTED:
        points = rng.choice(points, MAX_FITTED, replace=False)
    if clusters is not None:
        return _best_start(points, clusters, rng)
    best = _best_start(points, 1, rng)
    for count in range(2, min(MAX_K, len(points)) + 1):
        trial = _best_start(points, count, rng)
        if trial.description_length(points) < best.description_length(points):
            best = trial
        elif count - best.clusters >= EARLY_STOPPING_ROUNDS:
            break
    return best


def _powers(points: Floats) -> Floats:
    return np.hstack([points, points**2])


def _best_start(points: Floats, clusters: int, rng: np.random.Generator) -> Mixture:
    fits = [_expect_and_maximise(points, _first_guess(points, clusters, rng)) for _ in range(STARTS)]
    return max(fits, key=lambda mixture: mixture.explain(points)[1])


def _first_guess(points: Floats, clusters: int, rng: np.random.Generator) -> Floats:
    """Give each point to the nearest of some well-spread ones (k-means++ seeding)."""

    def draw(distances: Floats, _: int = 0) -> int:
        odds = distances + 1e-12  # never all zero, even if the points coincide
        return int(rng.choice(len(points), p=odds / odds.sum()))

    seeds = spread_seeds(points, points[draw(np.zeros(len(points)))], clusters, draw)
    return np.eye(clusters)[np.argmin([((points - seed) ** 2).sum(axis=1) for seed in seeds], axis=0)]


def _expect_and_maximise(points: Floats, posteriors: Floats) -> Mixture:
    powers, before = _powers(points), -math.inf
    for _ in range(MAX_ROUNDS):
        mass = posteriors.sum(axis=0)[:, None] + 1e-12
        means, squares = np.hsplit(posteriors.T @ powers / mass, 2)
        variances = np.maximum(squares - means**2, VARIANCE_FLOOR)
        mixture = Mixture(mass[:, 0] / mass.sum(), means, variances)
        posteriors, likelihood = mixture.explain_powers(powers)
        if likelihood - before < TOLERANCE * len(points):
            break
        before = likelihood
    return mixture


# -- From the windows' posteriors to a similarity: Equations 3 to 5 of Licata et al.


def segment_label(posteriors: Floats) -> int:
    """Return the cluster with the largest sum of posteriors over a segment's windows (Eq. 3)."""
    return int(posteriors.sum(axis=0).argmax())


def label_shares(labels: Sequence[int], clusters: int) -> tuple[float, ...]:
    """Return the share of a page's segments that has each label (Eq. 4)."""
    return tuple((np.bincount(labels, minlength=clusters) / len(labels)).tolist())


def similarity(p: Sequence[float], q: Sequence[float]) -> float:
    """Return `1 - sum(|p - q|) / 2`: Eq. 5, halved so that pages with no label in common score 0."""
    # The same sum, in the form that rounding cannot push below zero.
    return round(sum(map(min, p, q)), 12)
