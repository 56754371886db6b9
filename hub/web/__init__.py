"""The HTTP door. A handler parses, calls one typed function and renders."""
