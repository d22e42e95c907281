"""The episodes of a live run: written down as they happen, and scored and drawn afterwards."""
