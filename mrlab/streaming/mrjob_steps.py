"""From an mrjob class to a Job for each of its steps. Mirrors mrjob's HadoopJobRunner."""

import os
import shlex
import sys
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mrlab.engine.failures import student_lines
from mrlab.engine.stages import Identity, name_of
from mrlab.errors import JobError, brief
from mrlab.job import Chain, Job
from mrlab.settings import present_name
from mrlab.streaming import generic
from mrlab.streaming.environment import as_variables
from mrlab.streaming.mrjob_options import new_instance
from mrlab.streaming.mrjob_stages import Command, MrjobStage
from mrlab.streaming.older import mrjob_advice

_ROLES = ("mapper", "combiner", "reducer")
_KEY_FIELDS = "stream.num.map.output.key.fields"
_REFUSED = {  # by the name of the runner's option
    "hadoop_extra_args": "--hadoop-args",
    "hadoop_input_format": "HADOOP_INPUT_FORMAT",
    "libjars": "LIBJARS",
    "py_files": "--py-files",
    "setup": "--setup",
    "upload_archives": "ARCHIVES",
}


def from_mrjob(cls: type, args: Sequence[str] = ()) -> Job | Chain:
    """Return the Job of an mrjob class, or a Chain if it has several steps.

    `args` are the words of its command line, such as `["--stop-words", "stop.txt"]`.
    """
    program = MrjobProgram(cls, args)
    if program.paths:
        raise JobError(f"args holds the path {program.paths[0]!r}. Give paths to job.run instead.")
    return program.job()


def first_field(key: str) -> str:
    """Return the text before the first tab."""
    return key.partition("\t")[0]


class MrjobProgram:
    """An mrjob class with its command line. `settings` beat the class's own."""

    def __init__(self, cls: Any, args: Sequence[str], settings: Mapping[str, str] = {}) -> None:
        if not (isinstance(cls, type) and hasattr(cls, "pick_protocols")):
            raise JobError(f"Pass a subclass of MRJob, without (), not {brief(cls)}.")
        if isinstance(args, str):
            raise JobError(f"args is a list of words. Write {args.split()}.")
        self._cls, self._settings = cls, settings
        try:
            self._driver = driver = new_instance(cls, list(map(str, args)))
            # FILES are relative to the class's file. A class in a cell has none.
            file = getattr(sys.modules.get(cls.__module__), "__file__", None)
            driver.mr_job_script = lambda: file or str(Path.cwd() / "cell")
            if not isinstance(steps := driver.steps(), list | tuple):
                raise TypeError(f"steps() must return a list of MRSteps, not {brief(steps)}")
            self._steps = driver._steps_desc()
            self._options = vars(driver.options) | driver._non_option_kwargs()
            self._options |= driver._job_kwargs()
        except Exception as error:
            lines = student_lines(traceback.walk_tb(error.__traceback__))
            if advice := mrjob_advice(error, cls):
                lines.append(advice)
            said = f"Cannot set up `{cls.__name__}`. {type(error).__name__}: {error}"
            raise JobError("\n  ".join([said, *lines])) from error
        self.paths = (*self._options["input_paths"], *filter(None, [self._options["output_dir"]]))
        self.ignored: list[str] = []  # the settings that have no effect

    def job(self) -> Job | Chain:
        """Return a job for each step, or refuse by name what cannot be honoured."""
        if self._options["hadoop_input_format"] == "org.apache.hadoop.mapred.TextInputFormat":
            self._options["hadoop_input_format"] = None
        refused = [name for option, name in _REFUSED.items() if self._options.get(option)]
        for step in self._driver.steps():
            if step.description()["type"] != "streaming":
                refused.append(f"the {type(step).__name__}")
        if refused:
            raise JobError(
                f"mrlab cannot honour {' or '.join(refused)} of `{self._cls.__name__}`. It runs "
                "MRSteps on lines of text, with side files from FILES and DIRS."
            )
        if not self._steps:
            raise JobError(f"`{self._cls.__name__}` has no mapper, reducer or steps().")
        jobs = list(map(self._step_job, range(len(self._steps))))
        return jobs[0] if len(jobs) == 1 else Chain(*jobs)

    def _step_job(self, number: int) -> Job:
        step, settings = self._steps[number], self._step_settings(number)
        ignored = generic.without_effect(settings)
        self.ignored += ignored
        words, files = self._task_words_and_files()
        conf = generic.job_conf({n: v for n, v in settings.items() if n not in ignored}, files)
        variables = as_variables(settings) | (self._options["cmdenv"] or {})
        sorts_values = bool(self._options["sort_values"]) and generic.COMPARATOR not in settings
        methods = self._driver.steps()[number]
        stages: dict[str, Any] = {}
        for role in filter(step.__contains__, _ROLES):
            if step[role]["type"] == "command":
                stages[role] = Command(shlex.split(step[role]["command"]), variables)
                continue
            raw = role == "mapper" and methods["mapper_raw"]
            name = name_of(raw or methods[role])
            stages[role] = MrjobStage(
                code=self._cls,
                role=role,
                method=role,
                name="identity" if name.startswith("_IDENTITY") else name,
                per_record=not (raw or methods[f"{role}_pre_filter"]),
                step=number,
                words=[f"--{role}", f"--step-num={number}", *words],
                variables=variables,
                sorts_values=role != "mapper" and sorts_values,
            )

        if "combiner" in step and "reducer" not in step:  # mrjob's own runners still combine
            stages["reducer"] = Identity("reducer")
        if "reducer" not in stages:
            conf["mapreduce.job.reduces"] = 0
        last = "reducer" if "reducer" in stages else "mapper"
        if number == len(self._steps) - 1 and isinstance(stages[last], MrjobStage):
            stages[last].output_protocol = self._driver.output_protocol()
        if _KEY_FIELDS in settings:  # a secondary sort: mrjob's own key is the first field
            stages["group_key"] = first_field
        if step.get("input_manifest"):  # mapper_raw takes whole files
            conf["mapreduce.input.fileinputformat.split.minsize"] = sys.maxsize
        conf["mapreduce.input.fileinputformat.input.dir.recursive"] = True
        return Job(**stages, conf={"mapred.mapper.new-api": False, **conf})

    def _step_settings(self, number: int) -> dict[str, str]:
        from mrjob.conf import combine_jobconfs

        options = self._options
        stated = combine_jobconfs(options["jobconf"], self._steps[number].get("jobconf"))
        settings = {present_name(name): value for name, value in stated.items()}
        settings |= self._settings
        if options["partitioner"]:
            settings[generic.PARTITIONER] = options["partitioner"]
        if options["hadoop_output_format"] and number == len(self._steps) - 1:
            settings["mapreduce.job.outputformat.class"] = options["hadoop_output_format"]
        if options["sort_values"]:
            settings.setdefault(generic.PARTITIONER, "KeyFieldBasedPartitioner")
            settings.setdefault(generic.PARTITIONER_OPTIONS, "-k1,1")
            if generic.COMPARATOR in settings:  # otherwise the stage sorts them, which is quicker
                settings.setdefault(_KEY_FIELDS, "2")
        return settings

    def _task_words_and_files(self) -> tuple[list[str], list[str]]:
        """Return a task's command line, in which a file argument is the name of a side file."""
        words: list[str] = []
        files = [*self._options["upload_files"], *self._options["upload_dirs"]]
        for word in self._options["extra_args"]:
            if isinstance(word, dict):
                path = Path(generic.local_path(word["path"])).expanduser()
                word = word["name"] or path.name
                files.append(f"{path}#{word}")
            words.append(word)
        return words, [os.path.abspath(generic.local_path(file)) for file in files]  # noqa: PTH100
