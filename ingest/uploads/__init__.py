"""From bytes on a connection to a verified blob and its manifest."""
