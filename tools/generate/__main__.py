"""`python -m tools.generate`, from the project's root."""

import subprocess
import sys
from pathlib import Path

from tools.generate import gallery, library, proto, reference


def _write(files: dict[Path, str]) -> None:
    for path, text in files.items():
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8", newline="\n")


def _compile_protobuf() -> None:
    plugin = Path(sys.executable).with_name("protoc-gen-mypy")
    outputs = ["--python_out=service", "--mypy_out=quiet:service", f"--plugin={plugin}"]
    sources = sorted(Path("proto/wugd/v1").glob("*.proto"))
    subprocess.run(
        [sys.executable, "-m", "grpc_tools.protoc", "-Iproto", *outputs, *sources], check=True
    )


def _write_python(files: dict[Path, str]) -> None:
    for stale in set(library.FUNCTIONS.glob("*.py")) - files.keys():
        stale.unlink()
    _write(files)
    for step in ["check", "--fix-only", "--select=F401,I"], ["format"]:
        subprocess.run([sys.executable, "-m", "ruff", *step, "--quiet", *files], check=True)


_write_python(library.files())
_write(proto.files() | reference.files() | gallery.files())
_compile_protobuf()
