"""Records running programs. The only package that imports TensorFlow."""
