"""Which woodblock printed this? Which ink wrote this?

The library does what the commands do. `__init__.pyi` lists its names, each of which is loaded when it
is first used, so that a command pays only for what it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
