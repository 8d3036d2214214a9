"""Measure and remove social slant in sentences. `__init__.pyi` lists the public names."""

import lazy_loader

# Each is imported on first use, which keeps `import unslant` and `unslant --help` instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
