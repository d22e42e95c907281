"""`hrl robot import`: a profile and a first scenario for the user's own arm."""
