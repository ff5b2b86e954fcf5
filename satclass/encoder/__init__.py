"""Translation of a question into CNF. The pages under encodings/ prove each encoding."""
