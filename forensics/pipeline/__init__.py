"""Work out what a case lacks, and have Dask make it."""
