"""Learn the abstraction along with the policy: each map leads the arms to what the next needs."""

from pathlib import Path

from hrl_abstraction.abstraction.learned.explorer import Explorer
from hrl_abstraction.abstraction.learned_map import explored_map
from hrl_abstraction.abstraction.value_map import VALUE_MAP_FILE, load_value_map
from hrl_abstraction.envs.reach import ReachTask

_NEWS_SHARE = 0.01  # of this run's steps so far, before a new map is worth solving
_CAUGHT_SHARE = 0.8


class Mapper:
    """Tells an explorer the steps that are counted, never those of a test, and asks it for maps."""

    def __init__(self, explorer: Explorer) -> None:
        self.explorer, self._is_mapping = explorer, True
        self._began_at = self._mapped_at = explorer.steps

    def hear(self, task: ReachTask) -> bool:
        """Take in the step just taken, and say whether most arms are caught on something."""
        poses, contacts = task.state.positions, task.state.contacts
        if self._is_mapping:
            self.explorer.hear(poses, task.scenario.tips(poses), contacts)
        return self._is_mapping and bool(contacts.mean() >= _CAUGHT_SHARE)

    def update(self, task: ReachTask) -> None:
        """Give the task a new map, if there is enough news."""
        steps = self.explorer.steps
        has_news = steps - self._mapped_at > _NEWS_SHARE * (steps - self._began_at)
        if self._is_mapping and (has_news or task.value_map is None):
            task.value_map, self._mapped_at = explored_map(self.explorer, task.scenario), steps

    def stop(self, task: ReachTask, folder: Path) -> None:
        """From now on keep to the map of the run's kept policy, which may be an older one."""
        self._is_mapping = False
        if (folder / VALUE_MAP_FILE).exists():
            task.value_map = load_value_map(folder / VALUE_MAP_FILE)
