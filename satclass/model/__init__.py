"""The data model: classes, questions, the measure registry and CNF formulas."""
