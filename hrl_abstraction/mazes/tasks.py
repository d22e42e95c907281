"""The names of the ant's tasks. Any other maze is a point maze in a file."""

ANT_TASKS = ("ant_maze", "ant_fall", "ant_maze_cam")
