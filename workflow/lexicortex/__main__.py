"""``python -m lexicortex`` is the ``lexicortex`` command."""

from lexicortex.cli import main

raise SystemExit(main())
