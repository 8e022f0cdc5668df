"""What a browser needs to put a site on a phone's home screen."""

import json

from orbat.workspace.lookup import package_folder

MANIFEST = "manifest.webmanifest"
# These are the page's top bar and background.
THEME_COLOUR = "#1f3550"
_BACKGROUND_COLOUR = "#f4f0e8"
# Each icon fills its square and keeps clear of the edges, since a phone cuts it to a shape of its own.
_ICONS = {"icon-192.png": "192x192", "icon-512.png": "512x512"}


def icons() -> dict[str, bytes]:
    return {name: (package_folder("apps.site") / "templates" / name).read_bytes() for name in _ICONS}


def manifest(title: str, icon_folder: str) -> str:
    """It gives no `id`. The app is then known by its own address, and so differs from another club's."""
    listed = [
        {"src": icon_folder + name, "sizes": size, "type": "image/png", "purpose": "any maskable"}
        for name, size in _ICONS.items()
    ]
    return json.dumps(
        {
            "name": title,
            "start_url": "./",
            "scope": "./",
            "display": "standalone",
            "theme_color": THEME_COLOUR,
            "background_color": _BACKGROUND_COLOUR,
            "icons": listed,
        }
    )
