# The optimiser on the shared layouts, and the default policy against it.
seeds: 1
run_reports: false
tables:
- name: Reacher3
  command: optimize
  layouts: &traps [reacher3_trap01, reacher3_trap02, reacher3_trap03, reacher3_trap04,
    reacher3_trap05, reacher3_trap06, reacher3_trap07, reacher3_trap08, reacher3_trap09,
    reacher3_trap10, reacher3_trap11, reacher3_trap12]
  methods: &solvers
    FATROP: {solver: fatrop}
    IPOPT: {solver: ipopt}
    FATROP, cold: {solver: fatrop, guess: cold, time_limit: 20}
- name: MARRtino5
  command: optimize
  layouts: [marrtino5_poles1, marrtino5_poles2, marrtino5_poles3, marrtino5_poles4, marrtino5_poles5]
  methods: *solvers
- name: Table 1
  command: optimize
  layouts: [reacher3_table1_env1, reacher3_table1_env2, reacher3_table1_env3, reacher3_table1_env4,
    reacher3_table1_env5]
  methods:
    tuned weights: {}
    paper weights: {weights: paper}
    paper weights, cold: {weights: paper, guess: cold, time_limit: 20}
- name: Equal speed
  command: compare
  layouts: *traps
  methods:
    default: {}
