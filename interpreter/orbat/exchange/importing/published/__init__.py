"""Fetches a published game. Nothing else in Orbat uses the network.

`sources` says where a name leads, `download` speaks HTTP, `github` finds a repository's release, and
`get_game` puts those together with the importer.
"""
