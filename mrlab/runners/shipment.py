"""A job as it travels to other processes, and the way that its data travels between them."""

import io
import linecache
import pickle
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle

from mrlab.engine.plan import Plan
from mrlab.engine.stages import shown_name
from mrlab.errors import JobError
from mrlab.formats.output import Output, writing
from mrlab.inputs.base import Split
from mrlab.runners.pickling import CodePacker

_ROLES = ("mapper", "combiner", "reducer", "partitioner", "sort_key", "group_key")


@dataclass(eq=False)
class Shipment:
    """All that a task needs but its input. The driver has one, and each task gets a copy."""

    plan: Plan
    output: Output | None
    store: Path | None = None  # where results wait, if they are not sent back at once
    folder: Path = field(default_factory=Path.cwd)
    classes: list[type] = field(default_factory=list)  # those that travelled by value
    cells: dict[str, list[str]] = field(default_factory=dict)

    def pack(self, splits: Sequence[Split]) -> tuple[bytes, list[bytes]]:
        """Return this shipment and each split as bytes."""
        packer = CodePacker()
        packed = [_packed(packer, split, "The input") for split in splits]
        for role in _ROLES:  # one by one first, to meet their classes and to know whom to blame
            code = getattr(self.plan, role)
            _packed(packer, code, f"The {role} `{shown_name(code)}`")
        _packed(packer, self.plan.conf, "The job's conf")
        self.classes, self.cells = list(packer.classes.values()), dict(packer.cells)
        return packer.dumps(self), packed

    @staticmethod
    def unpack(payload: bytes) -> "Shipment":
        """Return a task's own copy of a shipment."""
        shipment: Shipment = pickle.loads(payload)
        for name, lines in shipment.cells.items():
            linecache.cache[name] = (0, None, lines, name)
        return shipment

    def dumps(self, data: Any) -> bytes:
        """Pickle data. A class that came with the job is named by number, and not sent again."""
        file = io.BytesIO()
        try:
            _DataPickler(file, [*self.classes, self]).dump(data)
        except Exception as error:  # a class decides for itself what pickling it raises
            raise JobError(
                f"A pair cannot be sent to another process: {error}. "
                "Emit plain data, such as numbers, strings, tuples, lists and dataclasses."
            ) from None
        return file.getvalue()

    def loads(self, data: bytes) -> Any:
        """Undo `dumps`. Objects are then of this process's own classes."""
        return _DataUnpickler(io.BytesIO(data), [*self.classes, self]).load()

    def put(self, data: Any) -> bytes | Path:
        """Set data aside: in the store if there is one, or else as bytes to carry."""
        if self.store is None:
            return self.dumps(data)
        path = self.store / uuid.uuid4().hex
        with writing(path):
            path.write_bytes(self.dumps(data))
        return path

    def get(self, receipt: bytes | Path) -> Any:
        """Fetch what `put` set aside."""
        try:
            return self.loads(receipt if isinstance(receipt, bytes) else receipt.read_bytes())
        except FileNotFoundError:
            raise JobError(
                f"The run's copy of its pairs has gone from {self.store}. "
                "Read its output folder instead, as in mrlab.inputs.key_value(folder)."
            ) from None


@contextmanager
def shipping(plan: Plan, output: Output | None, home: Path | None = None) -> Iterator[Shipment]:
    """Yield the driver's shipment. With `output`, its store lasts for as long as the run does.

    A text file forgets types, so the store holds the pairs that `run.parts` reads on demand.
    """
    if output is None:
        yield Shipment(plan, None)
        return
    store = Path(tempfile.mkdtemp(prefix="_mrlab-pairs-", dir=home))
    shipment = Shipment(plan, output, store)
    remove = weakref.finalize(shipment, shutil.rmtree, store, ignore_errors=True)
    try:
        yield shipment
    except BaseException:
        remove()
        raise


def _packed(packer: CodePacker, thing: Any, what: str) -> bytes:
    try:
        return packer.dumps(thing)
    except Exception as error:  # a class decides for itself what pickling it raises
        raise JobError(
            f"{what} cannot be sent to another process: {error}.\n"
            "It uses something that lives only here, such as an open file, a connection or a "
            "generator. Make that inside the function, or in the `setup` method of a class."
        ) from None


def _known(number: int) -> Any:
    """Only a name in a pickle: `_DataUnpickler` puts a look-up in its place."""
    raise pickle.UnpicklingError("Only Shipment.loads can read this.")


class _DataPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, known: list[Any]) -> None:
        super().__init__(file)
        self._numbers = {id(thing): number for number, thing in enumerate(known)}

    def reducer_override(self, thing: Any) -> Any:
        if id(thing) in self._numbers:
            return _known, (self._numbers[id(thing)],)
        return super().reducer_override(thing)


class _DataUnpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, known: list[Any]) -> None:
        super().__init__(file)
        self._known = known

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _known.__name__):
            return self._known.__getitem__
        return super().find_class(module, name)
