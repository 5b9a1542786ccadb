"""Every Python under `wavesan exec` runs this at its start. It does nothing until Triton is imported."""

import os
import sys
from importlib.machinery import PathFinder


class TritonFinder:
    """Finds Triton as the other finders do, and adapts it once it has been imported."""

    def find_spec(self, name, path=None, target=None):
        spec = find_with_others(name, path) if name == "triton" else None
        if spec is None or spec.origin is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adapt(module):
            execute(module)
            adapt(module)

        spec.loader.exec_module = execute_and_adapt
        return spec


def find_with_others(name, path):
    others = [finder for finder in sys.meta_path if not isinstance(finder, TritonFinder) and hasattr(finder, "find_spec")]
    return next(filter(None, (finder.find_spec(name, path) for finder in others)), None)


def adapt(triton):
    # A program may import Triton and never use it, so this must not end it.
    try:
        import wavesan_triton

        wavesan_triton.install()
    except (ImportError, AttributeError) as error:
        version = getattr(triton, "__version__", "of unknown version")
        sys.stderr.write("wavesan: warning: Triton %s cannot launch on the emulated GPU: %s\n" % (version, error))


def run_hidden_sitecustomize():
    """Python imports only the first module of this name."""
    folders = [os.path.abspath(entry) for entry in sys.path]
    own = folders.index(os.path.dirname(os.path.abspath(__file__)))
    spec = PathFinder.find_spec(__name__, folders[own + 1 :])
    if spec is not None:
        from importlib.util import module_from_spec

        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


sys.meta_path.insert(0, TritonFinder())
run_hidden_sitecustomize()
