"""Normalizes raw scores to the range from 0 to 100."""

from pytest_schedtest.bundled.scheduler.interface import MAX_SCORE


def normalized(scores: list[float], *, lowest_wins: bool = False) -> list[float]:
    """Scales raw scores so that the best is 100 and the worst is 0."""
    low, high = min(scores), max(scores)
    return [
        MAX_SCORE * (high - score if lowest_wins else score - low) / (high - low or 1) for score in scores
    ]
