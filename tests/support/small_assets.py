"""Small sounds, meshes and pictures, made byte by byte or by their libraries."""

import io
import json
import math
import struct
import wave

from PIL import Image

CORNERS = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)


def wav(seconds, level=0.5, channels=1, rate=8000):
    """Return a tone that fades out."""
    frames, data = int(seconds * rate), io.BytesIO()
    tone = (round(math.cos(n / 4) * level * 32767 * (1 - n / frames)) for n in range(frames))
    with wave.open(data, "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", sample) * channels for sample in tone))
    return data.getvalue()


def obj(size=1, library="paint.mtl"):
    """Return a square that faces +Z."""
    corners = f"v 0 0 0\nv {size} 0 0\nv {size} {size} 0\nv 0 {size} 0\n"
    return f"mtllib {library}\n{corners}usemtl paint\nf 1 2 3 4\n"


def gltf(uri=None):
    """Return a model that places one triangle twice, with `CORNERS` as its buffer."""
    position = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "children": [1]}, {"mesh": 0, "translation": [4, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [position],
        "bufferViews": [{"buffer": 0, "byteLength": len(CORNERS)}],
        "buffers": [{"byteLength": len(CORNERS)} | ({"uri": uri} if uri else {})],
    }
    return json.dumps(document).encode()


def glb():
    text = gltf().ljust(1024)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(CORNERS), b"BIN\0") + CORNERS
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def psd(colour, size=(4, 2)):
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, 3, size[1], size[0], 8, 3)
    return header + bytes(14) + b"".join(bytes([part]) * 8 for part in colour)


def saved(kind, colour, mode="RGBA"):
    data = io.BytesIO()
    Image.new(mode, (4, 2), colour).save(data, kind)
    return data.getvalue()


def blend(header, thumbnail=True):
    """Return a file whose thumbnail is a red pixel above a blue one."""

    def block(code, body):
        if header.startswith(b"BLENDER17"):
            return struct.pack("<4siQqq", code, 0, 0, len(body), 1) + body
        return struct.pack("<4siQii", code, len(body), 0, 0, 1) + body

    picture = block(b"TEST", struct.pack("<ii", 1, 2) + bytes([0, 0, 255, 255, 255, 0, 0, 255]))
    return header + block(b"REND", bytes(72)) + picture * thumbnail + block(b"ENDB", b"")
