"""One module per command, each with a `register(commands)` that `hrl` finds by itself."""
