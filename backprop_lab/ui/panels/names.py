"""Long names, made to fit."""

import re
from collections.abc import Sequence


def shortened(names: Sequence[str], most: int) -> list[str]:
    """What they all begin and end with goes first, since it tells none of them apart."""
    if max(map(len, names), default=0) <= most:
        return list(names)
    words = [re.split(r"(?<=[ _-])", name) for name in names]
    while all(len(each) > 1 and each[0] == words[0][0] for each in words):
        words = [each[1:] for each in words]
    while all(len(each) > 1 and each[-1] == words[0][-1] for each in words):
        words = [each[:-1] for each in words]
    kernels = ["".join(each).strip(" _-") for each in words]
    return [abridged(name, most) for name in kernels]


def abridged(name: str, most: int) -> str:
    end = most // 3
    return (
        name if len(name) <= most else f"{name[: most - end - 1].rstrip()}…{name[-end:].lstrip()}"
    )


def short_column_names(names: Sequence[str], most: int) -> list[str]:
    """What columns have in common still says what they are, so it stays if it can."""
    short = [abridged(name, most) for name in names]
    return short if len(set(short)) == len(short) else shortened(names, most)
