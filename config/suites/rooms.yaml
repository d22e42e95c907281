# Figures 2, 3 and 5 of Cipollone et al. (2025).
seeds: 10
tables:
- name: Rooms
  command: hierarchy
  layouts: [rooms4, rooms8]
  methods:
    Algorithm 1: {}
    return-invariant: {shaping: return-invariant}
    Q-learning: {shaping: none}
    Delayed Q-learning: {shaping: none, learner: delayed-q}
- name: Faulty graphs
  command: hierarchy
  layouts: [rooms8_faulty_b, rooms8_faulty_c]
  methods:
    Algorithm 1: {}
- name: Office
  command: hierarchy
  seeds: 3
  layouts: [office]
  methods:
    Algorithm 1: {}
    Dueling DQN: {shaping: none}
