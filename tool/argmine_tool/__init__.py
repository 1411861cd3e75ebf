"""The tool for one's own texts: the parser, file formats, views, the editor, scoring and the command line."""
