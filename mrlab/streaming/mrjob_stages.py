"""The methods of an mrjob class as stages. Mirrors MRJob.map_pairs and MRJob.reduce_pairs."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from itertools import chain, groupby, repeat, starmap
from operator import eq, itemgetter
from typing import Any

from mrlab.engine.context import Context
from mrlab.engine.failures import Misuse, returned_instead
from mrlab.engine.stages import Calls, Stage
from mrlab.settings import Conf
from mrlab.streaming.environment import file_uri, task_folder, task_variables, variables_set
from mrlab.streaming.mrjob_options import new_instance
from mrlab.streaming.mrjob_protocols import Codec, codec_of, line_of
from mrlab.streaming.older import mrjob_advice
from mrlab.streaming.protocol import ExactProtocol, groups_in
from mrlab.streaming.stage import Script
from mrlab.streaming.stderr import Log
from mrlab.writables.data import utf8

_PRINTED = "On a cluster, print() writes into the job's data. Add file=sys.stderr."


class Command(Script):
    """A `mapper_cmd`, `combiner_cmd` or `reducer_cmd`."""

    protocol = ExactProtocol


@dataclass(eq=False, kw_only=True)
class MrjobStage(Stage):
    """One step's mapper, combiner or reducer, with its `_init` and `_final`."""

    code: Any
    role: str
    method: str  # the role that the class wrote it for
    name: str
    per_record: bool
    step: int
    words: list[str]
    variables: Mapping[str, str]
    sorts_values: bool = False
    output_protocol: Any = None  # set in the last stage of the last step

    def in_role(self, role: str) -> Stage:
        """Let a reducer be tried as the combiner, as the explorer does."""
        return self if role == self.role else replace(self, role=role, output_protocol=None)

    def __call__(self, records: Any, context: Context) -> Calls:
        with self._instance(context) as job:
            input_protocol, output_protocol = job._pick_protocol_instances(self.step, self.role)
            side = "reduce" if self.role == "reducer" else "map"
            writer = codec_of(output_protocol, context.conf, side)
            goes_to_shuffle = context.is_map and context.reducers
            is_output = self.output_protocol and not goes_to_shuffle
            encode = writer.parse if is_output else writer.encode
            if not self.per_record:
                yield encode(self._whole_task(job, records, input_protocol.read, context))
                return

            methods = job.steps()[self.step]
            init, final = methods[f"{self.method}_init"], methods[f"{self.method}_final"]
            if self.role == "mapper":
                calls = self._map(methods[self.method], records, input_protocol)
            else:
                reader = codec_of(input_protocol, context.conf, side)
                calls = _reduce(methods[self.method], records, reader, self.sorts_values)
            yield encode(init() if init else None)
            for pairs in calls:
                if type(pairs) is tuple and not all(isinstance(p, tuple | list) for p in pairs):
                    raise Misuse(*returned_instead(pairs))
                yield encode(pairs)
            yield encode(final() if final else None)

    def _map(self, mapper: Any, records: Any, protocol: Any) -> Calls:
        """Yield what the mapper gives for each record."""
        from mrjob.protocol import TextValueProtocol

        if getattr(records, "are_lines", False):
            # The default protocol gives None and the line, so ASCII needs no round trip.
            is_default = type(protocol) is TextValueProtocol
            for _, line in records:
                if is_default and line.isascii():
                    yield mapper(None, line)
                else:
                    yield mapper(*protocol.read(utf8(line)))
        elif self.step:
            for pair in records:
                yield mapper(*protocol.read(line_of(*pair)))
        else:  # Pairs from Python need no protocol.
            yield from starmap(mapper, records)

    def as_written(self, keys: Sequence[Any], values: Sequence[Any]) -> tuple[Any, Any]:
        if not self.output_protocol:
            return keys, values
        codec = codec_of(self.output_protocol, Conf(), "reduce")
        return [None] * len(keys), list(map(codec.written, keys, values))

    def _whole_task(self, job: Any, records: Any, read: Any, context: Context) -> Any:
        """Run mrjob's own loop, for `mapper_raw` or after a `_pre_filter`."""
        lines: list[bytes] = []
        if command := job.steps()[self.step][f"{self.method}_pre_filter"]:
            script = Command(["sh", "-c", f"{command} | cat"], self.variables).in_role(self.role)
            texts = (line_of(*pair) for pairs in script(records, context) for pair in pairs)
            lines = sorted(texts) if self.sorts_values else list(texts)
        elif context.split and (path := context.split.path):
            job.options.args = [str(path), file_uri(path)]
        else:
            raise Misuse("reads whole files.", "Give the job a file or a folder.")
        loop = {"mapper": job.map_pairs, "combiner": job.combine_pairs, "reducer": job.reduce_pairs}
        return loop[self.method](map(read, lines), self.step)

    @contextmanager
    def _instance(self, context: Context) -> Iterator[Any]:
        """Make an instance, in the environment and the folder that a script would have."""
        from unittest.mock import patch

        log, printed = Log(context, counts=True), _WatchedStream(sys.stdout)
        with (
            task_folder(context) as folder,
            chdir(folder),
            variables_set({**task_variables(context), **self.variables}),
            patch.object(sys, "path", [str(folder), *sys.path]),
            redirect_stdout(printed),
        ):
            job = new_instance(self.code, self.words).sandbox()
            try:
                yield job
            except BaseException as ending:
                # A method's generator runs in the task's loop. If it fails there, the task closes
                # this stage, and Python gives that failure as the context of the GeneratorExit.
                error = ending.__context__ if isinstance(ending, GeneratorExit) else ending
                if error and (advice := mrjob_advice(error, self.code)):
                    error.add_note(advice)
                raise
            finally:  # what a task said matters most when it has failed
                log.add(job.stderr.getvalue().decode(errors="replace").splitlines())
                warnings = [_PRINTED] if printed.is_used else []
                log.show(*warnings)
        if job.stdout.getvalue():
            raise Misuse("wrote to self.stdout, which mrlab does not read.", "Yield pairs instead.")


@dataclass
class _WatchedStream:
    """Passes on all that is printed, and notes that something was."""

    stream: Any
    is_used: bool = False

    def __getattr__(self, name: str) -> Any:
        if name.startswith("write"):
            self.is_used = True
        return getattr(self.stream, name)


def _reduce(reducer: Any, segment: Any, reader: Codec, sorts_values: bool) -> Calls:
    """Yield each group's pairs. mrjob starts a new call only where the decoded key changes, so a
    call may take in later groups, which then yield nothing."""
    decoded = [
        (number, *reader.decode(key, sorted(texts, key=str) if sorts_values else texts))
        for number, key, texts in groups_in(segment)
    ]
    keys = list(map(itemgetter(1), decoded))
    if len(keys) == len(segment) and not any(map(eq, keys, keys[1:])):  # one call for each group
        yield from map(reducer, keys, map(itemgetter(2), decoded))
        return
    done = 0
    calls = (list(same) for _, same in groupby(decoded, itemgetter(1)))
    for number, here in groupby(calls, lambda same: same[0][0]):
        yield from repeat((), number - done)
        done = number + 1
        yield chain.from_iterable(
            reducer(same[0][1], chain.from_iterable(map(itemgetter(2), same))) or ()
            for same in list(here)
        )
    yield from repeat((), len(segment) - done)
