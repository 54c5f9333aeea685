"""Reading Godot's settings files, to tell what somebody chose from what Godot writes by itself."""

import re
from typing import TypeAlias

Settings: TypeAlias = dict[str, dict[str, str]]  # each value as it is written, by section and key

PROJECT_FILE = "project.godot"

_SECTION = re.compile(r"\[([\w./-]+)\]")
_ASSIGNMENT = re.compile(r"([\w./-]+)\s*=\s*(.*)")
_DICTIONARY_ITEM = re.compile(r'"([\w/]+)":\s*("[^"]*"|\w+\([^)]*\)|[^,}]+)')

# The parameters that Godot 4.6 gives a file when it first imports it.
_AUDIO_STREAM = "loop=false loop_offset=0 bpm=0 beat_count=0 bar_beats=4"
_IMPORT_DEFAULTS = {
    "texture": """
        compress/mode=0 compress/high_quality=false compress/lossy_quality=0.7
        compress/uastc_level=0 compress/rdo_quality_loss=0.0 compress/hdr_compression=1
        compress/normal_map=0 compress/channel_pack=0 mipmaps/generate=false mipmaps/limit=-1
        roughness/mode=0 roughness/src_normal="" process/channel_remap/red=0
        process/channel_remap/green=1 process/channel_remap/blue=2 process/channel_remap/alpha=3
        process/fix_alpha_border=true process/premult_alpha=false
        process/normal_map_invert_y=false process/hdr_as_srgb=false
        process/hdr_clamp_exposure=false process/size_limit=0 detect_3d/compress_to=1
        svg/scale=1.0 editor/scale_with_editor_scale=false
        editor/convert_colors_with_editor_theme=false""",
    "wav": """
        force/8_bit=false force/mono=false force/max_rate=false force/max_rate_hz=44100
        edit/trim=false edit/normalize=false edit/loop_mode=0 edit/loop_begin=0 edit/loop_end=-1
        compress/mode=2""",
    "oggvorbisstr": _AUDIO_STREAM,
    "mp3": _AUDIO_STREAM,
    "font_data_dynamic": """
        Rendering=null antialiasing=1 generate_mipmaps=false disable_embedded_bitmaps=true
        multichannel_signed_distance_field=false msdf_pixel_range=8 msdf_size=48
        allow_system_fallback=true force_autohinter=false modulate_color_glyphs=false hinting=1
        subpixel_positioning=4 keep_rounding_remainders=true oversampling=0.0 Fallbacks=null
        fallbacks=[] Compress=null compress=true preload=[] language_support={} script_support={}
        opentype_features={}""",
    "wavefront_obj": """
        generate_tangents=true generate_lods=true generate_shadow_mesh=true
        generate_lightmap_uv2=false generate_lightmap_uv2_texel_size=0.2
        scale_mesh=Vector3(1,1,1) offset_mesh=Vector3(0,0,0)
        force_disable_mesh_compression=false""",
    "scene": """
        nodes/root_type="" nodes/root_name="" nodes/root_script=null nodes/apply_root_scale=true
        nodes/root_scale=1.0 nodes/import_as_skeleton_bones=false nodes/use_name_suffixes=true
        nodes/use_node_type_suffixes=true meshes/ensure_tangents=true meshes/generate_lods=true
        meshes/create_shadow_meshes=true meshes/light_baking=1 meshes/lightmap_texel_size=0.2
        meshes/force_disable_compression=false skins/use_named_skins=true animation/import=true
        animation/fps=30 animation/trimming=false animation/remove_immutable_tracks=true
        animation/import_rest_as_RESET=false import_script/path="" materials/extract=0
        materials/extract_format=0 materials/extract_path="" _subresources={}
        gltf/naming_version=2 gltf/embedded_image_handling=1""",
}
# Another value of these proves nothing, as it may be the default of another version of Godot 4.
_VARY_BY_VERSION = {
    ("wav", "compress/mode"),
    ("font_data_dynamic", "hinting"),
    ("font_data_dynamic", "subpixel_positioning"),
    ("scene", "nodes/root_type"),
    ("scene", "nodes/root_name"),
    ("scene", "gltf/naming_version"),
}


def parse(data: bytes) -> Settings:
    """Read a settings file. A line that is no section and no assignment continues a value."""
    settings: Settings = {"": {}}
    section, key = settings[""], ""
    for line in map(str.strip, data.decode("utf-8-sig", "surrogateescape").splitlines()):
        if heading := _SECTION.fullmatch(line):
            section, key = settings.setdefault(heading[1], {}), ""
        elif assignment := _ASSIGNMENT.fullmatch(line):
            key = assignment[1]
            section[key] = assignment[2]
        elif line and not line.startswith(";"):
            section[key] = section.get(key, "") + line
    return settings


def same_project_settings(one: bytes, other: bytes) -> bool:
    """Return whether two project files differ only in layout and in Godot's version stamp."""

    def chosen(data: bytes) -> set[tuple[str, str, str]]:
        settings = parse(data)
        settings.get("application", {}).pop("config/features", None)
        return {(name, *item) for name, section in settings.items() for item in section.items()}

    return chosen(one) == chosen(other)


def has_default_import(sidecar: bytes, project: Settings) -> bool | None:
    """Return whether an .import file has a first import's parameters, or None if unknown."""
    settings = parse(sidecar)
    importer = settings.get("remap", {}).get("importer", "").strip('"')
    if importer in ("keep", "skip"):
        return False
    if importer not in _IMPORT_DEFAULTS or project.get("", {}).get("config_version") != "5":
        return None
    defaults = dict(item.split("=") for item in _IMPORT_DEFAULTS[importer].split())
    defaults.update(
        _DICTIONARY_ITEM.findall(project.get("importer_defaults", {}).get(importer, ""))
    )
    differing = {
        key
        for key, value in settings.get("params", {}).items()
        if value.replace(" ", "") != defaults.get(key, "").replace(" ", "")
    }
    if any(key in defaults and (importer, key) not in _VARY_BY_VERSION for key in differing):
        return False
    return None if differing or "deps" not in settings else True


def is_generated_uid(sidecar: bytes) -> bool:
    """Return whether a .uid file is as Godot writes one: a 63-bit number in its base 34."""
    return re.fullmatch(rb"uid://([a-y0-8]{10,12}|[b-d][a-y0-8]{12})\r?\n", sidecar) is not None
