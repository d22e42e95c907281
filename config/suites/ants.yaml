# STAR on the ant's three tasks, at fixed budgets. This takes hours: see docs/star.md.
seeds: 3
run_reports: true
tables:
- name: Ant Maze
  command: star
  layouts: [ant_maze]
  options: &maze {stop: budget, max_steps: 500000}
  methods: {tuned: {}}
- name: Ant Maze, trained on
  command: star
  layouts: [ant_maze]
  options: &long {stop: budget, max_steps: 1000000}
  methods: {tuned: {}}
- name: Ant Fall
  command: star
  layouts: [ant_fall]
  options: &fall {stop: budget, max_steps: 2000000}
  methods: {tuned: {}}
- name: Ant Maze Cam
  command: star
  layouts: [ant_maze_cam]
  options: &cam {stop: budget, max_steps: 1500000}
  methods: {tuned: {}}
- name: Controls on Ant Maze
  command: star
  seeds: 1
  layouts: [ant_maze]
  options: *maze
  methods: &controls
    no refinement: {refinement: false}
    halving only: {cuts: halving}
    no Tutor: {method: gara}
    no Commander: {commander: none}
- name: Controls on Ant Fall
  command: star
  seeds: 1
  layouts: [ant_fall]
  options: *fall
  methods: *controls
- name: Controls on Ant Maze Cam
  command: star
  seeds: 1
  layouts: [ant_maze_cam]
  options: *cam
  methods: *controls
- name: As published
  command: star
  seeds: 1
  layouts: [ant_maze]
  options: *long
  methods: {paper: {preset: paper}}
