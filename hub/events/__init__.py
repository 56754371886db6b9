"""Announcing state changes, to callers' streams and on the Redis bus. No guarantee rests on either."""
