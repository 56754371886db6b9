"""Pictures of pages, with chosen words marked."""
