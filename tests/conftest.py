import shutil

import pytest
from hypothesis import settings

from forensics import Case
from forensics.cli.main import run
from tests.footage_maker import Walk, film
from tests.support import dask_cluster, finish, start

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

GATE_WALKS = [Walk(3, 8), Walk(17, 23, -1), Walk(30, 35)]
YARD_WALKS = [Walk(6, 11, -1)]


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """One cluster for all tests, which spares each the start of its own."""
    with dask_cluster(tmp_path_factory.mktemp("cluster")) as address:
        yield address


@pytest.fixture
def case(tmp_path, scheduler):
    return Case(tmp_path / "case", scheduler=scheduler, author="tester")


@pytest.fixture
def footage(tmp_path):
    return tmp_path / "footage"


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """Two cameras from 09:00 UTC. At the gate, the second walk crosses a file boundary."""
    folder = tmp_path_factory.mktemp("archive")
    film(folder / "gate/20260314_090000.mp4", GATE_WALKS, 20)
    film(folder / "gate/20260314_090020.mp4", GATE_WALKS, 20, 20)
    film(folder / "yard/20260314_090000.mp4", YARD_WALKS, 20, view=1)
    return folder


@pytest.fixture(scope="session")
def first_analysis(tmp_path_factory, archive, scheduler):
    case = Case(tmp_path_factory.mktemp("analyzed") / "case", scheduler=scheduler)
    case.analyze(archive, timezone="UTC")
    return case


@pytest.fixture
def analyzed(case, first_analysis):
    """A case of the archive that a test may change."""
    shutil.copytree(first_analysis.path, case.path)
    return case


@pytest.fixture
def command(capsys):
    """Run the command line in this process, and give its status, output and messages."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The sample case. A test that changes it must work on a copy."""
    path = tmp_path_factory.mktemp("demo") / "case"
    assert finish(start("demo", "--case", path, "--no-dashboard"))[0] == 0
    return Case(path)
