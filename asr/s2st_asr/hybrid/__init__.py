"""The English recogniser whose emission scores come from wav2vec 2.0."""
