import pytest
import trimesh
import yaml

from hrl_abstraction.world.scenario import load_scenario

OPEN = {
    "robot": "marrtino6",
    "start": [0] * 6,
    "target": [0.25, 0.1, 0.2],
    "tolerance": 0.01,
    "control_period": 0.02,
    "duration": 2.0,
}


@pytest.fixture
def load(tmp_path):
    """Load an empty scene from the temporary folder, with keys added or, as None, taken out."""

    def load(**keys):
        given = {key: value for key, value in (OPEN | keys).items() if value is not None}
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(given, sort_keys=False))
        return load_scenario(tmp_path / "mine.yaml")

    return load


@pytest.fixture
def bin_mesh():
    """A 20 cm cube about the origin, without its top."""
    mesh = trimesh.creation.box([0.2] * 3)
    mesh.update_faces(mesh.face_normals[:, 2] < 0.5)
    return mesh
