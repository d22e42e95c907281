# A servo arm moves a block from one stand to another. The stand-ins with a gripper can run it.
robot: marrtino_servo
start: [0, 0, 0, 0, 0]
control_period: 0.05
duration: 12.0
tolerance: 0.01
steps:
- {target: [0.275, -0.1, 0.168], grasp: block}
- {target: [0.275, 0.1, 0.168], release: true}
- {target: [0.25, 0.0, 0.3]}
obstacles:
- {name: block, shape: box, position: [0.29, -0.107, 0.115], size: [0.03, 0.03, 0.03], mass: 0.02}
- {name: right stand, shape: cylinder, position: [0.29, -0.107], radius: 0.04, height: 0.1}
- {name: left stand, shape: cylinder, position: [0.29, 0.107], radius: 0.04, height: 0.1}
- {name: pole, shape: cylinder, position: [0.31, 0.0], radius: 0.015, height: 0.2}
