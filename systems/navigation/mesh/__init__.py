"""Navigation meshes: convex cells, and paths across them at any angle."""

from rabble.systems.navigation.mesh.changes import Link, Volume
from rabble.systems.navigation.mesh.navmesh import MeshPath, NavMesh

__all__ = ["Link", "MeshPath", "NavMesh", "Volume"]
