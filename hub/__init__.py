"""The doors: HTTP, the command line, and the memory plane behind them. Not a public API."""
