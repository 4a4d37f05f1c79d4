"""Looking inside a text: terms, BM25, chunks and `find`."""
