"""Written text as tokens and back: spelling, sentences, case and punctuation."""
