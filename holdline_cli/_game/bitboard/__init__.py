"""The rules and the classes on words of 64 bits, for the engines, the checks and the files."""
