# Compare its rows with each other: they ran on the same machine at the same time.
seeds: 1
run_reports: false
tables:
- name: Time to first success
  layouts: [reacher3_trap01, reacher3_trap02, reacher3_trap03, reacher3_trap04, reacher3_trap05,
    reacher3_trap06, reacher3_trap07, reacher3_trap08, reacher3_trap09, reacher3_trap10,
    reacher3_trap11, reacher3_trap12]
  options: {stop: first-success, max_steps: 150000}
  methods:
    tuned: {}
    paper: {preset: paper, abstraction: tip-grid, guidance: rhv}
    bare physics: {command: physics}
- name: Steps a second
  layouts: [reacher3_trap03]
  options: {guidance: rhv, max_steps: 30000}
  methods:
    tuned: {}
    tuned over ROS: {command: launch}
    paper: {preset: paper}
- name: Planning
  command: plan
  seeds: 3
  layouts: [reacher3_trap01, reacher3_trap03, reacher3_clutter, marrtino5_poles4, marrtino6_paper5]
  methods:
    joint-graph: {}
