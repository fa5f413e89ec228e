"""The descriptors and classes of all generated modules."""

from typing import Any

from google.protobuf import descriptor_pool

# A pool of our own cannot clash with what other libraries put in the default one.
POOL: Any = descriptor_pool.DescriptorPool()
CLASSES: dict[str, Any] = {}
