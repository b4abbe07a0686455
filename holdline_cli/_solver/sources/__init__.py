"""The sources of answers, and which of them is asked."""
