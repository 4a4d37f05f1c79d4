"""Files other than HTML."""
