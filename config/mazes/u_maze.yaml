# GARA's U: up, over the wall, and down again.
size: [3, 3]
walls:
  - [1, 0, 1.5, 2]
start: [0, 0]
goal: [3, 0]
