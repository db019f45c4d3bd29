import subprocess
import sys

from forensics.pipeline.cluster import Cluster
from forensics.store.folder import CaseFolder


def test_tasks_are_drawn_only_as_there_is_room(tmp_path, scheduler):
    drawn, results = [], []

    def tasks():
        for number in range(30):
            drawn.append(number)
            assert len(drawn) - len(results) <= 3  # two threads, and the one in hand
            yield -number

    with Cluster(CaseFolder(tmp_path), None, scheduler) as cluster:
        for _, result in cluster.map(abs, tasks()):
            results.append(result)
    assert sorted(results) == list(range(30))


def test_a_script_needs_no_main_guard(tmp_path, archive):
    script = "import forensics, sys\nprint(forensics.Case(sys.argv[1]).analyze(sys.argv[2]).tracks)"
    (tmp_path / "script.py").write_text(script)
    arguments = [tmp_path / "script.py", tmp_path / "case", archive / "yard"]
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300)
    assert (done.stdout, done.stderr) == ("1\n", "")
