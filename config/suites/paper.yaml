# Tables 2 to 7 of Cipollone et al. (2025). Their layouts are unpublished: these are ours.
seeds: 10
run_reports: false
tables:
- name: Ball
  published: ball
  layouts: [ball_paper01, ball_paper02, ball_paper03, ball_paper04, ball_paper05, ball_paper06,
    ball_paper07, ball_paper08, ball_paper09, ball_paper10]
  options: {stop: first-success, max_steps: 500000}
  methods: &methods
    distance: {guidance: distance}
    rs: {abstraction: tip-grid, guidance: rs}
    rhv: {abstraction: tip-grid, guidance: rhv}
    rhd: {abstraction: tip-grid, guidance: rhd}
    joint-graph: {abstraction: joint-graph, guidance: progress}
- name: Reacher3
  published: reacher3
  layouts: [reacher3_paper1, reacher3_paper2, reacher3_paper3, reacher3_paper4, reacher3_paper5]
  options: {stop: first-success, max_steps: 500000}
  methods: *methods
- name: MARRtino6
  published: marrtino6
  layouts: [marrtino6_paper1, marrtino6_paper2, marrtino6_paper3, marrtino6_paper4, marrtino6_paper5]
  options: {stop: first-success, max_steps: 1000000}
  methods: *methods
