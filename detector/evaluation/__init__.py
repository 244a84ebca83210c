"""Measures the shipped detector beside its peers, and reproduces the two papers."""
