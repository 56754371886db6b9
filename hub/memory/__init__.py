"""Notes, and everything that shows them. All of it passes through `gate`."""
