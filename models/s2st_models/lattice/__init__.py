"""The word lattice that joins the stages."""
