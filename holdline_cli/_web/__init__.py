"""The web page, and the server that answers it."""
