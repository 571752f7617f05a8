"""Finding how a list goes on."""
