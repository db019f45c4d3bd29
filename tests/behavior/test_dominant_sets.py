import tracemalloc
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from forensics.behavior.clusterer import DominantSets
from forensics.behavior.dominant_sets import dominant_set, squared_distances


@parametrize_with_checks([DominantSets()])
def test_estimator_checks(estimator, check):
    check(estimator)


def solve(affinity, available=None):
    available = np.ones(len(affinity), bool) if available is None else available
    weights = np.zeros(len(affinity))
    weights[available.argmax()] = 1
    cohesion = dominant_set(affinity, available, weights, affinity @ weights)
    return weights, cohesion


def random_graph(seed, size):
    upper = np.triu(np.random.default_rng(seed).random((size, size), np.float32), 1)
    return upper + upper.T


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(2, 7))
def test_the_dynamics_end_in_a_dominant_set_by_the_definition(seed, size):
    affinity = random_graph(seed, size)

    @cache
    def weight(members, i):
        """Pavan and Pelillo's recursive weight of vertex i in a set."""
        rest = members - {i}
        if not rest:
            return 1.0
        return sum(
            (affinity[j, i] - affinity[j, list(rest)].mean()) * weight(rest, j) for j in rest
        )

    weights, cohesion = solve(affinity)
    found = frozenset(np.flatnonzero(weights).tolist())
    inside = np.array([weight(found, i) for i in sorted(found)])
    assert (inside > 0).all()
    assert all(weight(found | {i}, i) < 1e-6 for i in set(range(size)) - found)
    assert weights[sorted(found)] == pytest.approx(inside / inside.sum(), abs=1e-3)
    assert cohesion == pytest.approx(weights @ affinity @ weights, abs=1e-5)


def test_the_set_of_an_unweighted_graph_is_a_clique():
    affinity = np.zeros((6, 6), np.float32)
    affinity[:4, :4] = 1 - np.eye(4)
    affinity[3, 4] = affinity[4, 3] = affinity[4, 5] = affinity[5, 4] = 1
    weights, cohesion = solve(affinity)
    assert weights == pytest.approx([0.25] * 4 + [0, 0], abs=1e-4)
    assert cohesion == pytest.approx(1 - 1 / 4)


def test_peeled_vertices_stay_out():
    available = np.arange(12) % 2 == 1
    weights, _ = solve(random_graph(0, 12), available)
    assert weights[available].sum() == pytest.approx(1)


def test_distances_agree_with_the_obvious_version():
    first, second = np.random.default_rng(0).random((2, 9, 5), np.float32)
    obvious = ((first[:, None] - second) ** 2).sum(axis=2)
    assert squared_distances(first, second) == pytest.approx(obvious, rel=1e-5)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e9])
@pytest.mark.parametrize("count", [2, 5, 9])
def test_it_finds_the_number_of_clusters_at_any_scale(count, unit):
    points, truth = make_blobs(80 * count, centers=10 * np.eye(count, 10), random_state=count)
    found = DominantSets().fit((points + 1e4) * unit)
    assert found.n_clusters_ == count
    assert adjusted_rand_score(truth, found.labels_) > 0.98


def test_a_cluster_too_small_for_the_sample_is_found_in_little_memory():
    points, truth = make_blobs([30_000, 20_000, 40], centers=20 * np.eye(3, 8), random_state=0)
    tracemalloc.start()
    labels = DominantSets(sample_size=500).fit_predict(points)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.median(labels[truth == 2]) == 2
    assert adjusted_rand_score(truth, labels) > 0.99
    assert peak_bytes < 50e6


def test_far_points_are_noise_and_copies_are_a_cluster():
    points = np.vstack([np.random.default_rng(0).normal(size=(100, 4)), 50 * np.eye(4)])
    assert DominantSets().fit_predict(points)[100:].tolist() == [-1] * 4
    assert DominantSets().fit_predict(np.ones((10, 2))).tolist() == [0] * 10
    assert (
        DominantSets().fit_predict(np.repeat(np.eye(2), 10, axis=0)).tolist() == [0] * 10 + [1] * 10
    )
