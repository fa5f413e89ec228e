"""The program that buf runs: a request on standard input, the generated files on standard output."""

import sys

from builders_plugin.generate import respond
from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest

if __name__ == "__main__":
    request = CodeGeneratorRequest.FromString(sys.stdin.buffer.read())
    sys.stdout.buffer.write(respond(request).SerializeToString())
