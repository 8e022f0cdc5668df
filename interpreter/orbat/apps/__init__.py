"""The front ends. Each turns its user's requests into calls on the layers below."""
