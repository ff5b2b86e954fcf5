"""From a model or a proof to a checked record. Nothing here needs a solver."""
