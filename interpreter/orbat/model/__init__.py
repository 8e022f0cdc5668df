"""The resolved rulebook: typed, with variants applied. The engine and every tool read this."""
