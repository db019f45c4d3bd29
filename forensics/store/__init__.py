"""The case folder: immutable files, the manifest that lists the current ones, and the journal."""
