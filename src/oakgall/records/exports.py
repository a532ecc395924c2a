"""The forms in which a collection can be exported."""

from enum import StrEnum


class Form(StrEnum):
    TABLES = "tables"
    CROPS = "crops"
    ANNOTATIONS = "annotations"
    NETWORK = "network"
