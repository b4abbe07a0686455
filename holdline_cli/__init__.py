"""An exact solver for Hold That Line."""

__version__ = "0.1.0"
