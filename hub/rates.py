"""How often something may happen, for each principal or address."""

import math
import time

import limits
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from sheaf.errors import ErrorCode, SheafError


def parse_rate(text: str) -> limits.RateLimitItem | None:
    if text.strip().lower() == "off":
        return None
    try:
        (rate,) = limits.parse_many(text)
    except ValueError:
        rate = None
    if rate is None or rate.amount < 1:
        raise ValueError("give a rate such as 6000/minute, or off")
    return rate


class Rates:
    def __init__(self, rate: str, what: str) -> None:
        self._what = what
        self.rate = parse_rate(rate)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def count(self, key: str) -> None:
        if self.rate and not self._limiter.hit(self.rate, key):
            seconds = max(1, math.ceil(self._limiter.get_window_stats(self.rate, key).reset_time - time.time()))
            raise SheafError(
                ErrorCode.RATE_LIMITED,
                f"{self._what} are limited to {self.rate}. Try again in {seconds} s.",
                {"retryAfterSeconds": seconds},
            )
