"""The Python interface: a `Case`, with the same verbs as the command line.

Each verb imports what it needs when it is called, so that a search does not wait for Dask or numba.
"""

from forensics.api.analyzing import Analyzing
from forensics.api.exporting import Exporting
from forensics.api.modelling import Modelling
from forensics.api.searching import Searching
from forensics.api.setting_up import SettingUp
from forensics.api.verifying import verify
from forensics.pipeline.progress import Progress

__all__ = ["Case", "Progress", "verify"]


class Case(Analyzing, Searching, Modelling, Exporting, SettingUp):
    """A case folder. `analyze` and `import_tracks` make it if it does not exist.

    Work runs on `workers` local processes (by default one for each core), or on the Dask cluster
    at `scheduler`. `author` signs journal entries, and is the login name by default.
    """
