"""The eigenface method of Turk and Pentland, for any kind of labelled sample."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .pca import Components, pca

KEPT_SHARE = 0.99  # of the gallery's variance; the rest is mostly noise
FAR_KIN = 0.75  # a quantile above the median, as galleries tend to hold near duplicates
LIKELY_DEVIATIONS = 3.0  # along a mode; a blank picture is near the subspace, but far out in it
FOLDS = 5  # groups of labels that take turns as strangers
KIND_MARGIN = 1.25  # over the farthest stranger, as a gallery shows only some of its kind


class Verdict(Enum):
    """What a sample is to the gallery."""

    KNOWN = "known"
    UNKNOWN = "unknown"  # near the subspace, far from every label
    FOREIGN = "not of this kind"  # far from the subspace


class Recognition(NamedTuple):
    """The gallery sample nearest to a query. Distances are root mean squares over features."""

    verdict: Verdict
    label: str
    nearest: int  # which sample of the gallery
    distance: float  # from that sample's projection
    off_subspace: float


class Gallery:
    """Labelled samples (samples, features) in their principal subspace."""

    def __init__(self, samples: Floats, labels: Sequence[str]) -> None:
        if len(set(labels)) < 2:
            raise InputError("a gallery needs two labels or more, to learn how far apart they are")
        self.labels = np.array(labels)
        self.subspace = pca(samples, share=KEPT_SHARE)
        self._scores = self.subspace.project(samples)
        self.label_limit = self._between_kin_and_strangers(samples)
        self.kind_limit = KIND_MARGIN * self._farthest_stranger(samples)

    def match(self, sample: Floats) -> Recognition:
        """Return the nearest label, and whether the sample is near enough to bear it."""
        distances = self._distances(sample)
        off_subspace = float(_off_subspace(self.subspace, sample))
        nearest = int(distances.argmin())
        if off_subspace > self.kind_limit:
            verdict = Verdict.FOREIGN
        else:
            verdict = Verdict.KNOWN if distances[nearest] <= self.label_limit else Verdict.UNKNOWN
        label = str(self.labels[nearest])
        return Recognition(verdict, label, nearest, float(distances[nearest]), off_subspace)

    def _distances(self, sample: Floats) -> Floats:
        """Return how far `sample` is from the projection of each sample of the gallery."""
        scores = self.subspace.project(sample)
        along = np.linalg.norm(self._scores - scores, axis=1) / np.sqrt(len(sample))
        across = _root_mean_square(sample - self.subspace.reconstruct(scores))
        return np.asarray(np.hypot(along, across))

    def _between_kin_and_strangers(self, samples: Floats) -> float:
        """Return the distance midway between a far sample of one's label and the next label."""
        kin, strangers = [], []
        for index, sample in enumerate(samples):
            distances = self._distances(sample)
            distances[index] = np.inf
            same = self.labels == self.labels[index]
            strangers.append(distances[~same].min())
            if same.sum() > 1:
                kin.append(distances[same].min())
        return float(np.quantile(kin or [0.0], FAR_KIN) + np.median(strangers)) / 2

    def _farthest_stranger(self, samples: Floats) -> float:
        """Return how far samples lie from a subspace that was fitted without their label."""
        folds = np.unique(self.labels, return_inverse=True)[1] % FOLDS
        return max(
            float(_off_subspace(pca(samples[~held], share=KEPT_SHARE), samples[held]).max())
            for held in (folds == fold for fold in np.unique(folds))
        )


def _off_subspace(subspace: Components, samples: Floats) -> Floats:
    """Return the distance from the part of the subspace that its own samples make likely."""
    reach = LIKELY_DEVIATIONS * np.sqrt(subspace.variances)
    return _root_mean_square(
        samples - subspace.reconstruct(subspace.project(samples).clip(-reach, reach))
    )


def _root_mean_square(differences: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(differences**2, axis=-1)))
