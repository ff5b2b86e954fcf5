"""The search for a class that is invariant under one of many groups. See docs/hunts.md."""
