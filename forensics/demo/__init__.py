"""The sample archive: three drawn cameras with ordinary traffic and planted incidents."""
