"""The layouts of public data sets, a file each."""
