"""The command line. Each command hands its options to an operation, and writes the report."""
