# Four rooms, with the learning settings of Cipollone et al. (2025).
map: |
  ###########
  #gggg#yyyy#
  #gggggyyyy#
  #gggg#yyyy#
  #gggg#yyyy#
  ##g###yyyy#
  #rrrr###b##
  #rrrrbbbbb#
  #rrrr#bbbb#
  #rrrr#bbbb#
  ###########
start: [1, 9]
goal: y
max_steps: 60000
episode_limit: 50
rooms: {steps: 10000, episode_limit: 30}
grid: {discount: 0.98, learning_rate: [0.1, 0.02], exploration: [1, 0], exploration_share: 1}
