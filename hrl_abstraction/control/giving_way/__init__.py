"""What a live controller chooses among, and by what."""
