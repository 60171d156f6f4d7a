"""The `potts` command. Handlers import the numerical libraries, so that `--help` does not."""
