"""`hrl streams`: how well the nodes follow a streamed scene, measured from outside."""
