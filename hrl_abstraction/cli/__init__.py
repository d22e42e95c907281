"""The `hrl` command: argument parsing only."""
