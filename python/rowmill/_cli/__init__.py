"""The command line, and the text that rowmill shows in a terminal."""
