"""Record, undo, list and exchange what people have decided."""
