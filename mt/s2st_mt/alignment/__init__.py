"""Word alignment: the IBM and HMM models, trained in both directions to agree."""
