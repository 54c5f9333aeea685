"""Small Godot and Unity scenes, for tests of what shows their changes."""

SCRIPT_GUID = "c0ffee" + "0" * 26


def level(speed=200, *, hero="Player", more=""):
    return (
        '[gd_scene format=3]\n\n[node name="Level" type="Node2D"]\n\n'
        f'[node name="{hero}" type="Sprite2D" parent="."]\nspeed = {speed}\nframe = 3\n{more}'
    )


def node(name, parent=".", fields=""):
    return f'\n[node name="{name}" type="Area2D" parent="{parent}"]\n{fields}'


def prefab(speed=200, *, with_script=True):
    """A game object with a transform and a script."""
    listed = "  - component: {fileID: 3}\n" if with_script else ""
    script = (
        "--- !u!114 &3\nMonoBehaviour:\n  m_GameObject: {fileID: 1}\n"
        f"  m_Script: {{fileID: 11500000, guid: {SCRIPT_GUID}, type: 3}}\n  speed: {speed}\n"
    )
    return (
        "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
        "--- !u!1 &1\nGameObject:\n  m_Component:\n  - component: {fileID: 2}\n"
        f"{listed}  m_Name: Player\n"
        "--- !u!4 &2\nTransform:\n  m_GameObject: {fileID: 1}\n"
        "  m_LocalPosition: {x: 7, y: 0, z: 0}\n  m_Children: []\n  m_Father: {fileID: 0}\n"
    ) + (script if with_script else "")


def meta(guid=SCRIPT_GUID):
    return f"fileFormatVersion: 2\nguid: {guid}\n"
