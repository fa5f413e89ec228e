"""Prints the figures of xprof's memory view of a profile, as JSON. It imports nothing else of note."""

import json
import sys

from xprof.convert.raw_to_tool_data import xspace_to_tool_data

if __name__ == "__main__":
    data, _ = xspace_to_tool_data(sys.argv[1:], "memory_profile", {"use_saved_result": False})
    views = json.loads(data)["memoryProfilePerAllocator"]
    if "tensorflow" in sys.modules:
        sys.exit("xprof imported TensorFlow, which would count against its time and memory")
    print(json.dumps({name: view["profileSummary"] for name, view in views.items()}))
