"""The `reconsider` command, one file a sub-command."""
