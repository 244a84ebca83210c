"""The rules of moderation. Nothing here knows Discord or SQL, and time is passed in."""
