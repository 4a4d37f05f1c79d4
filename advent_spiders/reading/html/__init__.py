"""A page's tree: what is visible, its widgets, and writing it as Markdown."""
