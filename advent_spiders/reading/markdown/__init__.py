"""Text that is Markdown already: its fences, links, outline and plain words."""
