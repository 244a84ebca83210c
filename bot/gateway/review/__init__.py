"""What moderators see and click."""
