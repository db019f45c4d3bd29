"""Make the sample archive and analyze it."""

from functools import partial
from pathlib import Path

from forensics.case_settings import CaseSettings
from forensics.demo.scene import camera_names
from forensics.errors import UsageError
from forensics.pipeline.analysis import Summary, analyze
from forensics.pipeline.choices import machine_zone
from forensics.pipeline.cluster import Cluster
from forensics.pipeline.progress import Progress
from forensics.requests import Choices
from forensics.store.files import writing
from forensics.store.folder import CaseFolder
from forensics.store.manifest import Manifest

FOOTAGE_FOLDER = "sample-footage"


def make_sample_case(path: Path, progress: Progress) -> Summary:
    """The footage goes inside the case, so that deleting one folder undoes the demo."""
    case = CaseFolder(path)
    footage = case / FOOTAGE_FOLDER
    with Cluster(case, None, None) as cluster:
        with case.locked(lambda: Manifest(CaseSettings(machine_zone()))) as manifest:
            if manifest.cameras and not footage.exists():
                raise UsageError(f"{path} is a real case. Give the demo a folder of its own.")
            progress.begin("Making sample footage", len(camera_names()), "cameras")
            for _ in cluster.complete(
                partial(_film, footage), camera_names(), "making the footage"
            ):
                progress.advance(1)
        return analyze(case, Choices(footage), cluster, progress)


def _film(footage: Path, camera: str) -> None:
    import cv2

    from forensics.demo.archive import write_camera

    cv2.setNumThreads(1)
    with writing(footage):
        write_camera(camera, footage)
