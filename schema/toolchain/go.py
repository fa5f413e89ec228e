"""The Go module bfckit."""

from .programs import SCHEMA, buf_generate, run

PROGRAMS = ("go",)
PACKAGE = SCHEMA / "go"


def generate() -> None:
    earlier = set(PACKAGE.rglob("*.pb.go"))
    buf_generate(PACKAGE)
    # The output shares its folder with go.mod, so buf cannot clean it.
    for file in earlier:
        source = SCHEMA / "proto" / "bfckit" / file.relative_to(PACKAGE)
        if not source.with_suffix("").with_suffix(".proto").exists():
            file.unlink()


def build() -> None:
    """Only check that it compiles: consumers build it from its folder, through `replace`."""
    run("go", "build", "./...", cwd=PACKAGE)
