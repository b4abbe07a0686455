"""The rows of each command, which the command line and the API share."""
