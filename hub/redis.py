"""Reaching Redis: only when there is something to say, and with three attempts at most. Needs the extra `redis`."""

from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import ExponentialBackoff

FAILURES = (RedisError, OSError)

_SECONDS = 1


def pool(url: str) -> BlockingConnectionPool:
    return BlockingConnectionPool.from_url(
        url,
        max_connections=32,
        timeout=_SECONDS,
        socket_connect_timeout=_SECONDS,
        socket_timeout=_SECONDS,
        retry=Retry(ExponentialBackoff(base=0.02), retries=2),
    )


def connect(url: str) -> Redis:
    return Redis.from_pool(pool(url))
