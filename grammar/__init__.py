"""The grammar of the language, shipped inside the package."""
