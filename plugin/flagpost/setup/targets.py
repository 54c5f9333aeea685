"""Every target, by the name that `flagpost setup` takes."""

from flagpost.setup.add_on import AddOn
from flagpost.setup.blender import Blender
from flagpost.setup.godot import Godot
from flagpost.setup.hooks import HOOKS
from flagpost.setup.target import Target
from flagpost.setup.unity import Unity

ADD_ONS: dict[str, AddOn] = {"godot": Godot(), "blender": Blender(), "unity": Unity()}
TARGETS: dict[str, Target] = {**ADD_ONS, **HOOKS}
