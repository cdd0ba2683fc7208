"""Finds how the events in a clinical note relate in time.

>>> import tlink
>>> note = tlink.load().extract("Colonoscopy on 3 May found a polyp.", date="2024-05-10")
>>> [entity.properties["Value"] for entity in note.entities if entity.text == "3 May"]
['2024-05-03']
"""

from ._document import Document, Entity, Relation, closure
from ._episodes import episodes, first_dates
from ._files import read, write
from ._model import Model, load
from ._native import VERSION as __version__
from ._rows import entity_rows, event_rows, relation_rows
from ._scores import Score, evaluate
from ._training import train

__all__ = [
    "Document",
    "Entity",
    "Model",
    "Relation",
    "Score",
    "__version__",
    "closure",
    "entity_rows",
    "episodes",
    "evaluate",
    "event_rows",
    "first_dates",
    "load",
    "read",
    "relation_rows",
    "train",
    "write",
]

# Pickles then name the public module, so they outlive any change to the private ones.
for _class in (Document, Entity, Model, Relation):
    _class.__module__ = __name__
