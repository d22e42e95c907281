# The learner's half of Table 1 of Cipollone et al. (2025). The other is in optimiser.yaml.
seeds: 3
run_reports: false
tables:
- name: Table 1
  layouts: [reacher3_table1_env1, reacher3_table1_env2, reacher3_table1_env3, reacher3_table1_env4,
    reacher3_table1_env5]
  methods:
    rhv: {abstraction: tip-grid, guidance: rhv}
