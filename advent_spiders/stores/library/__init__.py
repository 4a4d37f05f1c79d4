"""Every page that was read, and its index of passages."""
