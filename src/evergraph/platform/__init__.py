"""Files, flags, logging, text and bytes."""
