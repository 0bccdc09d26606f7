"""The two kinds of configuration file, and the settings that are read from them."""
