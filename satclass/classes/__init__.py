"""Named families of classes, operations on classes, and isomorphism."""
