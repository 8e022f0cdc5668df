"""The bundled rulebooks, shipped inside the package."""
