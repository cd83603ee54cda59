"""Keep the lecturer's modules apart from a student's, even where they have the same names."""

import builtins
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from mrlab.student_code import is_student_module

_PACKAGE = "mrlab_lecturer"


class LecturersModules:
    """Makes `import utils` in the lecturer's code mean `mrlab_lecturer.utils`.

    The plain name stays free, so a student's `import utils` can only find the student's file.
    A module that is also a side file is the same for both, and keeps its plain name.
    """

    def __init__(self, file: Path, shared: Sequence[Path]) -> None:
        self._file, self._shared = file, shared
        self._import = builtins.__import__
        self._folders = [str(file.parent)]
        # `python -m mrlab` puts the working folder on the path, and it is the lecturer's.
        own = file.parent, Path.cwd()
        self._libraries = [entry for entry in sys.path if Path(entry).resolve() not in own]
        self._package = module_from_spec(ModuleSpec(_PACKAGE, None, is_package=True))
        self._package.__path__ = self._folders
        self._is_loading = False
        self.files = {file}

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Run the lecturer's file in this block. Afterwards, no plain import finds its modules."""
        path, known, no_bytecode = list(sys.path), set(sys.modules), sys.dont_write_bytecode
        for name in [name for name in known if name.startswith(f"{_PACKAGE}.")]:
            del sys.modules[name]  # an earlier assignment's
            known.remove(name)
        self._install()
        self._is_loading = sys.dont_write_bytecode = True
        try:
            yield
        finally:
            self._note_added_folders()
            self._is_loading = False
            builtins.__import__ = self._import
            sys.path[:], sys.dont_write_bytecode = path, no_bytecode
            for name in sys.modules.keys() - known:
                if is_student_module(module := sys.modules[name]):
                    self._set_aside(name, Path(str(module.__file__)).resolve())

    def enter_answers_process(self) -> None:
        """Keep the lecturer's folder from the student, but not from an import in `expected`."""
        sys.path[:] = self._libraries
        self._install()

    def wrote(self, names: Mapping[str, object]) -> bool:
        """Say whether these are the globals of some of the lecturer's code."""
        module = str(names.get("__name__"))
        return module.startswith(f"{_PACKAGE}.") or names.get("__file__") == str(self._file)

    def _install(self) -> None:
        sys.modules[_PACKAGE] = self._package
        builtins.__import__ = self._import_privately

    def _set_aside(self, name: str, file: Path) -> None:
        self.files.add(file)
        if file not in self._shared and not name.startswith(f"{_PACKAGE}."):
            del sys.modules[name]

    def _note_added_folders(self) -> None:
        """The lecturer's file may put a folder of helpers on `sys.path`."""
        for entry in sys.path:
            folder = os.path.realpath(entry)
            if entry not in self._libraries and folder not in self._folders:
                self._folders.append(folder)

    def _import_privately(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or not self.wrote(globals or {}) or not self._has(top):
            return self._import(name, globals, locals, fromlist, level)
        module = self._import(f"{_PACKAGE}.{name}", globals, locals, fromlist, 0)
        return module if fromlist else sys.modules[f"{_PACKAGE}.{top}"]

    def _has(self, name: str) -> bool:
        """Say whether a name is that of a module of the lecturer's own, and not a library's."""
        if name in sys.stdlib_module_names or name == "mrlab":
            return False
        if self._is_loading:
            self._note_added_folders()
        spec = PathFinder.find_spec(name, self._folders)
        if spec is None:
            return False
        if spec.origin is None:  # a bare folder, to which a library of the same name is preferred
            return PathFinder.find_spec(name, self._libraries) is None
        return Path(spec.origin) not in self._shared
