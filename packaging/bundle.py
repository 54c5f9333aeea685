"""Assembling the folder that a download unpacks: Python, the libraries, Flagpost and licences."""

import io
import json
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

import fetch

HERE = Path(__file__).resolve().parent
_UNUSED_PYTHON = (
    *("site-packages", "test", "ensurepip", "idlelib", "venv", "pydoc_data", "config-3*"),
    *("tkinter", "turtledemo", "_tkinter*", "_test*", "_ctypes_test*", "xx*", "_curses*"),
    "readline.*",  # it is under the GPL
)
_QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "Test")  # the last drives the window in CI
_QT_PLUGINS = (
    *("iconengines/*", "styles/*", "platformthemes/*", "wayland-[ds]*/*"),
    *(f"platforms/*q{name}.*" for name in ("windows", "xcb", "wayland", "offscreen")),
    *(f"platforminputcontexts/lib{name}*" for name in ("compose", "ibus")),
    *(f"imageformats/*q{name}.*" for name in ("gif", "icns", "ico", "jpeg", "svg", "tga")),
    *(f"imageformats/*q{name}.*" for name in ("tiff", "wbmp", "webp")),
)
# Qt's wheels have no notices for the code inside Qt, and these Debian packages do.
_INSIDE_QT = {"Qt": "qt6-qpa-plugins", "Qt-Svg": "qt6-svg-dev", "ICU": "icu-devtools"}
# Qt needs these on X11, and many desktops come without them.
_XCB = ("xcb-util-cursor", "xcb-util-keysyms", "xcb-util-wm")
# Every desktop has these, and its graphics drivers need its own.
_FROM_SYSTEM = re.compile(r"libxcb(-render|-shm)?\.|libX|libgcc_s|libstdc|api-ms-|ucrtbase")


def _copy(source: Path, target: Path, *without: str) -> None:
    ignore = shutil.ignore_patterns("__pycache__", ".ready", ".lock", "*.pyi", *without)
    shutil.copytree(source, target, ignore=ignore, dirs_exist_ok=True)


def _copy_linked(binaries: Iterable[Path], sources: list[Path], target: Path) -> None:
    """Copy each library in `sources` that the binaries link to, directly or not, to `target`."""
    offered = {file.name.lower(): file for folder in sources for file in folder.iterdir()}
    pending = list(binaries)
    while pending:
        headers = subprocess.check_output(["objdump", "-p", *pending], text=True, errors="replace")
        names = re.findall(r"^\s+(?:NEEDED|DLL Name:)\s+(\S+)$", headers, re.MULTILINE)
        wanted = [name.lower() for name in names if not _FROM_SYSTEM.match(name)]
        pending = [offered.pop(name) for name in wanted if name in offered]
        for file in pending:
            shutil.copy(file, target)


def _add_libraries(wheels: Path, site: Path, qt_folder: str) -> list[Path]:
    """Copy the wheels with only the parts of Qt in use, and return those parts' binaries."""
    _copy(wheels, site, "PySide6", "bin", "tests", "pip", "pip-*")
    source = wheels / "PySide6"
    modules = [file for name in _QT_MODULES for file in source.glob(f"Qt{name}.*")]
    plugins = [f for each in _QT_PLUGINS for f in (source / qt_folder / "plugins").glob(each)]
    binaries = [file for file in modules + plugins if file.suffix != ".pyi"]
    for file in [*binaries, *source.glob("*.py"), *source.glob("support/*.py")]:
        copy = site / file.relative_to(wheels)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    return binaries


def _add_flagpost(site: Path) -> None:
    # Unzipping gives the files a new time, which is what tells one build's service from another's.
    with tempfile.TemporaryDirectory() as folder:
        fetch.run(fetch.uv(), "build", "-q", "--wheel", "--out-dir", folder, fetch.CHECKOUT)
        shutil.unpack_archive(next(Path(folder).glob("*.whl")), site, "zip")


def _add_licences(environment: Path, site: Path, folder: Path) -> None:
    """Gather the licences of every package that has a file in the bundle."""
    shipped = {file.name for file in folder.rglob("*") if {".so", ".dll"} & set(file.suffixes)}
    licences = folder / "licences"
    for record in environment.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if package["name"] == "python" or shipped & {Path(f).name for f in package["files"]}:
            target = licences / f"{package['name']}-{package['version']}"
            target.mkdir(parents=True)
            (target / "SPDX.txt").write_text(f"{package['license']}\n")
            if (texts := Path(package["extracted_package_dir"], "info/licenses")).is_dir():
                _copy(texts, target)
    for info in site.glob("*.dist-info"):
        _copy(info, licences / info.stem, "RECORD", "WHEEL", "INSTALLER", "REQUESTED", "sboms")
    for name in ("LGPL-3", "GPL-3"):  # Qt's wheels come without them
        shutil.copy(f"/usr/share/common-licenses/{name}", licences / f"{name}.txt")
    for name, package in _INSIDE_QT.items():
        notices = fetch.debian(package) / "usr/share/doc" / package / "copyright"
        shutil.copy(notices, licences / f"{name}.txt")
    shutil.copy(HERE / "licences.txt", licences / "README.txt")


def linux(folder: Path) -> None:
    """Assemble the bundle for Linux."""
    python = fetch.conda("linux-64", f"python={fetch.PYTHON}", *_XCB)
    wheels = fetch.wheels("x86_64-manylinux_2_34")
    library = f"lib/python{fetch.PYTHON}"
    site = folder / library / "site-packages"
    _copy(python / library, folder / library, *_UNUSED_PYTHON)
    (folder / "bin").mkdir()
    shutil.copy(python / "bin/python3", folder / "bin")
    fetch.run("strip", folder / "bin/python3", *folder.glob(f"{library}/lib-dynload/*.so"))
    _copy_linked([folder / "bin/python3", *folder.rglob("*.so")], [python / "lib"], folder / "lib")
    # With this file, Python ignores the user's own packages, and PYTHONPATH.
    paths = (library, f"{library}/lib-dynload", f"{library}/site-packages")
    (folder / "bin/python3._pth").write_text("".join(f"../{path}\n" for path in paths))

    qt = _add_libraries(wheels, site, "Qt")
    (site / "PySide6/Qt/lib").mkdir()
    _copy_linked(qt, [wheels / "PySide6"], site / "PySide6")
    _copy_linked(qt, [wheels / "PySide6/Qt/lib"], site / "PySide6/Qt/lib")
    # Python looks in one folder when it checks that these are there, and Qt in another.
    for target in (folder / "lib", site / "PySide6/Qt/lib"):
        _copy_linked(site.glob("PySide6/Qt/lib/libQt6XcbQpa.*"), [python / "lib"], target)
    _add_flagpost(site)
    _add_licences(python, site, folder)


def _launcher(python: Path) -> bytes:
    """Return flagpost.exe: the launcher that pip uses, its Python's path, and a zipped script."""
    stub = next(python.rglob("distlib/t64.exe")).read_bytes()
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from flagpost.__main__ import main\nmain()\n")
    return stub + b"#!<launcher_dir>\\..\\python.exe\n" + script.getvalue()


def windows(folder: Path) -> None:
    """Assemble the bundle for Windows."""
    python = fetch.conda("win-64", f"python={fetch.PYTHON}", "pip")
    wheels = fetch.wheels("x86_64-pc-windows-msvc")
    site = folder / "Lib/site-packages"
    for name in ("Lib", "DLLs"):
        _copy(python / name, folder / name, *_UNUSED_PYTHON)
    for name in ("python.exe", "pythonw.exe", "python3.dll"):
        shutil.copy(python / name, folder)
    # With this file, Python ignores the user's own packages, and PYTHONPATH.
    paths = folder / f"python{fetch.PYTHON.replace('.', '')}._pth"
    paths.write_text("Lib\nDLLs\nLib\\site-packages\n")

    _copy_linked(_add_libraries(wheels, site, "."), [wheels / "PySide6"], site / "PySide6")
    binaries = [file for file in folder.rglob("*") if file.suffix in (".exe", ".pyd", ".dll")]
    _copy_linked(binaries, [python / "Library/bin", python], folder)
    _add_flagpost(site)
    _add_licences(python, site, folder)
    _copy(next(python.rglob("pip-*.dist-info/licenses/**/distlib")), folder / "licences/distlib")
    shutil.copy(fetch.nsis() / "usr/share/doc/nsis-common/copyright", folder / "licences/NSIS.txt")
    shutil.copy(HERE / "installer_steps.py", folder)
    (folder / "bin").mkdir()  # the only folder on PATH, so that `python` stays the user's own
    (folder / "bin/flagpost.exe").write_bytes(_launcher(python))
