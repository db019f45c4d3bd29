import shutil
from datetime import datetime, timedelta

import numpy as np
import pytest

from forensics import Case

# The clocks go forward on Sunday 29 March. Each walk is a start and a corner every ten seconds.
WALKS = {
    "through": ("2026-03-24T23:30:00+00:00", [(20, 200), (300, 200), (580, 200)]),
    "back": ("2026-03-25T05:59:50+00:00", [(580, 210), (300, 210), (20, 210)]),
    "waits": ("2026-03-25T12:00:00+00:00", [(20, 220), *[(200, 220)] * 4, (20, 220)]),
    "round": ("2026-03-27T21:30:00+00:00", [(20, 380), (300, 380), (580, 380)]),
    "summer": ("2026-03-31T21:30:00+00:00", [(500, 20), (500, 120), (500, 390)]),
}
PLACES = {
    "rack": [(150, 150), (250, 150), (250, 260), (150, 260)],
    "exit": [(540, 150), (600, 150), (600, 260), (540, 260)],
    "gate": [(350, 100), (350, 300)],
}


@pytest.fixture(scope="session")
def first_yard(tmp_path_factory, scheduler):
    folder, lines = tmp_path_factory.mktemp("yard"), ["track_id,time,x,y"]
    for name, (start, corners) in WALKS.items():
        for second in range(10 * len(corners) - 9):
            x, y = (np.interp(second / 10, range(len(corners)), a) for a in np.transpose(corners))
            time = datetime.fromisoformat(start) + timedelta(seconds=second)
            lines.append(f"{name},{time.isoformat()},{x},{y}")
    (folder / "walks.csv").write_text("\n".join(lines))
    case = Case(folder / "case", scheduler=scheduler, author="tester")
    case.import_tracks(folder / "walks.csv", "yard", timezone="Europe/London")
    for name, corners in PLACES.items():
        case.add_place(name, "yard", corners)
    return case


@pytest.fixture
def yard(case, first_yard):
    """Five imported walks, two areas and a line, which a test may change."""
    shutil.copytree(first_yard.path, case.path)
    return case
