"""The work that is done for each pixel and each point, compiled."""
