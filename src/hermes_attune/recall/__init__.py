"""What earlier conversations hold: quotes for a question, and attempts that already failed."""
