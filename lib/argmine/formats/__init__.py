"""Files to documents and back: one module a format, reader beside writer."""
