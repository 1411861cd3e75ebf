"""The Jupyter widget in which a parse is corrected.

The browser only reports what the user did. `session` turns that into a change from `corrections`, has `folder` save
it, and only then does `widget` show the result. So the screen never shows an unsaved change.
"""
