"""The verbs that set a camera up."""

from typing import TYPE_CHECKING

from forensics.api.base import Base
from forensics.case_settings import CameraSettings
from forensics.times import When

if TYPE_CHECKING:
    from forensics.pipeline.analysis import Summary


class SettingUp(Base):
    def camera_settings(self, camera: str) -> CameraSettings:
        """Change them with `dataclasses.replace`, to keep the camera's zone and frame rate."""
        return self._read(
            lambda snapshot: snapshot.manifest.settings.camera(snapshot.chosen_cameras(camera)[0])
        )

    def preview(
        self, camera: str, settings: CameraSettings, at: When | None = None, seconds: float = 10
    ) -> bytes:
        """An MP4 of what those settings would find, by default at a busy moment. Stores nothing."""
        from forensics.pipeline.camera_setup import preview

        return self._read(preview, camera, settings, at, seconds)

    def set_up_camera(self, camera: str, settings: CameraSettings) -> "Summary":
        """Store and journal a camera's settings, and analyze its footage again by them."""
        from forensics.pipeline.camera_setup import set_up_camera

        with self._cluster() as cluster:
            return set_up_camera(
                self._folder, camera, settings, self._author, cluster, self._progress
            )
