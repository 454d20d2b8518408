"""Make new questions whose answers follow, by logic, from those of a corpus."""
