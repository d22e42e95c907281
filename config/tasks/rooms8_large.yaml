# rooms8 with 12 times the cells, and every setting left to its default.
map: |
  ####################################################################################################
  ####################################################################################################
  ####################################################################################################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb########################oooooooooooooooooooo################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb########################oooooooooooooooooooo################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb########################oooooooooooooooooooo################
  ####ggggggggggggggggggggbbbbbbbbbbbbbbbb####ppppppppppppppppppppoooooooooooooooooooo################
  ####ggggggggggggggggggggbbbbbbbbbbbbbbbb####ppppppppppppppppppppoooooooooooooooooooo################
  ####ggggggggggggggggggggbbbbbbbbbbbbbbbb####ppppppppppppppppppppoooooooooooooooooooo################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb####pppppppppppppppp####oooooooooooooooooooo################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb####pppppppppppppppp####oooooooooooooooooooo################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb####pppppppppppppppp####oooooooooooooooooooo################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb####pppppppppppppppp####oooooooooooooooooooo################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb####pppppppppppppppp####oooooooooooooooooooo################
  ####gggggggggggggggg####bbbbbbbbbbbbbbbb####pppppppppppppppp####oooooooooooooooooooo################
  ############rrrr############################pppppppppppppppp####oooo################################
  ############rrrr############################pppppppppppppppp####oooo################################
  ############rrrr############################pppppppppppppppp####oooo################################
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyy####pppppppppppppppp####BBBBBBBBBBBBBBBBBBBB####GGGGGGGG####
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyy####pppppppppppppppp####BBBBBBBBBBBBBBBBBBBB####GGGGGGGG####
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyy####pppppppppppppppp####BBBBBBBBBBBBBBBBBBBB####GGGGGGGG####
  ####rrrrrrrrrrrrrrrrrrrryyyyyyyyyyyyyyyy####ppppppppppppppppBBBBBBBBBBBBBBBBBBBBBBBBBBBBGGGGGGGG####
  ####rrrrrrrrrrrrrrrrrrrryyyyyyyyyyyyyyyy####ppppppppppppppppBBBBBBBBBBBBBBBBBBBBBBBBBBBBGGGGGGGG####
  ####rrrrrrrrrrrrrrrrrrrryyyyyyyyyyyyyyyy####ppppppppppppppppBBBBBBBBBBBBBBBBBBBBBBBBBBBBGGGGGGGG####
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyyyyyypppppppppppppppp####BBBBBBBBBBBBBBBBBBBB################
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyyyyyypppppppppppppppp####BBBBBBBBBBBBBBBBBBBB################
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyyyyyypppppppppppppppp####BBBBBBBBBBBBBBBBBBBB################
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyy########################BBBBBBBBBBBBBBBBBBBB################
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyy########################BBBBBBBBBBBBBBBBBBBB################
  ####rrrrrrrrrrrrrrrr####yyyyyyyyyyyyyyyy########################BBBBBBBBBBBBBBBBBBBB################
  ####################################################################################################
  ####################################################################################################
  ####################################################################################################
start: [8, 9]
goal: G
