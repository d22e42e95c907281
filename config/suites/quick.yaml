# A first look, in a few minutes.
seeds: 2
tables:
- name: Quick
  layouts: [ball_paper01, reacher3_paper2, reacher3_trap01]
  options: {stop: first-success, max_steps: 50000}
  methods:
    distance: {guidance: distance}
    rhd: {abstraction: tip-grid, guidance: rhd}
    joint-graph: {abstraction: joint-graph, guidance: progress}
