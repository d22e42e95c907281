"""What `import hrl_abstraction` offers. The commands call the same functions."""
