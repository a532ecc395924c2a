"""Write a collection's findings in forms that other programs read."""

from enum import StrEnum


class Form(StrEnum):
    TABLES = "tables"
    CROPS = "crops"
    ANNOTATIONS = "annotations"
    NETWORK = "network"
    STOCK = "stock"
