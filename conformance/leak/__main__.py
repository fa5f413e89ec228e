"""Records conformance/corpus/leak with the installed TensorFlow. The default tests read it."""

import lzma

from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace

from conformance import CORPUS
from conformance.jobs import Job
from conformance.recorder import privacy

JOBS = {
    "healthy": "",
    "leaking": "--leak",
    "leaking_later": "--leak --warm-up 30",
    "healthy_eager": "--eager --warm-up 2",
    "leaking_eager": "--leak --eager --warm-up 2",
}


def main() -> None:
    folder = CORPUS / "leak"
    folder.mkdir(exist_ok=True)
    for stem, arguments in JOBS.items():
        job = Job(arguments, 64, module="conformance.leak.job")
        print(job.command, flush=True)
        with job.run() as output:
            space = XSpace.FromString(output.profile())
            privacy.rewrite_profile(space)
            content = space.SerializeToString()
            privacy.check(stem, content, output.folder)
        (folder / f"{stem}.xplane.pb.xz").write_bytes(lzma.compress(content))


if __name__ == "__main__":
    main()
