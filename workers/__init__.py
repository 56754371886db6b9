"""Bytes to pages: the readers, and the sandbox that they run in. Not a public API."""
