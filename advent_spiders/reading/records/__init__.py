"""Parts of a page: selectors, values and structured data."""
