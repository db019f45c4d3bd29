import numpy as np

from forensics.behavior.methods import METHODS
from forensics.settings import BehaviorSettings
from tests.behavior.plaza import EAST, WEST, crowd, film, walk

ACROSS = [(-12, 16), (12, 0)]


def test_a_marked_track_excuses_its_like_and_nothing_else():
    rng = np.random.default_rng(0)

    def odd(corners, **how):
        return walk(rng, corners, **{"spread_m": 0.15, "speed": 1.35} | how)

    history = film([odd(ACROSS), odd(EAST, wait_s=40), *crowd(rng, 400)])
    later = film(
        [
            *(odd(ACROSS), odd(EAST, wait_s=45)),
            *(odd(ACROSS[::-1]), odd(ACROSS, wait_s=60), odd(WEST, wait_s=40), odd(EAST, speed=5)),
        ],
        prefix="later",
    )

    def flagged(marked):
        model = METHODS["default"].train(history, np.zeros(24), BehaviorSettings(), marked)
        return type(model).from_arrays(model.to_arrays()).judge(later).is_anomaly.tolist()

    assert flagged([]) == [True] * 6
    assert flagged(history.track_ids[:2].tolist()) == [False] * 2 + [True] * 4
