// An editable install names the checkout by its full path. It may be in any Python: conda's, the user site, or an
// environment that a check activates by itself. pawl cannot know them all, so it gives every Python a `sitecustomize`
// module that leads such installs into the worktree.

import fs from 'node:fs';
import path from 'node:path';
import { realPath } from '../files.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { pythonFolder } from './python-record.ts';

const MODULE = `
import os
import sys


def inside(path, folder):
    return (path + os.sep).startswith(folder + os.sep)


def is_installed(path):
    """Whether a path in the checkout belongs to an environment, and not to the project's code."""
    while path != CHECKOUT:
        name = os.path.basename(path)
        if name in ("site-packages", "dist-packages") or name.startswith("__editable__"):
            return True
        if any(os.path.exists(os.path.join(path, mark)) for mark in ("pyvenv.cfg", "conda-meta")):
            return True
        if path == os.path.realpath(getattr(sys, "base_prefix", sys.prefix)):
            return True
        path = os.path.dirname(path)
    return False


def moved(path):
    real = os.path.realpath(path)
    if not inside(real, CHECKOUT) or inside(real, WORKTREE) or is_installed(real):
        return path
    return WORKTREE + real[len(CHECKOUT):]


class WorktreeFinder(object):
    """Corrects what the import hook of an editable install finds, and installs that are made of links."""

    pending = set()

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        # Another hook may ask all the others in turn, as this one does.
        if name in cls.pending:
            return None
        cls.pending.add(name)
        try:
            return cls.ask_others(name, path, target)
        finally:
            cls.pending.discard(name)

    @classmethod
    def ask_others(cls, name, path, target):
        later = sys.meta_path[sys.meta_path.index(cls) + 1:] if cls in sys.meta_path else []
        for finder in later:
            if not hasattr(finder, "find_spec"):
                return None
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                return cls.corrected(spec, finder)
        return None

    @staticmethod
    def corrected(spec, finder):
        if not spec.has_location or not isinstance(spec.origin, str):
            return spec
        if getattr(finder, "__name__", "") == "PathFinder":
            # The program itself has asked for any other folder, as a test that lives in the checkout does.
            if not any(mark in spec.origin for mark in ("-packages" + os.sep, os.sep + "__editable__")):
                return spec
        origin = moved(spec.origin)
        if origin == spec.origin:
            return spec
        from importlib.util import spec_from_file_location

        stem = os.path.dirname(origin) if spec.submodule_search_locations else os.path.splitext(origin)[0]
        for candidate in (origin, os.path.join(stem, "__init__.py"), stem + ".py"):
            if os.path.isfile(candidate):
                return spec_from_file_location(spec.name, candidate)
        message = "No module named %r: the checkout has %s, and the worktree does not"
        raise ModuleNotFoundError(message % (spec.name, origin[len(WORKTREE) + 1:]), name=spec.name)


def redirect():
    sys.path[:] = [moved(entry) if os.path.isabs(entry) else entry for entry in sys.path]
    # The hook of setuptools looks for the files itself, and a sandbox hides those of the checkout.
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            packages = getattr(module, "MAPPING", {})
            packages.update([(package, moved(folder)) for package, folder in packages.items()])
            for folders in getattr(module, "NAMESPACES", {}).values():
                folders[:] = [moved(folder) for folder in folders]
    if sys.version_info >= (3, 6):
        sys.meta_path.insert(0, WorktreeFinder)


def run_hidden_module():
    """This module hides any other of its name, such as Debian's or Homebrew's."""
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", own)
        sys.modules["_pawl_sitecustomize"] = own


try:
    run_hidden_module()
finally:
    redirect()
`;

/** Writes the module, and returns the folder to put on PYTHONPATH. */
export function writeStartupModule(worktree: Worktree): string {
  const folder = path.join(pythonFolder(worktree), 'startup');
  const header = [
    '# coding: utf-8',
    '# Written by pawl. It makes editable installs lead into the worktree, and not into the checkout.',
    `CHECKOUT = ${JSON.stringify(worktree.repository.checkout)}`,
    `WORKTREE = ${JSON.stringify(realPath(worktree.root))}`,
  ];
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'sitecustomize.py'), header.join('\n') + MODULE);
  return folder;
}
