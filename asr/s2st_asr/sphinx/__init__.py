"""Readers for CMU Sphinx's model files, such as those in the `pocketsphinx` wheel."""
