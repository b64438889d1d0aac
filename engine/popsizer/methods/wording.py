"""The guaranteed interval in words, for messages, the console and screens."""


def proven_words(interval: tuple[int, int | None]) -> str:
    """Such as "n* is between 80 and 120". An interval with no high end says nothing of use."""
    low, high = interval
    if high is None:
        return "nothing is proven yet"
    if low == high:
        return f"n* is {low:,}"
    return f"n* is at most {high:,}" if low == 1 else f"n* is between {low:,} and {high:,}"


def confidence_words(delta: float) -> str:
    """How a verdict opens its claim about n*."""
    return f"With confidence {100 * (1 - delta):.10g}%"


def without_confidence(message: str, delta: float) -> str:
    """A verdict's message for a session that has lost its guarantee."""
    return message.replace(confidence_words(delta), "With no guarantee")
