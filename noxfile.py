"""The one door to generate, check, test, benchmark and document bfckit. `nox --list` names the tasks."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import nox

nox.needs_version = ">=2025.2.9"
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"
nox.options.error_on_missing_interpreters = True
nox.options.sessions = ["lint", "typecheck", "tests"]

ROOT = Path(__file__).parent
PROJECT = nox.project.load_toml("pyproject.toml")
TENSORFLOW = {"2.15": "2.15.1", "2.18": "2.18.1", "2.21": "2.21.0", "2.22": "2.22.1"}
NEWEST_PYTHON = "3.15"
# No TensorFlow has a build for the newest Python, so the default is the newest that 2.22 runs on.
DEFAULT_PYTHON = (ROOT / ".python-version").read_text().strip()
# The one Python that all of the older releases run on.
OLDEST_PYTHON = "3.11"
# The list of its tests that assert the default allocator is for one release.
NUMPY = "2.6.0"
PEERS = ["cffi", "memray", "pandas", "pyarrow", "scikit-learn", "xprof==2.24.4"]
ORACLE_OPERATIONS = {"2.21": 10**7, "2.22": 10**8}
SCHEMA_BASELINE = Path("schema/baseline.json")
SUITE_RESULTS = {release: Path(f"build/suite/{release}.json") for release in ["2.15", "2.18", "2.22"]}

_wheels: dict[str, Path] = {}


def each_release(*releases: str) -> list[Any]:
    """Give the `python` and `release` of one session for each of these releases of TensorFlow."""
    return [
        nox.param(DEFAULT_PYTHON if release == "2.22" else OLDEST_PYTHON, release, id=release)
        for release in releases
    ]


def install_groups(session: nox.Session, *groups: str) -> None:
    session.install(*nox.project.dependency_groups(PROJECT, *groups))


def install_bfckit(session: nox.Session, *others: str, compiler_flags: str = "") -> None:
    """Install a wheel built from the sdist, as users get it. Each Python builds it once in a run."""
    abi = "import sysconfig; print(sysconfig.get_config_var('EXT_SUFFIX'))"
    kind = f"{session.run('python', '-c', abi, silent=True, log=False)} {compiler_flags}"
    if kind not in _wheels:
        folder = Path(session.create_tmp()).resolve() / "dist"
        shutil.rmtree(folder, ignore_errors=True)
        session.install("build")
        env = dict.fromkeys(["CFLAGS", "LDFLAGS"], compiler_flags) if compiler_flags else {}
        session.run("python", "-m", "build", "--outdir", str(folder), env=env, silent=True)
        (_wheels[kind],) = folder.glob("*.whl")
    session.install("--force-reinstall", "--no-deps", str(_wheels[kind]))
    session.install(*PROJECT["project"]["dependencies"], *others)


def tensorflow_packages(release: str) -> list[str]:
    # TensorFlow accepts NumPy 2.6, but fails on import beside it.
    return [f"tensorflow-cpu=={TENSORFLOW[release]}", "numpy<2.6"]


def install_beside_tensorflow(session: nox.Session, release: str, *others: str) -> None:
    install_bfckit(session, *tensorflow_packages(release), *others)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the test suite. It needs only Python and a C compiler."""
    install_bfckit(session)
    install_groups(session, "test")
    session.run("pytest", *session.posargs)


@nox.session(python=NEWEST_PYTHON)
def newest_python(session: nox.Session) -> None:
    """Run the test suite on the newest Python. Without optimization, the build is quick."""
    install_bfckit(session, compiler_flags="-O0 -g0")
    install_groups(session, "test")
    session.run("pytest", *session.posargs)


@nox.session
def sanitize(session: nox.Session) -> None:
    """Run the tests on a core built with AddressSanitizer and UndefinedBehaviorSanitizer. It needs GCC."""
    checks = "-fsanitize=address,undefined -fno-sanitize-recover=all"
    install_bfckit(session, compiler_flags=f"-O1 -g -fno-omit-frame-pointer {checks}")
    install_groups(session, "test")
    runtime = session.run("gcc", "-print-file-name=libasan.so", external=True, silent=True)
    # Python keeps memory until exit on purpose, so leaks are left to the tests marked host_limits.
    options = "detect_leaks=0:allocator_may_return_null=1"
    env = {"LD_PRELOAD": str(runtime).strip(), "ASAN_OPTIONS": options, "PYTHONMALLOC": "malloc"}
    # The command line's tests are slow here, and the other tests reach the same core.
    selection = ["--capture=sys", "-m", "not host_limits", "--ignore=python/tests/cli"]
    session.run("pytest", *selection, *session.posargs, env=env)


@nox.session
def stress(session: nox.Session) -> None:
    """Let eight threads free each other's memory for a minute on each kind of sub-allocator."""
    install_bfckit(session)
    install_groups(session, "test")
    session.run("pytest", "python/tests/allocators/test_threads.py", env={"BFCKIT_STRESS_SECONDS": "60"})


@nox.session(python=DEFAULT_PYTHON)
def fuzz(session: nox.Session) -> None:
    """Fuzz each parser for ten minutes under the sanitizers. It needs clang."""
    session.install("atheris", *PROJECT["project"]["dependencies"], *PROJECT["build-system"]["requires"])
    session.run("python", "-m", "conformance.fuzz", *session.posargs)


@nox.session
def extension(session: nox.Session) -> None:
    """Build the example of a Cython extension against the installed wheel, and test it."""
    install_bfckit(session, *PROJECT["build-system"]["requires"])
    install_groups(session, "test")
    with tempfile.TemporaryDirectory() as elsewhere:
        source = shutil.copytree("conformance/extension", Path(elsewhere, "extension"))
        session.install("--no-build-isolation", "--no-deps", "--force-reinstall", str(source))
    session.run("pytest", "conformance/extension/tests")


@nox.session
def numpy_tests(session: nox.Session) -> None:
    """Run the tests that NumPy ships for its core with every array on a pool."""
    # Some of them build extensions.
    install_bfckit(session, f"numpy=={NUMPY}", "cython", "meson", "ninja", "setuptools")
    install_groups(session, "test")
    session.run("python", "-m", "conformance.numpy", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Check the style of the Python and Cython code."""
    install_groups(session, "lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("cython-lint", "cython_core", "conformance/extension")


@nox.session
def typecheck(session: nox.Session) -> None:
    """Check the types of the source."""
    session.install(*PROJECT["project"]["dependencies"])
    install_groups(session, "typecheck")
    session.run("mypy")


@nox.session
def generate(session: nox.Session) -> None:
    """Write all generated code, unless the schema breaks its baseline. `-- python`: only the Builders."""
    generate_python(session)
    if session.posargs != ["python"]:
        session.run("python", "-m", "schema.toolchain", "generate")


def generate_python(session: nox.Session) -> None:
    install_groups(session, "schema")
    if SCHEMA_BASELINE.exists():
        session.run("buf", "breaking", "schema/proto", "--against", str(SCHEMA_BASELINE))
    session.run("buf", "build", "schema/proto", "--exclude-source-info", "--output", str(SCHEMA_BASELINE))
    session.run("buf", "generate")
    session.run("buf", "generate", "--template", "schema/testing/buf.gen.yaml")


@nox.session
def schema(session: nox.Session) -> None:
    """Lint the schema, test its plugin, and fail if generating changes a committed file."""
    install_groups(session, "schema", "test", "lint", "typecheck")
    session.run("buf", "lint")
    session.run("buf", "format", "--diff", "--exit-code")
    generate_python(session)
    session.run("python", "-m", "schema.toolchain", "generate")
    status = ["git", "status", "--porcelain", "--", ":(attr:linguist-generated=true)"]
    if changed := session.run(*status, external=True, silent=True):
        session.error(f"generated files differ from the committed ones:\n{changed}")
    session.run("pytest", "schema/plugin/tests")


@nox.session
def bindings(session: nox.Session) -> None:
    """Build the Java, Go and TypeScript packages, and run their examples. It needs their toolchains."""
    install_groups(session, "schema", "test")
    session.run("python", "-m", "schema.toolchain", "build")
    session.run("pytest", "schema/tests", *session.posargs)


@nox.session
def docs(session: nox.Session) -> None:
    """Build the manual into site/."""
    # The options and the API reference come from the package itself.
    install_bfckit(session)
    install_groups(session, "docs")
    session.run("mkdocs", "build", "--strict")


@nox.session(python=False)
def workflows(session: nox.Session) -> None:
    """Check the files in .github/workflows with actionlint. It needs Go."""
    session.run("go", "run", "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12")


@nox.session
def wheels(session: nox.Session) -> None:
    """Build this system's wheels into wheelhouse/, and run each. On Linux it needs Docker or Podman."""
    session.install("cibuildwheel==4.4.0")
    session.run("cibuildwheel", "--output-dir", "wheelhouse", *session.posargs)


@nox.session
def browser(session: nox.Session) -> None:
    """Lint the HTML report's script, and drive its pages. It needs Node.js and Chromium."""
    session.run("npm", "ci", "--silent", "--prefix", "conformance/browser", external=True)
    biome = ROOT.resolve() / "conformance/browser/node_modules/.bin/biome"
    with session.chdir("python/bfckit/reporters/html"):
        session.run(str(biome), "ci", "--error-on-warnings", external=True)
    install_bfckit(session)
    install_groups(session, "test", "browser")
    session.run("pytest", "conformance/browser/tests", *session.posargs)


@nox.session
def pictures(session: nox.Session) -> None:
    """Make the manual's pictures of the HTML report again. It needs Chromium."""
    install_bfckit(session)
    install_groups(session, "browser")
    session.run("python", "-m", "conformance.browser.pictures")


@nox.session(reuse_venv=False)
def install(session: nox.Session) -> None:
    """Install the last commit from a git URL, and run it outside the checkout."""
    session.install(f"bfckit @ git+{ROOT.resolve().as_uri()}", env={"CFLAGS": "-O0 -g0"})
    with tempfile.TemporaryDirectory() as elsewhere, session.chdir(elsewhere):
        session.run("bfckit", "explain", "--demo")


@nox.session
@nox.parametrize(("python", "release"), each_release("2.15", "2.22"))
def tensorflow(session: nox.Session, release: str) -> None:
    """Test bfckit in one process with TensorFlow, and on the protobuf and NumPy that it brings."""
    # The newest pyarrow needs a newer NumPy than the oldest release takes, and does not say so.
    older = ["pyarrow<22"] if release == "2.15" else []
    install_beside_tensorflow(session, release, *nox.project.dependency_groups(PROJECT, "test"), *older)
    # The rest of the schema group would replace TensorFlow's protobuf.
    session.install(*(pin for pin in PROJECT["dependency-groups"]["schema"] if pin.startswith("buf")))
    # Only its schema is used.
    session.install("--no-deps", "perfetto==0.60.0")
    session.run("python", "-m", "pytest", "conformance/tests", *session.posargs)
    # This is the oldest Python, protobuf and NumPy. `tests` covers the newest libraries.
    if release == "2.15":
        session.run("pytest")


@nox.session(python=DEFAULT_PYTHON)
def conformance(session: nox.Session) -> None:
    """Build every binding, and hold each to three releases of TensorFlow. `-- --update` writes the table."""
    for results in SUITE_RESULTS.values():
        results.unlink(missing_ok=True)
    session.run("python", "-m", "conformance.suite.languages")
    for release in SUITE_RESULTS:
        session.notify(f"suite({release})", [])
    session.notify("suite_table", session.posargs)


@nox.session
@nox.parametrize(("python", "release"), each_release(*SUITE_RESULTS))
def suite(session: nox.Session, release: str) -> None:
    """A step of `conformance`: run the suite beside one release. Arguments after `--` go to the runner."""
    install_beside_tensorflow(session, release)
    arguments = session.posargs or ["--results", str(SUITE_RESULTS[release])]
    session.run("python", "-m", "conformance.suite", *arguments)


@nox.session(python=DEFAULT_PYTHON)
def suite_table(session: nox.Session) -> None:
    """The last step of `conformance`: print the table, and fail if the manual's differs."""
    results = map(str, SUITE_RESULTS.values())
    session.run("python", "-m", "conformance.suite.table", *results, *session.posargs)


@nox.session
@nox.parametrize(("python", "release"), each_release(*SUITE_RESULTS))
def record(session: nox.Session, release: str) -> None:
    """Record the corpus again with real TensorFlow."""
    session.install(*tensorflow_packages(release))
    session.run("python", "-m", "conformance.recorder", *session.posargs)


@nox.session
@nox.parametrize(("python", "release"), each_release(*ORACLE_OPERATIONS))
def oracle(session: nox.Session, release: str) -> None:
    """Give the same seeded operations to TensorFlow's allocators and to ours, and compare every answer."""
    install_beside_tensorflow(session, release)
    arguments = session.posargs or ["--operations", str(ORACLE_OPERATIONS[release])]
    session.run("python", "-m", "conformance.differential", *arguments)


@nox.session(python=DEFAULT_PYTHON)
def mutants(session: nox.Session) -> None:
    """Show that the oracle catches a changed tie-break, split rule and growth rule."""
    install_beside_tensorflow(session, "2.22")
    session.install(*PROJECT["build-system"]["requires"])
    session.run("python", "-m", "conformance.differential.mutants")


@nox.session(python=DEFAULT_PYTHON)
def failures(session: nox.Session) -> None:
    """Run jobs built to fail in each way through `bfckit run`, and again with its advice."""
    install_beside_tensorflow(session, "2.22")
    session.run("python", "-m", "conformance.failures", *session.posargs)


@nox.session(python=DEFAULT_PYTHON)
def fit(session: nox.Session) -> None:
    """Hold the safe limit and the largest batch to real reruns, and write the tables in docs/fit.md."""
    install_beside_tensorflow(session, "2.22")
    session.run("python", "-m", "conformance.fit", *session.posargs)


@nox.session(python=DEFAULT_PYTHON)
def benchmark(session: nox.Session) -> None:
    """Time bfckit beside its peers, and write the tables in docs/benchmarks.md. Run it on an idle machine."""
    install_beside_tensorflow(session, "2.22", *PEERS, *nox.project.dependency_groups(PROJECT, "browser"))
    session.run("python", "-m", "conformance.benchmarks", *session.posargs)


@nox.session(python=DEFAULT_PYTHON)
def record_leak(session: nox.Session) -> None:
    """Record the profiles of a training loop with and without a planted leak again."""
    session.install(*tensorflow_packages("2.22"))
    session.run("python", "-m", "conformance.leak")
