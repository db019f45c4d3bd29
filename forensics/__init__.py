"""Find out what happened in recorded CCTV."""
