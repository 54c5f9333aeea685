"""Plant small bugs in the core modules, one at a time, and list those that no test notices.

    .venv/bin/python tests/mutation/run.py [MODULE[:LINE,...] ...]

The tests are collected once. Each mutant then gets a forked process, in which the changed module
replaces the real one in memory, so the checkout is never written to. It needs Linux or macOS.
"""

import ast
import gc
import importlib
import inspect
import os
import pickle
import resource
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

import mutants
import pytest

TESTS = Path(__file__).resolve().parent.parent
# Each module of the plugin, and its tests. Only those that run in this process can kill a mutant.
_RECOVERY = "faults/test_recovery.py"
_PLACES = "workspace/test_staging_parts.py hazards/test_restored_file_locks_others_out.py"
_AROUND = "restore/test_other_programs.py store/test_damaged_files.py"
_TREE_MERGE = "changes/test_edit_replay.py changes/test_tree_merge.py"
MODULES = {
    "workspace.plan": "workspace/test_plan.py",
    "workspace.apply": f"workspace/test_apply.py {_RECOVERY} {_PLACES}",
    "workspace.staging": f"workspace/test_staging.py workspace/test_apply.py {_RECOVERY} {_PLACES}",
    "runtime.journal": f"runtime/test_journal.py {_RECOVERY} workspace/test_staging_parts.py",
    "store.collect": "store/test_collect.py store/test_damaged_files.py",
    "timeline.retention": "timeline/test_retention_rules.py",
    "timeline.flags": (
        "timeline/test_flag_rules.py restore/test_uncovered.py timeline/test_expiry.py"
    ),
    "timeline.archive": "timeline/test_archive.py",
    "formats.text.merge_lines": "formats/test_merge_rules.py",
    "formats.text.kept_lines": "formats/test_merge_rules.py",
    "changes.edit_replay": "changes/test_edit_replay.py",
    "changes.tree_merge": _TREE_MERGE,
    "changes.lineages": _TREE_MERGE,
    "changes.lineage_merge": _TREE_MERGE,
    "changes.overlay": "changes/test_overlay.py",
    "restore.confirmation": "restore/test_confirmation.py restore/test_edits_taken.py",
    "restore.runner": f"restore/test_runner.py restore/test_confirmation.py {_AROUND}",
}
# A mutant that loops for ever is ended, and counts as killed.
CPU_SECONDS, WALL_SECONDS = 5, 120


def install(module, tree):
    """Run a syntax tree as the module, and point the names imported from it at the new objects."""
    public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    exec(compile(tree, module.__file__, "exec"), vars(module))
    folders = (str(TESTS), str(TESTS.parent / "plugin"))
    for names in [vars(each) for each in sys.modules.values()]:
        if str(names.get("__file__")).startswith(folders):
            for name in names.keys() & public.keys():
                if names[name] is public[name]:
                    names[name] = getattr(module, name)


class MutationRun:
    """A pytest plugin that runs the collected tests against each mutant."""

    def __init__(self, chosen, scratch):
        self.chosen = chosen  # by module, the lines to mutate; none means all
        self.scratch = scratch
        self.failed = None  # in a forked process, the test that failed

    def pytest_runtest_makereport(self, item, call):
        if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            self.failed = item.nodeid
            return pytest.TestReport(item.nodeid, item.location, {}, "failed", None, call.when)
        return None

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            pytest.exit("The tests could not be collected.", 1)
        gc.freeze()  # or each fork would copy all memory to collect garbage
        killed = total = 0
        for name, lines in self.chosen.items():
            files = [TESTS / file for file in MODULES[name].split()]
            tests = {item.nodeid: item for item in session.items if item.path in files}
            found, survivors = self.mutate(name, lines, tests)
            print(f"{name}: {len(found) - len(survivors)}/{len(found)}")
            for mutant in survivors:
                print(f"    {mutant.line}: {mutant.description}")
            sys.stdout.flush()
            killed += len(found) - len(survivors)
            total += len(found)
        print(f"killed: {killed}/{total}")
        return True

    def mutate(self, name, lines, tests):
        """Return a module's mutants, and those of them that survive."""
        module = importlib.import_module(f"flagpost.{name}")
        tree = ast.parse(inspect.getsource(module))
        reached = self.fork(self.trace, module, tree, tests)
        if reached is None:
            pytest.exit(f"The tests of {name} fail with no mutant.", 1)
        order = list(reached)
        found = [mutant for mutant in mutants.find(tree) if not lines or mutant.line in lines]
        survivors = []
        for mutant in found:
            relevant = [test for test in order if not reached[test].isdisjoint(mutant.lines)]
            items = [tests[test] for test in relevant or order]
            killer = self.fork(self.find_killer, module, tree, mutant, items)
            if killer == "":
                survivors.append(mutant)
            elif killer:  # it is likely to kill the next one too
                order.insert(0, order.pop(order.index(killer)))
        return found, survivors

    def trace(self, module, tree, tests):
        """Return the lines that each test reaches, fastest test first, or None if one fails."""
        install(module, tree)
        reached, seconds = {}, {}

        def tracer(frame, _event, _argument):
            if frame.f_code.co_filename != module.__file__:
                return None
            reached[test].add(frame.f_lineno)
            return tracer

        threading.settrace(tracer)
        sys.settrace(tracer)
        for test, item in tests.items():
            reached[test], started = set(), time.process_time()
            if not self.passes(item):
                print(f"{test} failed.", flush=True)
                return None
            seconds[test] = time.process_time() - started
        return {test: reached[test] for test in sorted(tests, key=seconds.get)}

    def find_killer(self, module, tree, mutant, items):
        """Return the first test that fails with this mutant, or "" if none does."""
        mutants.plant(tree, mutant)
        try:
            install(module, tree)
        except Exception:  # any test would fail on importing it
            return items[0].nodeid
        return next((item.nodeid for item in items if not self.passes(item)), "")

    def passes(self, item):
        """Run one test, which has its own limit of time."""
        limit = int(time.process_time()) + CPU_SECONDS
        resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.RLIM_INFINITY))
        signal.alarm(WALL_SECONDS)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        return not self.failed

    def fork(self, function, *arguments):
        """Return what a function returns in a forked process, or None if that ran out of time."""
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                with open(writing, "wb") as pipe:
                    pickle.dump(function(*arguments), pipe)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        os.close(writing)
        with open(reading, "rb") as pipe:
            result = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        shutil.rmtree(self.scratch / "tests", ignore_errors=True)
        if status not in (0, -signal.SIGXCPU, -signal.SIGALRM):
            pytest.exit(f"A forked process ended with status {status}.", 1)
        return pickle.loads(result) if result else None


def main(arguments):
    chosen = {}
    for argument in arguments or MODULES:
        name, _, lines = argument.partition(":")
        if name not in MODULES:
            sys.exit(f"{name} is not one of: {', '.join(MODULES)}")
        chosen[name] = {int(line) for line in lines.split(",") if line}
    files = sorted({str(TESTS / file) for name in chosen for file in MODULES[name].split()})
    with tempfile.TemporaryDirectory(prefix="flagpost-mutants-") as folder:
        scratch = Path(folder)
        os.chdir(scratch)
        os.environ.update(HOME=folder, FLAGPOST_HOME=folder, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
        options = ["-p", "no:cacheprovider", "-p", "no:terminal", "-o", "addopts=", "-s"]
        options += ["--import-mode=importlib", f"--basetemp={scratch / 'tests'}"]
        return pytest.main([*options, *files], [MutationRun(chosen, scratch)])


if __name__ == "__main__":
    if os.environ.get("PYTHONHASHSEED") != "0":  # so that sets have the same order in every run
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})
    sys.exit(main(sys.argv[1:]))
