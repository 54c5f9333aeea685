"""A program that answers as Godot does when it draws. A scene's `size` is its width and colour."""

from PIL import Image

from programs import python_program
from projects import write

_PROGRAM = """
import json, os, shutil, sys, time
here = os.path.dirname(sys.argv[0])
log = open(here + "/log", "a", buffering=1)
if "--import" in sys.argv:
    sys.exit(print("import", file=log))
job = json.load(open(os.environ["FLAGPOST_JOB"]))
size = open(sys.argv[2] + job["scene"][5:]).read().split()[-1]
print(size, file=log)
if size == "crash":
    sys.exit("ERROR: No display.")
if size == "hang":
    time.sleep(60)
answer = dict(problem=size)
if size.isdigit():
    shutil.copy(here + "/" + size + ".png", job["picture"])
    answer = dict(frame=[0, 0, max([int(size), *job["frame"]]), 1])
json.dump(answer, open(job["answer"], "w"))
"""


def scene(size):
    return f'[gd_scene format=3]\n\n[node name="Level" type="Node2D"]\nsize = {size}\n'


class Painter:
    def __init__(self, folder):
        write(folder, {"log": ""})
        for size in (1, 2, 3):
            Image.new("RGB", (16, 9), (size, 0, 0)).save(folder / f"{size}.png")
        self.program, self._log = str(python_program(folder / "godot", _PROGRAM)), folder / "log"

    def runs(self):
        return self._log.read_text().split()
