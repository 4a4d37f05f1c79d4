"""PDF files: words, layout and tables."""
