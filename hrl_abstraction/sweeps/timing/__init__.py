"""`hrl timing`: how long each job takes, by each way of asking for it."""
