# Call at two offices in turn. If the door is open, go in; if someone is there, interact.
# G is the hall, r and b are the entrances, and g and y the offices.
map: |
  #####################
  #gggggg#GGGGG#yyyyyy#
  #gggggg#GGGGG#yyyyyy#
  #gggggg#GGGGG#yyyyyy#
  ####rr####GG####bb###
  #GGGrrGGGGGGGGGGbbGG#
  #GGGGGGGGGGGGGGGGGGG#
  #GGGGGGGGGGGGGGGGGGG#
  #GGGGGGGGGGGGGGGGGGG#
  #GGGGGGGGGGGGGGGGGGG#
  #####################
start: [16, 6]
goal: done
chances: {closed: 0.5, person: 0.5}
automaton:
  seek1: {r and closed: seek2, r: enter1}
  enter1: {g and person: person1, g: empty1}
  person1: {interact: seek2, otherwise: failed}
  empty1: {not interact: seek2, otherwise: failed}
  seek2: {b and closed: done, b: enter2}
  enter2: {y and person: person2, y: empty2}
  person2: {interact: done, otherwise: failed}
  empty2: {not interact: done, otherwise: failed}
  failed: {}
ground: drive
max_steps: 400000
episode_limit: 200
rooms: {steps: 10000, episode_limit: 30}
grid: {steps: 50000, episode_limit: 70, discount: 0.98, learning_rate: [0.5, 0.1], exploration: [0.6, 0.1], exploration_share: 0.75}
drive: {discount: 0.99}
