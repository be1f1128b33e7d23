"""Training and adapting recognisers."""
