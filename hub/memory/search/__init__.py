"""A question's way: an index, candidates, the gate, the note's file, a snippet."""
