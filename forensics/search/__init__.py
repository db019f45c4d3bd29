"""DuckDB views on a case, and the filter that every front end shares."""
