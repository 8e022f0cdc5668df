"""What the Python in a site's worker is told by the command that wrote the site."""

from attrs import frozen

from orbat.apps.workbench.fixed_terms import FixedTerms
from orbat.apps.workbench.replies import ListedFile


@frozen
class Settings:
    """`published` lists the club's files and the bundled ones on offer, so that none is read to list it."""

    published: list[ListedFile]
    terms: FixedTerms | None
