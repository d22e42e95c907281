# STAR on the point mazes, with the controls that show what each part adds.
seeds: 5
tables:
- name: Point mazes
  command: star
  layouts: [u_maze, four_rooms, two_paths]
  methods:
    STAR: {}
    from one box: {boxes: 1}
    no refinement: {refinement: false}
    halving only: {cuts: halving}
    no Tutor: {method: gara}
    no Commander: {commander: none}
    as published: {preset: paper}
