"""A linear SVM on Nyström features, whose time and memory grow linearly with the number of sequences."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from argmine._support.host import row_blocks
from argmine.kernel.factored import FactoredSequenceKernel

_SMOOTHING = 0.5  # the hinge is rounded over this much margin, so that L-BFGS can take it


def fit_nystroem(
    kernel: FactoredSequenceKernel, X: Sequence, landmarks: Sequence, signs: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit one classifier for each column of `signs`, (len(X), classifiers) of ±1.

    Returns
    -------
    coefficients : ndarray of shape (landmarks, classifiers)
        The weight of the kernel with each landmark.
    intercepts : ndarray of shape (classifiers,)
    """
    values, vectors = np.linalg.eigh(kernel(landmarks))
    kept = values > 1e-7 * values[-1]  # below this lie duplicates and rounding
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    features = np.empty((len(X), kept.sum()), np.float32)
    for rows in row_blocks(len(X), len(landmarks)):
        features[rows] = kernel(X[rows], landmarks) @ whitening
    weights, intercepts = _linear_svm(features, signs, costs)
    return whitening @ weights, intercepts


def _linear_svm(features: np.ndarray, signs: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Minimise the smoothed hinge loss. scikit-learn's LinearSVC would copy the features at four times their size."""
    # Each feature is scaled by the curvature along it, without which L-BFGS needs many times the steps.
    mean = features.mean(axis=0, dtype=np.float64).astype(np.float32)
    features -= mean
    scale = (1 + costs.mean() * np.append(np.einsum("ij,ij->j", features, features), len(features)))[:, None] ** -0.5

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        solution = flat.reshape(len(scale), -1) * scale
        weights, intercepts = solution[:-1], solution[-1]
        shortfall = np.maximum(1 - signs * (features @ weights.astype(np.float32) + intercepts), 0)
        steepness = np.minimum(shortfall / _SMOOTHING, 1)
        loss = costs @ (steepness * (shortfall - steepness * _SMOOTHING / 2)).sum(axis=1) + (weights**2).sum() / 2
        slope = -signs * steepness * costs[:, None]
        gradient = np.vstack([weights + (slope.T.astype(np.float32) @ features).T, slope.sum(axis=0)])
        return loss, (gradient * scale).ravel()

    start = np.zeros(len(scale) * signs.shape[1])
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6, "maxiter": 500})
    solution = found.x.reshape(len(scale), -1) * scale
    return solution[:-1], solution[-1] - mean @ solution[:-1]
