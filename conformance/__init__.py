"""Proof against TensorFlow: a recorder, its corpus, a live oracle and benchmarks."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CORPUS = ROOT / "conformance" / "corpus"
