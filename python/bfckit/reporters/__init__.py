"""Views of the figures that an analysis gave. A reporter works out no figure of its own."""
