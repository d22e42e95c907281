"""Robots, scenarios, their MuJoCo and Pinocchio models, plants, trajectories and scores."""
