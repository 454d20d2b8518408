"""Links between questions whose answers bind one another."""
