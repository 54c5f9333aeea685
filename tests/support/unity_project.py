"""A small Unity project whose prefab uses a script, a material, a package and a built-in mesh."""

SCRIPT, MATERIAL, PREFAB, PACKAGED = (digit * 32 for digit in "abcd")
HEADING = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
HERO = f"""{HEADING}--- !u!114 &2
MonoBehaviour:
  m_GameObject: {{fileID: 1}}
  m_Script: {{fileID: 11500000, guid: {SCRIPT}, type: 3}}
  m_EditorClassIdentifier:
  skin: {{fileID: 2100000, guid: {MATERIAL},
    type: 2}}
  font: {{fileID: 11400000, guid: {PACKAGED}, type: 2}}
  mesh: {{fileID: 10202, guid: 0000000000000000e000000000000000, type: 0}}
"""


def meta(guid):
    return f"fileFormatVersion: 2\nguid: {guid}\n"


def files(folder=""):
    project = {
        "ProjectSettings/ProjectVersion.txt": "m_EditorVersion: 6000.0.1f1\n",
        "Packages/manifest.json": '{"dependencies": {"com.unity.ugui": "2.0.0"}}',
        "Assets/Hero.cs": "class Hero {}\n",
        "Assets/Hero.cs.meta": meta(SCRIPT),
        "Assets/Skin.mat": f"{HEADING}--- !u!21 &2100000\nMaterial:\n  m_Name: Skin\n",
        "Assets/Skin.mat.meta": meta(MATERIAL),
        "Assets/Hero.prefab": HERO,
        "Assets/Hero.prefab.meta": meta(PREFAB),
    }
    return {folder + path: text for path, text in project.items()}
