"""What an import decided or guessed on the user's behalf."""

from collections import defaultdict


class Notes:
    """Findings, each with the links, joints or files that it is about."""

    def __init__(self) -> None:
        self._subjects: dict[str, list[str]] = defaultdict(list)

    def say(self, finding: str) -> None:
        """Note what is about the whole arm."""
        self._subjects.setdefault(finding, [])

    def add(self, finding: str, *subjects: str) -> None:
        """Note what is about these, if there are any."""
        for subject in subjects:
            self._subjects[finding].append(subject)

    def lines(self) -> list[str]:
        """One for each finding."""
        lines = (
            f"{finding}: {', '.join(dict.fromkeys(subjects))}" if subjects else finding
            for finding, subjects in self._subjects.items()
        )
        return [" ".join(line.split()) for line in lines]  # a name may hold a line break
