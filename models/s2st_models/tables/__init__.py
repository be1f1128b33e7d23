"""The one reader of users' tables: word lists, corpora and manifests."""
