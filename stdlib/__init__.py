"""The standard library, shipped inside the package."""
