from dataclasses import replace

import numpy as np

from tests.behavior.plaza import EAST, crowd, film, train, walk


def test_breaking_into_a_run_is_too_fast_by_the_right_figure():
    rng = np.random.default_rng(0)
    model, walker = train(film(crowd(rng, 400))), walk(rng, EAST, speed=1.35, spread_m=0.1)
    turn = 2 * len(walker.ground) // 3
    runner = replace(walker, ground=np.vstack([walker.ground[:turn], walker.ground[turn::4]]))
    verdicts = model.judge(film([walker, runner], prefix="new"))
    assert verdicts.reasons == [[], ["too_fast"]]
    assert 3.3 < float(verdicts.explanation[1].split()[3]) < 4.7


def test_an_hour_left_out_of_training_is_judged_by_the_hours_beside_it():
    rng = np.random.default_rng(0)
    history = film([replace(one, hour=rng.uniform(8, 18)) for one in crowd(rng, 400)])
    model = train(history, 3600.0 * ~np.isin(np.arange(24), [3, 12]))
    visits = film([walk(rng, EAST, hour=hour) for hour in (3.2, 12.5)], prefix="new")
    assert model.judge(visits).reasons == [["unusual_hour"], []]
