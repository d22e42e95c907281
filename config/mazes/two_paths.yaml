# A long, wide route over the block, and a short, narrow one under it.
size: [6, 6]
walls:
  - [1.5, 0.4, 4.5, 4.5]
start: [0.5, 1.5]
goal: [5.5, 1.5]
