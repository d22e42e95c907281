# rooms8 with two doors in the graph that the map lacks: p-G and b-p.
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
graph: [g-b, g-r, r-y, y-p, p-o, o-B, p-B, B-G, p-G, b-p]
max_steps: 400000
episode_limit: 100
rooms: {steps: 10000, episode_limit: 30}
grid: {discount: 0.98, learning_rate: [0.05, 0.01], exploration: [1, 0.1], exploration_share: 0.75}
