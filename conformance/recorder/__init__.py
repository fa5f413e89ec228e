"""Records the corpus with the installed TensorFlow. Nothing here uses bfckit."""
