import numpy as np

from forensics.footage.views import find_moves, same_view
from forensics.records.footage import Recording
from forensics.times import HOUR_US


def view(seed, gain=1.0, covered=0):
    picture = np.random.default_rng(seed).uniform(60, 180, (24, 32)) * gain
    picture[:, :covered] = 10
    return picture.astype(np.uint8).tobytes()


def moves(*views):
    files = [
        Recording(str(hour), start_us=hour * HOUR_US, first_view=each, last_view=each)
        for hour, each in enumerate(views)
    ]
    return [after.path for _, after in find_moves(files)]


def test_light_and_a_large_passer_by_do_not_change_a_view():
    assert same_view(view(0), view(0, gain=0.3, covered=14))
    assert not same_view(view(0), view(1))


def test_a_camera_has_moved_only_if_its_old_view_never_comes_back():
    day, night, elsewhere, dark = view(0), view(1), view(2), view(0, gain=0)
    assert moves(day, night, day, night, day) == []
    assert moves(day, day, dark) == []
    assert moves(day, night, day, elsewhere, elsewhere) == ["3"]
