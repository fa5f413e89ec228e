"""Checks bfckit's answer to each failing job, and that its advice works. It needs TensorFlow."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance import CORPUS
from conformance.failures import CASES, Case
from conformance.failures.pages import refresh_pages
from conformance.failures.trial import DUMP_PREFIX, TrialError, fail, follow
from conformance.recorder import privacy


def try_case(case: Case, *, record: bool) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        try:
            incident, log = fail(case, folder)
            if record and case.is_recorded:
                save(case, log, folder)
            line = incident["advice"][0].get("line")
            if case.outcome == "FATAL":
                follow(case, line, folder)
        except TrialError as error:
            print(f"FAILED {case.name}: {error}", flush=True)
            return False
    ending = f"finishes after: {line.splitlines()[0]}" if line else "finishes as it is"
    print(f"ok     {case.name}: {case.cause}; {ending}", flush=True)
    return True


def save(case: Case, log: str, folder: Path) -> None:
    dump = max(folder.glob(f"{DUMP_PREFIX}_*"))
    files = {
        "train.log": privacy.rewrite_log(log.replace(f"{folder}/", "")).encode(),
        dump.name: dump.read_bytes(),
    }
    for name, content in files.items():
        privacy.check(name, content, folder)
    target = CORPUS / "failures" / case.name
    target.mkdir(parents=True, exist_ok=True)
    for old in target.iterdir():
        old.unlink()
    for name, content in files.items():
        (target / name).write_bytes(content)
    if case.name == "full":
        # All that many people bring.
        log_bytes = files["train.log"]
        (target.parent / "exception.txt").write_bytes(log_bytes[log_bytes.rindex(b"Traceback") :])


def main() -> int:
    by_name = {case.name: case for case in CASES}
    parser = argparse.ArgumentParser(prog="python -m conformance.failures", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="JOB", help=f"only these, of {', '.join(by_name)}")
    parser.add_argument(
        "--record", action="store_true", help="save the logs and dumps, and refresh the manual"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - by_name.keys():
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    cases = [by_name[name] for name in options.names] or CASES
    # TensorFlow idles for 10 s before it gives a request up, so all run at once.
    with ThreadPoolExecutor(len(cases)) as pool:
        passed = list(pool.map(lambda case: try_case(case, record=options.record), cases))
    if options.record:
        refresh_pages()
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
