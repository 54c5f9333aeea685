"""Blender's documents: the blend file, and the images, texts and libraries that it points to."""

import contextlib
import os
from dataclasses import dataclass, field

import bpy
from bpy.app.handlers import persistent

from .fingerprint import fingerprint

_RENDERED = ("RENDER_RESULT", "COMPOSITING")
# Seconds for a fingerprint: when the user opens or saves a file, and when Flagpost asks.
_UNNOTICED, _THOROUGH = 0.5, 10


@dataclass
class _BlendFile:
    """What Blender does not itself know about the open file."""

    stamp: object = None  # of the file, when it was last loaded or saved
    loading: bool = True  # the first evaluation after a load reports everything as updated
    scripted: bool = False  # `is_dirty` misses the edits that scripts make
    fingerprint: bytes | None = None  # of the data with no edits, if it could be taken
    unsearchable: str = ""  # why no fingerprint can be taken
    conflict: bool = False
    # The files that could not be reloaded, each with its stamp at that time and the way out.
    stale: dict = field(default_factory=dict)


_blend = _BlendFile()


def _stamp(file=None):
    try:
        status = os.stat(file or bpy.data.filepath)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@persistent
def _loaded(*_):
    global _blend
    _blend = _BlendFile(_stamp())


@persistent
def _saved(*_):
    global _blend
    if _stamp() != _blend.stamp:  # Save Copy also comes here
        _blend.stale.pop(_blend_file(), None)
        _blend = _BlendFile(_stamp(), loading=False, stale=_blend.stale)
        _take_baseline()


@persistent
def _updated(scene, depsgraph):
    if not (_blend.loading or _blend.scripted):
        _blend.scripted = any(not isinstance(u.id, bpy.types.Image) for u in depsgraph.updates)


HANDLERS = {"load_post": _loaded, "save_post": _saved, "depsgraph_update_post": _updated}


def _evaluate():
    for window in bpy.data.window_managers[0].windows:
        window.view_layer.update()


def settle():
    """Updates count as edits from here on."""
    if _blend.loading:
        _evaluate()
        _blend.loading = False
        _take_baseline()


def _take_baseline():
    """Records the data as it is with no edits. A large file's waits for Flagpost's next search."""
    try:
        _blend.fingerprint = fingerprint(_UNNOTICED) if bpy.data.filepath else None
    except Exception:  # the next search meets the same error, and reports it
        _blend.fingerprint = None


def _search_for_edits():
    """Finds a script's edits to data that no open scene evaluates, such as an unused material."""
    if _is_edited() or _blend.unsearchable or _is_rendering():
        return
    try:
        found = fingerprint(_THOROUGH)
    except Exception as error:  # any add-on's properties are read, and must not stop a save
        _blend.unsearchable = str(error)
        return
    _blend.scripted = _blend.fingerprint not in (None, found)
    _blend.fingerprint = found


def root():
    return os.path.dirname(os.path.realpath(bpy.data.filepath)) if bpy.data.filepath else None


def _relative(file):
    try:
        return os.path.relpath(file, root()).replace(os.sep, "/")
    except ValueError:  # on another drive
        return file


def _among(paths):
    """A test for whether any of some files is one of the caller's paths."""
    folder = root()
    known = {os.path.normcase(os.path.normpath(os.path.join(folder, path))) for path in paths}
    return lambda files: any(os.path.normcase(file) in known for file in files)


def _blend_file():
    return os.path.realpath(bpy.data.filepath)


def _is_packed(block):
    return bool(getattr(block, "packed_file", None))


def _files(block):
    """Where an image, text or library is on disk. A tiled image has a file for each tile."""
    source = getattr(block, "source", "FILE")
    if not block.filepath or _is_packed(block) or source not in ("FILE", "TILED"):
        return []
    paths = [bpy.path.abspath(block.filepath, library=block.library)]
    if source == "TILED":
        paths = [
            paths[0]
            .replace("<UDIM>", str(number))
            .replace("<UVTILE>", f"u{(number - 1001) % 10 + 1}_v{(number - 1001) // 10 + 1}")
            for number in (tile.number for tile in block.tiles)
        ]
    return [os.path.realpath(path) for path in paths]


def _is_on_disk(block):
    """One whose file was removed is not saved, as that would bring the file back."""
    return any(map(os.path.isfile, _files(block)))


def _texts():
    return [text for text in bpy.data.texts if text.filepath and not text.library]


def _dirty():
    """The edited images and texts that saving the blend file does not write to their files."""
    images = [image for image in bpy.data.images if image.type not in _RENDERED]
    return [block for block in images + _texts() if block.is_dirty and not _is_packed(block)]


def _dirty_packed():
    return [image for image in bpy.data.images if image.is_dirty and _is_packed(image)]


def _is_edited():
    # Reverting would also drop the edits to images and texts, so they keep a conflict alive.
    edited = bpy.data.is_dirty or _blend.scripted or _dirty_packed()
    return bool(edited or (_blend.conflict and _dirty()))


def _is_rendering():
    return bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE")


def _refuse_while_rendering():
    if _is_rendering():
        raise RuntimeError("it is rendering or baking; try again when that has ended")


def _run(operator):
    if "FINISHED" not in operator():
        raise RuntimeError(f"{operator.idname_py()} was cancelled")


def _parts():
    return [*bpy.data.images, *_texts(), *bpy.data.libraries]


def _streamed_files():
    """The files that Blender reads again only with the blend file."""
    data = bpy.data
    blocks = [*data.sounds, *data.fonts, *data.movieclips, *data.cache_files, *data.volumes]
    blocks += [image for image in data.images if image.source in ("SEQUENCE", "MOVIE")]
    return [
        os.path.realpath(bpy.path.abspath(block.filepath, library=block.library))
        for block in blocks
        if not _is_packed(block)
    ]


def _mark_stale(file, reason):
    _blend.stale[file] = _stamp(file), reason


def _stale():
    """Gives the way out for each stale file that is still in use and has not changed again."""
    stale = {}
    if _blend.stale:
        used = {_blend_file(), *_streamed_files(), *(f for part in _parts() for f in _files(part))}
        for file, (stamp, reason) in _blend.stale.items():
            if file in used and _stamp(file) == stamp:
                stale[file] = reason
    if not _stamp():
        stale[_blend_file()] = "It was removed. Open another file, or save to bring it back."
    return stale


def _unsaved(thorough):
    if thorough:
        _search_for_edits()
    stale, notes = _stale(), []
    files = [file for block in _dirty() if _is_on_disk(block) for file in _files(block)]
    untitled = [block.name for block in _dirty() if not _is_on_disk(block)]
    if _is_edited():
        if _blend_file() in stale:  # no file holds what these edits were made to
            untitled.append(bpy.path.basename(bpy.data.filepath))
        else:
            files.append(_blend_file())
    if _blend.unsearchable:
        notes.append(
            f"{_relative(_blend_file())} could not be searched for edits made by scripts "
            f"({_blend.unsearchable}). Save it yourself after a script has changed it."
        )
    return {
        "unsaved": sorted(set(map(_relative, files))),
        "untitled": untitled,
        "stale": {_relative(file): reason for file, reason in stale.items()},
        "notes": notes,
    }


@contextlib.contextmanager
def _images_left_unsaved():
    """Keeps Blender 5.2 from saving the skipped images along with the blend file."""
    preferences = bpy.context.preferences
    if getattr(preferences.filepaths, "save_modified_images", None) != "ALWAYS_SAVE":
        yield
        return
    was_dirty = preferences.is_dirty
    preferences.filepaths.save_modified_images = "NEVER_SAVE"
    try:
        yield
    finally:
        preferences.filepaths.save_modified_images = "ALWAYS_SAVE"
        preferences.is_dirty = was_dirty


def _save_all(skip):
    skipped = _among([*skip, *_stale()])
    blocks = [block for block in _dirty() if _is_on_disk(block) and not skipped(_files(block))]
    whole = _is_edited() and not skipped([_blend_file()])
    if blocks or whole:
        _refuse_while_rendering()
    scripted = _blend.scripted
    for block in blocks:
        if isinstance(block, bpy.types.Image):
            block.save()
        else:
            with bpy.context.temp_override(edit_text=block):
                _run(bpy.ops.text.save)
        if block.is_dirty:
            raise RuntimeError(f"{block.name} could not be written")
    _evaluate()
    _blend.scripted = scripted
    if whole:
        for image in _dirty_packed():
            image.pack()
        with _images_left_unsaved():
            _run(bpy.ops.wm.save_mainfile)
    return {}


def _reload_text(text):
    """By replacing it, since the reload operator crashes Blender outside a text editor."""
    fresh = bpy.data.texts.load(_files(text)[0])
    if fresh.as_string() == text.as_string() and not text.is_dirty:
        bpy.data.texts.remove(fresh)
        return
    for setting in ("filepath", "use_module", "indentation"):
        setattr(fresh, setting, getattr(text, setting))
    for key, value in text.items():
        fresh[key] = value
    name, fake_user = text.name, text.use_fake_user
    text.user_remap(fresh)
    bpy.data.texts.remove(text)
    fresh.name, fresh.use_fake_user = name, fake_user


def _revert():
    """Reads the blend file again, with all that it points to. Returns whether Blender could."""
    _refuse_while_rendering()
    try:
        _run(bpy.ops.wm.revert_mainfile)
    except RuntimeError:
        reason = "Blender cannot read it. Restore a version that it can, or save over it."
        _mark_stale(_blend_file(), reason)
        return False
    # The blend file holds its own copy of each text, which may be older than the text's file.
    for text in filter(_is_on_disk, _texts()):
        _reload_text(text)
    settle()
    return True


def _reload_library(library):
    [file] = _files(library)
    try:
        # Reloading from an unreadable file would leave empty stand-ins for the linked data.
        with bpy.data.libraries.load(file, link=True):
            pass
        library.reload()
    except (OSError, RuntimeError):
        _mark_stale(file, "Blender cannot read it. Restore a version that it can.")


def _reload_parts(touched):
    """Returns the files that were left alone."""

    def changed(blocks):
        return [block for block in blocks if touched(_files(block))]

    kept = [block for block in changed(_dirty()) if _is_on_disk(block)]
    conflicts = [file for block in kept for file in _files(block) if touched([file])]
    images = [image for image in changed(bpy.data.images) if not image.is_dirty]
    texts = [text for text in changed(_texts()) if not text.is_dirty and _is_on_disk(text)]
    libraries = [library.name for library in changed(bpy.data.libraries) if _is_on_disk(library)]
    if images or texts or libraries:
        _refuse_while_rendering()
        _search_for_edits()  # reloading takes a new baseline, which would hide them
        _blend.loading = True
    for image in images:
        image.reload()
    for text in texts:
        _reload_text(text)
    for name in libraries:  # reloading one can free another
        if library := bpy.data.libraries.get(name):
            _reload_library(library)
    settle()
    return conflicts


def _reload(changed, removed):
    touched, conflicts, notes = _among(changed + removed), [], []
    if touched([_blend_file()]) and _stamp() not in (None, _blend.stamp):
        _search_for_edits()
        if _is_edited() or _dirty():
            _blend.conflict = True
            conflicts.append(_blend_file())
            notes += [
                f"Reloading the blend file would drop your edits to {block.name}. Save those first."
                for block in _dirty()
            ]
        elif _revert():
            touched = _among([])
    conflicts += _reload_parts(touched)
    for file in (file for part in _parts() for file in _files(part)):
        if touched([file]) and not _stamp(file):
            _mark_stale(file, "It was removed. Delete it in Blender too, or bring the file back.")
    for file in _streamed_files():
        if touched([file]):
            _mark_stale(file, "Blender reads it again when you reopen the blend file.")
    return {"conflicts": sorted(set(map(_relative, conflicts))), "notes": notes}


def answer(call):
    _evaluate()  # so that a script's latest edits are counted
    if call["op"] == "unsaved":
        return _unsaved(call.get("thorough", False))
    if call["op"] == "save_all":
        return _save_all(call.get("skip", []))
    if call["op"] == "hold":  # Blender neither saves nor reloads these files by itself
        return {}
    if call["op"] == "reload":
        return _reload(call.get("changed", []), call.get("removed", []))
    raise ValueError(f"unknown op {call['op']!r}")
