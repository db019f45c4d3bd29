"""What leaves a case: clips, synopses, track files and evidence packages, and their checks."""
