# Layouts on which the tip's shortest way is not the arm's.
seeds: 3
run_reports: false
tables:
- name: Reacher3 traps
  layouts: &traps [reacher3_trap01, reacher3_trap02, reacher3_trap03, reacher3_trap04,
    reacher3_trap05, reacher3_trap06, reacher3_trap07, reacher3_trap08, reacher3_trap09,
    reacher3_trap10, reacher3_trap11, reacher3_trap12]
  options: &options {stop: first-success, max_steps: 150000}
  methods: &methods
    distance: {guidance: distance}
    rhv: {abstraction: tip-grid, guidance: rhv}
    learned: {abstraction: learned}
    joint-graph: {abstraction: joint-graph}
- name: MARRtino5 poles
  layouts: [marrtino5_poles1, marrtino5_poles2, marrtino5_poles3, marrtino5_poles4, marrtino5_poles5]
  options: {stop: first-success, max_steps: 1000000}
  methods: *methods
- name: A second target
  command: retarget
  layouts: *traps
  options: *options
  methods:
    learned: {abstraction: learned}
