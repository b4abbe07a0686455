"""The rules and the classes on words of bits, for the engines, the checks and the files."""
