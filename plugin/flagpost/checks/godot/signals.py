"""Signals that are connected to a method which is not there."""

import functools
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from flagpost.base.paths import ProjectPath, ancestors, join, printable
from flagpost.checks.godot.facts import Connection, Node, Target
from flagpost.checks.godot.project import GodotProject
from flagpost.formats.godot_settings import PROJECT_FILE

LISTED_VERSION = (4, 6)  # the Godot whose nodes built_in.txt lists
ACCESSORS = ("set_", "get_", "is_")  # that list leaves these out
_HANDLERS = ("_", "on_")  # no scene connects to a method of the engine's that begins so
_ONLY_IN_GODOT_3 = """
    AnimatedSprite Area Camera CPUParticles KinematicBody KinematicBody2D MeshInstance Particles
    Particles2D PathFollow PopupDialog Position2D Position3D RayCast RigidBody Spatial Sprite
    StaticBody TextureProgress ToolButton VehicleBody ViewportContainer WindowDialog YSort
"""
_MAX_DEPTH = 64  # of inheritance and instances, which may run in a circle


@functools.cache
def built_in() -> frozenset[str]:
    """Return the names of Godot's node classes, and of all their methods."""
    return frozenset(Path(__file__).with_name("built_in.txt").read_text("ascii").split())


class Signals:
    """Judges the connections of one project's scenes."""

    def __init__(self, project: GodotProject) -> None:
        self._project = project

    def fault(self, connection: Connection, scene: ProjectPath) -> str | None:
        """Return a sentence if the receiver surely lacks the method."""
        signal, receiver, method = connection.signal, connection.receiver, connection.method
        for owner, _, node in self._definitions(scene, receiver):
            if node.script:
                script = self._project.follow(node.script, owner)
                if not (script and self._script_lacks(script, method)):
                    return None
                lack = f"which {printable(script.rpartition('/')[2])} does not have"
                break
            if node.type:
                if not self._class_lacks(node.type, method):
                    return None
                lack = "but the node that receives it has no script"
                break
        else:
            return None
        if (scene, receiver) in self._given_other_scripts:
            return None
        return f"Connects the signal {printable(signal)} to {printable(method)}(), {lack}."

    def _definitions(
        self, scene: ProjectPath, path: str
    ) -> Iterator[tuple[ProjectPath, str, Node]]:
        """Yield a node as each scene has it, from this one in to the one that creates it."""
        for _ in range(_MAX_DEPTH):
            if not (facts := self._project.facts(scene)):
                return
            if node := facts.nodes.get(path):
                yield scene, path, node
                if node.type and not node.instance:
                    return
            for above in (path, *ancestors(path), "."):
                if (holder := facts.nodes.get(above)) and holder.instance:
                    break
            else:
                return
            if not (inner := self._project.follow(holder.instance, scene)):
                return
            scene, path = inner, "." if above == path else path.removeprefix(f"{above}/")

    def _script_lacks(self, script: ProjectPath | None, method: str) -> bool:
        for _ in range(_MAX_DEPTH):
            facts = self._project.facts(script) if script else None
            if not (script and facts and facts.base) or method in facts.methods:
                return False
            if isinstance(facts.base, Target):
                script = self._project.follow(facts.base, script)
            elif facts.base in built_in():
                return self._class_lacks(facts.base, method)
            else:
                script = self._project.by_class.get(facts.base)
                if not script:
                    return self._class_lacks(facts.base, method)
        return False

    def _class_lacks(self, name: str, method: str) -> bool:
        """Return whether a class that is no script of the project surely lacks a method."""
        settings = self._project.facts(join(self._project.folder, PROJECT_FILE))
        version = settings.version if settings else None
        if name not in built_in():  # it may be an extension's, with any method
            return name in _ONLY_IN_GODOT_3.split() and method.startswith(_HANDLERS)
        if method.startswith(_HANDLERS):
            return True
        is_listed = version is not None and version <= LISTED_VERSION
        return is_listed and method not in built_in() and not method.startswith(ACCESSORS)

    @cached_property
    def _given_other_scripts(self) -> set[tuple[ProjectPath, str]]:
        """The nodes whose script another scene replaces. Theirs may be a scene only to build on."""
        return {
            (inner, inner_path)
            for scene, facts in self._project.all_facts()
            for path, node in facts.nodes.items()
            if node.script and not node.type
            for inner, inner_path, _ in self._definitions(scene, path)
            if inner != scene
        }
