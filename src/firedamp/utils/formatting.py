"""Text formatting that messages share."""


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular or regular plural of `noun`: "1 atom", "1,000 atoms"."""
    return f"{count:,} {noun}{'s' * int(count != 1)}"
