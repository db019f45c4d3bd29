"""What leaves a case: clips, annotated video and track files."""
