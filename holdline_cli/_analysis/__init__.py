"""The operations: each command's work is one function here, which takes a `Session`."""
