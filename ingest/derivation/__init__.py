"""From a blob to its pages: jobs, their units, and the scheduler that runs them."""
