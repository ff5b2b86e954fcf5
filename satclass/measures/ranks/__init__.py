"""Embeddings, and the rank under an activation. See docs/real-valued.md."""
