"""What a statement gives back: its rows, its runs, and each step of its compilation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mrlab.arguments import check_whole
from mrlab.errors import plural
from mrlab.hive import pictures
from mrlab.hive.datatypes import FLOAT, Type, writer
from mrlab.hive.expressions import Expr
from mrlab.hive.jobs import Execution, Settings
from mrlab.hive.plan import Plan
from mrlab.hive.stages import JobPlan
from mrlab.hive.syntax import HiveError, Tree
from mrlab.job import Run
from mrlab.views.picture import Picture
from mrlab.views.text import escape

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ROWS = 20


@dataclass(frozen=True)
class Compiled:
    """What each step made of one statement."""

    tree: Tree
    resolved: Sequence[tuple[str, Tree, Expr]]
    plan: Plan
    jobs: JobPlan
    settings: Settings


@dataclass(repr=False, eq=False)
class Result:
    """The `rows` of a statement as tuples, and the `runs` of its jobs. It shows as a DataFrame.

    >>> from mrlab.hive import Warehouse
    >>> result = Warehouse().sql("SELECT 'cat' AS pet, 4 AS legs")
    >>> result.columns, result.types, result.rows, len(result.runs)
    (['pet', 'legs'], ['string', 'int'], [('cat', 4)], 1)
    """

    columns: list[str] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    compiled: Compiled | None = None
    execution: Execution | None = None
    warehouse: object = None  # a temporary one's files must outlive the runs that read them

    @classmethod
    def fetching(cls, compiled: Compiled, execution: Execution) -> "Result":
        (sink,) = compiled.plan.sinks
        rows = execution.rows(sink)
        kinds = [column.type for column in sink.columns]
        if any(kind.element or kind == FLOAT for kind in kinds):
            rows = [tuple(map(_for_user, row, kinds)) for row in rows]
        return cls([column.name for column in sink.columns], rows, compiled, execution)

    @classmethod
    def explaining(cls, compiled: Compiled) -> "Result":
        lines = pictures.job_plan(compiled.jobs, compiled.settings).text.splitlines()
        return cls(["Explain"], [(line,) for line in lines], compiled)

    @property
    def types(self) -> list[str]:
        """Hive's type for each column."""
        if self.compiled and self.execution and self.columns:
            return [str(column.type) for column in self.compiled.plan.sinks[0].columns]
        return ["string"] * len(self.columns)

    @property
    def frame(self) -> "pd.DataFrame":
        """The rows as a DataFrame, in which integers stay integers beside a NULL."""
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=range(len(self.columns)), dtype=object)
        frame = frame.astype({at: _dtype(name) for at, name in enumerate(self.types)})
        return frame.set_axis(self.columns, axis="columns")

    @property
    def runs(self) -> list[Run]:
        """The run of each MapReduce job, in order."""
        runs = self.execution.runs if self.execution else {}
        return [run for stage, run in runs.items() if not stage.is_local]

    def explore(self, job: int = 1, **options: Any) -> Any:
        """Open a job in the explorer. Jobs count from 1, and `options` are `mrlab.explore`'s."""
        from mrlab.explorer import explore

        if not self.execution:
            raise HiveError("This statement ran no job, so there is none to explore.")
        check_whole("job", job, 1, len(self.runs))
        source = self.execution.sources[self.execution.plan.jobs[job - 1]]
        options = {"mappers": self.execution.settings.mappers, **options}
        return explore(self.runs[job - 1].job, source, **options)

    @property
    def parse_tree(self) -> Picture:
        """Step 1: the statement as sqlglot's parser read it."""
        return pictures.parse_tree(self._steps.tree)

    @property
    def names(self) -> "pd.DataFrame":
        """Step 2: what each expression means, and its type."""
        import pandas as pd

        rows = [
            (clause, node.sql("hive", normalize_functions=False), str(expr), str(expr.type))
            for clause, node, expr in self._steps.resolved
        ]
        return pd.DataFrame(rows, columns=["clause", "written", "resolved", "type"])

    @property
    def logical_plan(self) -> Picture:
        """Step 3: the operators, after the optimiser has moved them."""
        return pictures.logical_plan(self._steps.plan)

    @property
    def job_plan(self) -> Picture:
        """Step 4: the MapReduce jobs, and what their mappers and reducers do."""
        return pictures.job_plan(self._steps.jobs, self._steps.settings)

    @property
    def _steps(self) -> Compiled:
        if not self.compiled:
            raise HiveError(
                "Only a statement that needs jobs, such as SELECT or INSERT, has a plan."
            )
        return self.compiled

    @property
    def _is_explanation(self) -> bool:
        return self.compiled is not None and self.execution is None

    def _shown(self) -> "pd.DataFrame":
        """Return the first rows, with NULL spelt as SQL spells it."""
        import pandas as pd

        rows = [["NULL" if v is None else v for v in row] for row in self.rows[:SHOWN_ROWS]]
        return pd.DataFrame(rows, columns=self.columns, dtype=object)

    def _summary(self) -> list[str]:
        """Say what each job cost, and so what aggregating in the map tasks saved."""
        cut = f", of which these are the first {SHOWN_ROWS}" * (len(self.rows) > SHOWN_ROWS)
        lines = [f"{plural(len(self.rows), 'row')}{cut}." if self.columns else "OK"]
        for number, run in enumerate(self.runs, 1):
            read, made = (run.counters[f"MAP_{side}_RECORDS"] for side in ("INPUT", "OUTPUT"))
            cost = "no shuffle"
            if run.job.reducers:
                cost = f"shuffled {plural(run.counters['REDUCE_INPUT_RECORDS'], 'pair')}"
            if run.job.combiner:
                cost += f" ({made:,} without map-side aggregation)"
            lines.append(f"Job {number}: read {plural(read, 'record')}, {cost}.")
        return lines

    def __repr__(self) -> str:
        if self._is_explanation:
            return self.job_plan.text
        table = [self._shown().to_string()] if self.rows else []
        return "\n".join(table + self._summary())

    def _repr_html_(self) -> str:
        if self._is_explanation:
            return self.job_plan.html()
        table = self._shown().to_html(border=0) if self.columns else ""
        return f"<div>{table}<p>{'<br>'.join(map(escape, self._summary()))}</p></div>"


def _for_user(value: Any, kind: Type) -> Any:
    """An array becomes a list, and a FLOAT what Hive prints: 0.1, not 0.10000000149011612."""
    if value is not None and kind.element:
        return [_for_user(item, kind.element) for item in value]
    return float(writer(FLOAT)(value)) if value is not None and kind == FLOAT else value


def _dtype(name: str) -> str:
    if name.startswith(("array", "void")):
        return "object"
    return "Int64" if name.endswith("int") else name if name in ("string", "boolean") else "Float64"
