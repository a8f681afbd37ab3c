"""Plugins with settings, and those that installed packages offer by name."""

import dataclasses
import math
import types
import typing
from collections.abc import Callable, Iterable
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, dataclass_transform

from rabble.engine.errors import InvalidValueError, NotFoundError, suggest

if TYPE_CHECKING:
    from rabble.engine.app import App

ENTRY_POINT_GROUP = "rabble.plugins"

Plugin: TypeAlias = Callable[["App"], None]
PluginReference: TypeAlias = "Plugin | type[Configurable] | str"


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Configurable:
    """Base of a plugin whose fields are its settings. An app has at most one instance of a class.

    The class option `requires=` lists the plugins that are added before `build` is called.
    """

    _requires: ClassVar[tuple[PluginReference, ...]] = ()

    def __init_subclass__(cls, *, requires: "Iterable[PluginReference] | PluginReference" = ()) -> None:
        super().__init_subclass__()
        given = [requires] if isinstance(requires, str) or callable(requires) else list(requires)
        for each in given:
            if not isinstance(each, str) and not callable(each):
                raise TypeError(f"{cls.__name__}: requires= takes plugins or their names, got {each!r:.60}")
        cls._requires = (*cls._requires, *given)
        dataclasses.dataclass(frozen=True, kw_only=True)(cls)

    def __new__(cls, *unnamed: Any, **settings: Any) -> typing.Self:
        known = [field.name for field in settings_of(cls)]
        for name in settings:
            if name not in known:
                raise NotFoundError(f"{cls.__name__} has no setting {name!r}. {suggest(name, known)}")
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for field in settings_of(type(self)):
            if (value := getattr(self, field.name)) is not field.default:
                object.__setattr__(self, field.name, _checked(type(self), field.name, value))

    def __call__(self, app: "App") -> None:
        for each in self._requires:
            try:
                app.require(each)
            except NotFoundError as error:
                error.add_note(f"The plugin {type(self).__name__} requires it.")
                raise
        self.build(app)

    def build(self, app: "App") -> None:
        """Add this plugin's systems, resources and so on."""
        raise TypeError(f"The plugin {type(self).__name__} needs a method build(self, app)")


def settings_of(kind: Any) -> tuple[dataclasses.Field[Any], ...]:
    return dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()


def type_of_setting(kind: type, name: str) -> Any:
    holder = next(base for base in kind.__mro__ if name in vars(base).get("__annotations__", {}))
    one = {"__annotations__": {name: holder.__annotations__[name]}, "__module__": holder.__module__}
    return typing.get_type_hints(type("one", (), one), include_extras=True)[name]


def _checked(kind: type, name: str, value: Any) -> Any:
    import pydantic

    # In a tuple, since pydantic takes no config for a type that is a dataclass.
    hint: Any = types.GenericAlias(tuple, type_of_setting(kind, name))
    adapter = pydantic.TypeAdapter(hint, config=pydantic.ConfigDict(arbitrary_types_allowed=True))
    try:
        (value,) = adapter.validate_python([value])
    except pydantic.ValidationError as error:
        problem = error.errors()[0]["msg"].replace("Input should", "it should")
        raise InvalidValueError(
            f"The setting {name} of {kind.__name__} is {value!r:.60}, but {problem}"
        ) from None
    if any(
        isinstance(each, float) and math.isnan(each)
        for each in (value if isinstance(value, tuple | list) else [value])
    ):
        raise InvalidValueError(
            f"The setting {name} of {kind.__name__} is {value!r:.60}, but NaN is no number"
        )
    return value


def is_configurable(candidate: object) -> "typing.TypeGuard[type[Configurable]]":
    return isinstance(candidate, type) and issubclass(candidate, Configurable)


def with_defaults(kind: type[Configurable]) -> Configurable:
    for field in settings_of(kind):
        if field.default is field.default_factory is dataclasses.MISSING:
            name = kind.__name__
            raise InvalidValueError(f"The plugin {name} needs a setting. Add it as {name}({field.name}=...).")
    return kind()


def installed_plugin(name: str) -> "Plugin | type[Configurable]":
    offered = entry_points(group=ENTRY_POINT_GROUP)
    found = list({each.value: each for each in offered.select(name=name)}.values())
    if not found:
        raise NotFoundError(
            f"No installed package offers a plugin named {name!r}. {suggest(name, offered.names)}"
        )
    if len(found) > 1:
        rivals = " and ".join(sorted(each.value for each in found))
        raise InvalidValueError(
            f"The plugin {name!r} is offered twice: {rivals}. Import the one that you mean."
        )
    try:
        plugin: Plugin | type[Configurable] = found[0].load()
    except Exception as error:
        error.add_note(f"While loading the plugin {name!r}, from {found[0].value}.")
        raise
    return plugin
