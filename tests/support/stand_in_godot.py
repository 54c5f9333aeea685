"""A program that answers as Godot 4 does when it loads a project."""

from programs import python_program

SOURCE = """
import os, sys, time
if "--version" in sys.argv or "--import" in sys.argv:
    sys.exit(print("4.1.stable"))
print(os.getpid(), file=open(sys.argv[0] + ".runs", "a"), flush=True)
os.chdir(sys.argv[2])
for file in sorted(name for name in os.listdir() if name.endswith(".gd")):
    print(f"flagpost-load:res://{file}", flush=True)
    for number, line in enumerate(open(file).read().splitlines(), 1):
        if "hang" in line:
            time.sleep(600)
        if "crash" in line:
            sys.exit(1)
        if "bad" in line:
            print(f"SCRIPT ERROR: {line}\\n   at: GDScript::reload (res://{file}:{number})")
print("flagpost-load:end")
"""


def install(folder):
    """A line with "bad" in a script is an error. "hang" and "crash" do as they say."""
    return python_program(folder / "godot4", SOURCE)


def runs(program):
    """The process ID of each load so far."""
    log = program.with_suffix(".runs")
    return [int(line) for line in log.read_text().split()] if log.exists() else []
