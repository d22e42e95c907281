# Eight rooms, with the learning settings of Cipollone et al. (2025).
map: |
  #########################
  #gggg#bbbb######ooooo####
  #gggggbbbb#pppppooooo####
  #gggg#bbbb#pppp#ooooo####
  #gggg#bbbb#pppp#ooooo####
  ###r#######pppp#o########
  #rrrr#yyyy#pppp#BBBBB#GG#
  #rrrrryyyy#ppppBBBBBBBGG#
  #rrrr#yyyyypppp#BBBBB####
  #rrrr#yyyy######BBBBB####
  #########################
start: [2, 3]
goal: G
max_steps: 300000
episode_limit: 70
rooms: {steps: 10000, episode_limit: 30}
grid: {discount: 0.98, learning_rate: [0.05, 0.01], exploration: [1, 0.1], exploration_share: 0.67}
