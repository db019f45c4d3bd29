import numpy as np
import pytest

from tests.behavior.plaza import crowd, film, train, walk


@pytest.mark.parametrize(("others", "repeats"), [(100, 4), (300, 4), (300, 10), (1500, 25)])
def test_an_odd_route_stays_near_the_top_however_often_it_is_taken(others, repeats):
    rng = np.random.default_rng(1)
    odd = [walk(rng, [(-12, 16), (12, 0)]) for _ in range(repeats)]
    tracks = film([*odd, *crowd(rng, others)])
    verdicts = train(tracks).judge(tracks)
    assert (verdicts.score[repeats:] > verdicts.score[:repeats].min()).mean() < 0.1
    assert f"only {repeats} of" in verdicts.explanation[0]
