"""The one HMM search: emission scores in, words and a lattice out."""
