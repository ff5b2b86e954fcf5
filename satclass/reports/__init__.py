"""Tables, pictures and bundles made from classes and records."""
