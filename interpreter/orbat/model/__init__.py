"""A rulebook after compiling: typed, with its variants applied. The engine and every tool read this."""
