"""Tasks between agents, and the agents' cards."""
