"""The built-in features. Each subpackage has its plugin, its systems and its algorithms."""

from collections.abc import Iterable

from rabble.engine import NotFoundError, Plugin
from rabble.engine.errors import suggest
from rabble.engine.schedule import name_of

__all__ = ["default_plugins"]


def default_plugins(*, without: Plugin | str | Iterable[Plugin | str] = ()) -> list[Plugin]:
    """The plugin of each built-in feature. `without` leaves some out, by name ("steering") or themselves."""
    # Imported here, so that using one feature on its own does not load them all.
    from rabble.systems.animation import animation_plugin
    from rabble.systems.behaviours import behaviours_plugin
    from rabble.systems.combat import combat_plugin
    from rabble.systems.decision import decision_plugin
    from rabble.systems.formations import formations_plugin
    from rabble.systems.navigation import navigation_plugin
    from rabble.systems.orders import orders_plugin
    from rabble.systems.perception import perception_plugin
    from rabble.systems.rendering import rendering_plugin
    from rabble.systems.steering import steering_plugin

    plugins: dict[str, Plugin] = {
        "perception": perception_plugin,
        "decision": decision_plugin,
        "navigation": navigation_plugin,
        "formations": formations_plugin,
        "behaviours": behaviours_plugin,
        "steering": steering_plugin,
        "orders": orders_plugin,
        "combat": combat_plugin,
        "animation": animation_plugin,
        "rendering": rendering_plugin,
    }
    unwanted = [without] if isinstance(without, str) or callable(without) else list(without)
    for each in unwanted:
        if each not in (*plugins, *plugins.values()):
            name = each if isinstance(each, str) else name_of(each)
            raise NotFoundError(f"{name!r} is not one of the default plugins. {suggest(name, plugins)}")
    return [plugin for name, plugin in plugins.items() if name not in unwanted and plugin not in unwanted]
