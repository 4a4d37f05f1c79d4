"""The model that tells how near two English texts are in meaning."""
