"""Which rows --where, --from and --to leave."""
