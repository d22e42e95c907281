seeds: 2
run_reports: false
tables:
- name: Ball
  layouts: [ball_paper01]
  options: {stop: first-success, max_steps: 8000}
  methods:
    joint-graph:
- name: Toy
  command: plan
  layouts: [arms/toy_reach.yaml]
  methods:
    coarse: {abstraction: tip-grid, cell_size: 0.1}
- name: Rooms
  command: hierarchy
  layouts: [rooms4]
  methods:
    shaped: {max_steps: 6000}
- name: Maze
  command: star
  seeds: 1
  layouts: [u_maze]
  methods:
    gara: {method: gara, max_steps: 80}
