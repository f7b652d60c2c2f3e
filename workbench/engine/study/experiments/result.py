"""The result file: an SQLite database of the description, the trained models and every finished trial."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import Any, Self

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import make_folder_for, replacing, sqlite_address
from workbench.engine.speakers.decision import Candidate
from workbench.engine.study.experiments.description import CellPlan, Experiment
from workbench.engine.study.experiments.surroundings import Value
from workbench.engine.study.experiments.trials import Trial

RESULT_SUFFIX = ".experiment"

_FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"SpWx")
_LOCK_WAIT_S = 30
_PAGE_TRIALS = 1000
_SCHEMA = (
    "CREATE TABLE experiment (json TEXT NOT NULL)",
    "CREATE TABLE models (material, kind, name, arrays, PRIMARY KEY (material, kind, name))",
    f"CREATE TABLE trials ({', '.join(Trial._fields)}, PRIMARY KEY (cell, probe, rival))",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {_FORMAT_VERSION}",
)


class Result:
    """Holds no connection, so one process can browse it while another adds to it."""

    def __init__(self, path: Path, experiment: Experiment) -> None:
        self.path, self.experiment = path, experiment

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """An existing result file, finished or not."""
        path = Path(path)
        if not path.exists():
            raise WorkbenchError(f"{path} does not exist.")
        with _transaction(path) as database:
            row = database.execute("SELECT json FROM experiment").fetchone()
        try:
            return cls(path, Experiment.model_validate(json.loads(row[0])))
        except (TypeError, ValueError) as error:
            raise WorkbenchError(f"{path} is damaged: its description cannot be read.") from error

    @classmethod
    def begin(cls, path: Path, experiment: Experiment, *, fresh: bool) -> Self:
        """Trials that the file holds already are kept, unless `fresh`."""
        with _transaction(path, write=True) as database:
            if _format_version(database) == 1:
                database.execute("ALTER TABLE trials ADD COLUMN scores")
                database.execute("PRAGMA user_version = 2")
            for table in ("experiment", "models", "trials") if fresh else ("experiment",):
                database.execute(f"DELETE FROM {table}")
            database.execute("INSERT INTO experiment VALUES (?)", (experiment.to_json(),))
        return cls(path, experiment)

    def tuned(self, changes: Mapping[str, Value]) -> "Result":
        """The same file, as the cells with these `changes` see it: they have models of their own."""
        return Result(self.path, self.experiment.tuned(changes))

    @property
    def keeps_scores(self) -> bool:
        """Whether `trials` has the column `scores`. A file of format 1 gains it when it is run again."""
        with _transaction(self.path) as database:
            return _format_version(database) > 1

    def conclude(self) -> None:
        """Drop what earlier experiments left in the file, now that this one has finished."""
        experiment = self.experiment
        cells = json.dumps([experiment.cell_key(plan) for plan in experiment.conditions])
        with _transaction(self.path, write=True) as database:
            query = "DELETE FROM trials WHERE cell NOT IN (SELECT value FROM json_each(?))"
            database.execute(query, (cells,))
            tunings = [experiment, *(experiment.tuned(each.changes) for each in experiment.conditions)]
            keys = [each.enrolment_key for each in tunings]
            keys += map(experiment.classifiers_key, experiment.conditions)
            query = "DELETE FROM models WHERE material NOT IN (SELECT value FROM json_each(?))"
            database.execute(query, (json.dumps(keys),))

    def copy_to(self, path: Path) -> None:
        """Write all that the file holds now to `path`, even while a run adds to it."""
        with (
            replacing(path) as scratch,
            _transaction(self.path) as database,
            closing(sqlite3.connect(scratch)) as copy,
        ):
            database.backup(copy)

    def add_trials(self, trials: Iterable[Trial]) -> None:
        """Store them in one transaction, in place of any that they repeat."""
        rows = ({**trial._asdict(), "ranking": json.dumps(trial.ranking)} for trial in trials)
        with _transaction(self.path, write=True) as database:
            database.executemany(f"REPLACE INTO trials VALUES (:{', :'.join(Trial._fields)})", rows)

    def trials(self, plan: CellPlan) -> Iterator[Trial]:
        """Read a page at a time, so that memory stays flat and a writer never waits long."""
        query = (
            "SELECT * FROM trials WHERE cell = :cell AND (probe, rival) > (:probe, :rival)"
            f" ORDER BY probe, rival LIMIT {_PAGE_TRIALS}"
        )
        probe, rival = -1, ""
        while page := self.select(query, plan, probe=probe, rival=rival):
            for trial in starmap(Trial, page):
                ranking = tuple(Candidate(*each) for each in json.loads(str(trial.ranking)))
                yield trial._replace(stranger=bool(trial.stranger), ranking=ranking)
            probe, rival = trial.probe, trial.rival

    def select(self, query: str, plan: CellPlan, **values: object) -> list[Any]:
        """`:cell` in the query stands for the key of this plan's cell."""
        with _transaction(self.path) as database:
            return database.execute(query, {"cell": self.experiment.cell_key(plan), **values}).fetchall()

    def finished_count(self, plan: CellPlan) -> int:
        """The trials of this cell that the file holds."""
        return int(self.select("SELECT count(*) FROM trials WHERE cell = :cell", plan)[0][0])

    def models(self, material: str, kind: str) -> dict[str, bytes]:
        """The `.npz` contents that `add_models` was given for this key and kind, by name."""
        with _transaction(self.path) as database:
            query = "SELECT name, arrays FROM models WHERE material = ? AND kind = ?"
            return dict(database.execute(query, (material, kind)))

    def add_models(self, material: str, models: Mapping[tuple[str, str], bytes]) -> None:
        """`models` are `.npz` contents by kind and name."""
        with _transaction(self.path, write=True) as database:
            rows = [(material, kind, name, arrays) for (kind, name), arrays in models.items()]
            database.executemany("REPLACE INTO models VALUES (?, ?, ?, ?)", rows)


def _format_version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def _transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    foreign = WorkbenchError(f"{path} is not an experiment's result file.")
    address = sqlite_address(path.absolute(), "rwc" if write else "rw")
    if path.is_dir():
        raise WorkbenchError(f"{path} is a folder, not an experiment's result file.")
    if write:
        make_folder_for(path)
    try:
        with closing(
            sqlite3.connect(address, timeout=_LOCK_WAIT_S, isolation_level=None, uri=True)
        ) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if write and path.stat().st_size == 0:
                for statement in _SCHEMA:
                    database.execute(statement)
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise foreign
            if _format_version(database) > _FORMAT_VERSION:
                raise WorkbenchError(f"{path} was saved by a newer Speaker Workbench. Please upgrade.")
            yield database
            database.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise foreign from error
        cause = getattr(error, "strerror", None) or error
        raise WorkbenchError(f"Cannot {'write' if write else 'read'} {path}: {cause}.") from error
