"""A suite file: tables of layouts x methods x seeds, expanded into self-contained jobs."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from hrl_abstraction.errors import InputError
from hrl_abstraction.files import locate
from hrl_abstraction.schema import Schema
from hrl_abstraction.sweeps.jobs import Command, Job, pack_layout, resolve_options
from hrl_abstraction.sweeps.names import Name

MAX_JOBS = 100_000
Seeds = Annotated[int, Field(ge=1, le=1000)]


class Table(Schema):
    """Every method on every layout."""

    name: Name
    command: Command = "train"
    layouts: tuple[str, ...] = Field(min_length=1)
    """Scenarios, tasks or mazes: shipped names, or paths from the suite's file."""
    methods: dict[Name, dict[str, Any] | None] = Field(min_length=1)
    """Each method's options for the command. A method may also name another `command`."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Options for every method."""
    seeds: Seeds | None = None
    published: Literal["ball", "reacher3", "marrtino6"] | None = None
    """Show the paper's figures for this robot beside ours."""

    def method(self, name: str) -> tuple[Command, dict[str, Any]]:
        """A method's command, and its options with those that all share."""
        merged = [*self.options.items(), *(self.methods[name] or {}).items()]
        given = {key.lower().replace("-", "_"): value for key, value in merged}
        chosen = {"command": given.pop("command", self.command)}
        return Table.parse(dict(self) | chosen, name).command, given


class Suite(Schema):
    """The contents of a suite's YAML file."""

    seeds: Seeds = 3
    run_reports: bool = True
    """Whether each training run draws its own report, which can take longer than the run."""
    tables: tuple[Table, ...] = Field(min_length=1)


def load_suite(
    name: str | Path, seeds: int | None = None, first_seed: int = 0
) -> tuple[Suite, list[Job]]:
    """Read a suite and check every layout and option. Jobs come seed by seed."""
    path = locate(name, "config/suites")
    suite, jobs = Suite.read(path), []
    counts = [seeds or table.seeds or suite.seeds for table in suite.tables]
    if (
        sum(n * len(t.layouts) * len(t.methods) for n, t in zip(counts, suite.tables, strict=True))
        > MAX_JOBS
    ):
        raise InputError(f"{path}: tables: make over {MAX_JOBS:,} runs; split the suite")
    for index, (table, count) in enumerate(zip(suite.tables, counts, strict=True)):
        try:
            jobs += _jobs_of(
                table, range(first_seed, first_seed + count), path.parent, suite.run_reports
            )
        except InputError as error:
            raise InputError(f"{path}: tables[{index}]: {error}") from None
    if len({(job.table, job.layout, job.method, job.seed) for job in jobs}) < len(jobs):
        raise InputError(
            f"{path}: tables: two tables, or two layouts of one, share a name; rename one"
        )
    [(folder, runs)] = Counter(job.name for job in jobs).most_common(1)
    if runs > 1:
        raise InputError(f"{path}: tables: two equal runs would share {folder}; rename one")
    return suite, sorted(jobs, key=lambda job: job.seed)


def _jobs_of(table: Table, seeds: range, base: Path, draws_report: bool) -> list[Job]:
    jobs, packed = [], {}
    for layout in table.layouts:
        label = Path(layout).stem
        for method in table.methods:
            command, given = table.method(method)
            if (command, layout) not in packed:
                packed[command, layout] = pack_layout(command, layout, base)
            path, files = packed[command, layout]
            options = resolve_options(command, path, files, given, f"methods.{method}")
            jobs += [
                Job(table.name, label, method, seed, command, options, path, files, draws_report)
                for seed in seeds
            ]
    return jobs
