"""The engine that proves one position won or lost, looking at no more than it has to."""
