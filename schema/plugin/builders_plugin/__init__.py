"""A buf plugin that writes immutable Python messages with Builders in the style of protobuf for Java."""
