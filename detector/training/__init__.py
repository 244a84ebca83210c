"""The stages of `reconsider train`. Nothing here is needed to serve."""
