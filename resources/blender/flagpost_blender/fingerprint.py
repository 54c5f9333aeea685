"""A hash of the open file's data, which finds the edits that Blender does not count.

It only reads. Writing a copy to compare would run other add-ons' save handlers.
"""

import array
import hashlib
import time

import bpy

# The interface and its tools, and a second list of what the others hold.
_SKIPPED_DATA = {"window_managers", "screens", "workspaces", "brushes", "all_ids"}
# These change with no edit, or are worked out from other properties at some cost.
_SKIPPED_PROPERTIES = {
    *("rna_type", "original", "tag", "preview", "depsgraph", "tool_settings", "is_runtime_data"),
    *("dimensions", "matrix_world", "matrix_local", "texspace_location", "texspace_size"),
    *("loop_triangles", "paint_active_slot", "texture_paint_images", "texture_paint_slots"),
    *("point_cache", "particles", "child_particles", "internal_links", "curve_offset_data"),
    # Reading these adds attributes to the mesh.
    *("vertex_selection", "edge_selection", "pin"),
    # Reading these prints a warning.
    *("wireframe_color_type", "denoiser", "linear_colorspace_settings"),
}
if bpy.app.version >= (4, 0):  # a mesh's attributes hold all of these, and are quicker to read
    _SKIPPED_PROPERTIES |= {"vertices", "edges", "loops", "polygons", "uv_layers", "vertex_colors"}
# Most of an image's properties load its pixels, and a text's move with the cursor.
_ONLY = {
    "Image": {"name", "use_fake_user", "filepath", "source", "alpha_mode", "colorspace_settings"},
    "Text": {"name", "use_fake_user", "filepath", "use_module"},
}
_ARRAY_TYPES = {"BOOLEAN": "b", "INT": "i", "FLOAT": "f"}


def fingerprint(seconds):
    """Hashes what a save would write. Raises TimeoutError if that takes longer than `seconds`."""
    reader = _Reader(time.monotonic() + seconds)
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION" and kind.identifier not in _SKIPPED_DATA:
            for block in filter(_is_saved, getattr(bpy.data, kind.identifier)):
                reader.add_struct(block)
                if isinstance(block, bpy.types.Text) and not block.filepath:
                    reader.add(block.as_string())
                if isinstance(block, bpy.types.Image):
                    reader.add(bool(block.packed_file))
    return reader.hash.digest()


def _is_saved(block):
    if isinstance(block, bpy.types.Image) and block.source == "VIEWER":
        return False
    return bool(block.users) and not block.library and not isinstance(block, bpy.types.Library)


def _stored_properties(rna):
    """Lists the properties that can be set, or that lead to some."""
    only = _ONLY.get(rna.identifier)
    return [
        each
        for each in rna.properties
        if each.identifier not in _SKIPPED_PROPERTIES
        and (only is None or each.identifier in only)
        and (each.type in ("POINTER", "COLLECTION") or not each.is_readonly)
    ]


def _is_element(rna):
    """Tells whether this is a vertex, a keyframe or the like, of which there can be millions."""
    name = rna.identifier
    elements = ("MeshVertex", "MeshEdge", "MeshLoop", "MeshPolygon", "MeshUVLoop", "MeshLoopColor")
    return name in (*elements, "Keyframe") or name.endswith(("Value", "ValueReadOnly", "Point"))


def _plain(value):
    """Turns Blender's arrays and groups into values whose text is exact and holds no address."""
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if isinstance(value, bpy.types.ID):
        return value.name_full
    if isinstance(value, set):
        return sorted(value)
    if hasattr(value, "items"):
        return [(key, _plain(each)) for key, each in value.items()]
    return [_plain(each) for each in value]


class _Reader:
    def __init__(self, deadline):
        self.hash = hashlib.blake2b()
        self._deadline = deadline
        self._seen = set()
        self._properties = {}

    def add(self, value):
        self.hash.update(ascii(value).encode())

    def add_struct(self, struct):
        """Adds a struct and all that it owns. A stack, since bones and nodes form long chains."""
        pending = [struct]
        while pending:
            if time.monotonic() > self._deadline:
                raise TimeoutError("it is too large")
            struct = pending.pop()
            self.add(struct.bl_rna.identifier)
            identity = struct.bl_rna.identifier, struct.as_pointer()
            if identity in self._seen:
                self.add(getattr(struct, "name", ""))
                continue
            self._seen.add(identity)
            self._add_custom_properties(struct)
            for part in self._add_values(struct):
                if isinstance(part, bpy.types.ID) and not part.is_embedded_data:
                    self.add(part.name_full)
                else:
                    pending.append(part)

    def _stored(self, rna):
        if rna.identifier not in self._properties:
            self._properties[rna.identifier] = _stored_properties(rna)
        return self._properties[rna.identifier]

    def _add_values(self, struct):
        """Adds the struct's own values, and returns the structs that it points to."""
        parts = []
        for each in self._stored(struct.bl_rna):
            value = getattr(struct, each.identifier, None)
            if value is None or each.type not in ("POINTER", "COLLECTION"):
                self.add(_plain(value))
            elif each.type == "POINTER":
                parts.append(value)
            elif _is_element(each.fixed_type):
                self._add_elements(value, each.fixed_type)
            else:
                self.add(len(value))
                parts += [part for part in value if part is not None]
        return parts

    def _add_elements(self, elements, rna):
        """Adds the numbers of a whole collection, one property at a time."""
        for each in self._stored(rna):
            # A face's vertices vary in number, and its loops hold them too.
            varies = each.identifier == "vertices" and rna.identifier == "MeshPolygon"
            if each.type in _ARRAY_TYPES and not varies:
                count = len(elements) * max(each.array_length, 1)
                numbers = array.array(_ARRAY_TYPES[each.type], [0]) * count
                if count:
                    elements.foreach_get(each.identifier, numbers)
                self.hash.update(numbers)

    def _add_custom_properties(self, struct):
        try:
            custom = struct.items()
        except TypeError:  # this kind of struct has none
            return
        registered = struct.bl_rna.properties
        self.add([(key, _plain(value)) for key, value in custom if key not in registered])
