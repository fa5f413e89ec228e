"""Pairs the members of two sets of equal size."""


def possible_partners(choices: list[list[int]]) -> list[list[int]] | None:
    """Return the choices of each that leave one for all the others, or None if there is no such pairing.

    The first partners of all make one such pairing.
    """
    owners: dict[int, int] = {}

    def place(chooser: int, tried: set[int]) -> bool:
        for choice in sorted(choices[chooser], key=owners.__contains__):
            if choice not in tried:
                tried.add(choice)
                if choice not in owners or place(owners[choice], tried):
                    owners[choice] = chooser
                    return True
        return False

    if not all(place(chooser, set()) for chooser in range(len(choices))):
        return None
    # One may take another's partner if a ring of such moves closes.
    displaces = [{owners[choice] for choice in own} for own in choices]
    for middle, onward in enumerate(displaces):
        for reached in displaces:
            if middle in reached:
                reached |= onward
    return [
        sorted(
            (each for each in own if chooser in displaces[owners[each]]), key=lambda c: owners[c] != chooser
        )
        for chooser, own in enumerate(choices)
    ]
