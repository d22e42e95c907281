"""An abstraction learned from an arm's experience. Nothing here may import `world`."""
