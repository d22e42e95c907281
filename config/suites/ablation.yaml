# Each method differs in one thing from the one in its comment. No setting was tuned on these layouts.
seeds: 1
run_reports: false
tables:
- name: One thing at a time
  layouts: [reacher3_random01, reacher3_random02, reacher3_random03, reacher3_random04,
    reacher3_random05, reacher3_random06, reacher3_random07, reacher3_random08, reacher3_random09,
    reacher3_random10, reacher3_random11, reacher3_random12]
  options: {stop: first-success, max_steps: 60000}
  methods:
    gains and network: {}
    # gains and network
    gains alone: {actor: gains}
    network alone: {actor: network}
    through the model: {actions: accelerations, actor: both}
    learned map: {abstraction: learned}
    distance as reward: {guidance: distance, observes: map}
    no slope: {observes: arm, credit: short}
    # each the one before it
    no slope and long credit: {observes: arm}
    rhv on the joint graph: {abstraction: joint-graph, guidance: rhv}
    rhv on the tip grid: {abstraction: tip-grid, guidance: rhv}
    distance alone: {guidance: distance}
