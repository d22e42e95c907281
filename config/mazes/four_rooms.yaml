# GARA's four rooms: one door, half a unit wide, leads to the right side.
size: [3, 3]
walls:
  - [1, 0, 1.5, 1.5]
  - [1, 2, 1.5, 3]
  - [0, 1, 0.5, 1.5]
start: [0, 0]
goal: [3, 0]
