"""Protobuf's encoding of a whole number."""


def varint(value: int) -> bytes:
    """The value must not be negative."""
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)
