"""One function for each command. `bfckit` exports them all."""
