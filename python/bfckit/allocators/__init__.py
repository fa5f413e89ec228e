"""The public allocators. They subclass the core's types, so a hot call passes through no Python frame."""
