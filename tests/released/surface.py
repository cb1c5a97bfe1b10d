"""Lists what a program can be written against. Run it to add what is new to surface.txt."""

import argparse
import contextlib
from pathlib import Path
from unittest import mock

import griffe
from msgspec import inspect

import tensorboard_plugin_tfdbg as tfdbg
from tensorboard_plugin_tfdbg.cli.main import main
from tensorboard_plugin_tfdbg.server.loader import Loader

SNAPSHOT = Path(__file__).with_name("surface.txt")
_BY_POSITION = griffe.ParameterKind.positional_only, griffe.ParameterKind.positional_or_keyword
# Users are given these, and never make them.
_ONLY_RETURNED = {"Logdir", "Run"}


def surface():
    return {*python_names(), *flags(), *json_fields()}


def python_names():
    """From the source, so that TensorFlow need not be imported."""
    package = griffe.load(tfdbg.__name__, search_paths=[Path(tfdbg.__file__).parent.parent], allow_inspection=False)
    for name in dir(tfdbg):
        yield from _described(f"tfdbg.{name}", package[name].final_target)
    for name in package["numerics_alert"].exports:
        yield from _described(f"tfdbg.numerics_alert.{name}", package["numerics_alert"][name])


def _described(path, thing):
    yield path
    if thing.is_function:
        yield from _parameters(path, thing)
    elif thing.is_class:
        if "__init__" in thing.all_members and thing.name not in _ONLY_RETURNED:
            yield from _parameters(path, thing.all_members["__init__"])
        is_tuple = "NamedTuple" in map(str, thing.bases)
        for position, (name, member) in enumerate(thing.members.items()):
            if not name.startswith("_"):
                yield from _described(f"{path}.{name}", member)
                yield from [f"{path}[{position}] is {name}"] * (is_tuple and member.is_attribute)


def _parameters(path, function):
    parameters = [parameter for parameter in function.parameters if parameter.name != "self"]
    yield f"{path}() needs {[parameter.name for parameter in parameters if parameter.required]}"
    for position, parameter in enumerate(parameters):
        default = "" if parameter.default is None else f"={_value(parameter.default, function)}"
        yield f"{path}() takes {parameter.name}{default}"
        yield from [f"{path}() takes {parameter.name} at {position}"] * (parameter.kind in _BY_POSITION)


def _value(default, function):
    """A constant may be renamed, so it is listed by its value."""
    while isinstance(default, griffe.ExprName):
        default = function.modules_collection[default.canonical_path].value
    return str(default)


def flags():
    patch = mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit)
    with patch as parse, contextlib.suppress(SystemExit):
        main([])
    Loader().define_flags(tensorboard := argparse.ArgumentParser(add_help=False))
    yield from _arguments("tfdbg", parse.call_args.args[0])
    yield from _arguments("tensorboard", tensorboard)


def _arguments(command, parser):
    required = [(action.option_strings or [action.dest])[0] for action in parser._actions if action.required]
    yield f"{command} needs {required}"
    for action in parser._actions:
        yield from (f"{command} {flag}{' VALUE' * (action.nargs != 0)}" for flag in action.option_strings)
        if isinstance(action.choices, dict):
            for name, inner in action.choices.items():
                yield from _arguments(f"{command} {name}", inner)


def json_fields():
    """Debugger V2's routes and the `debugger` plugin's have no types. The releases' answers hold their fields."""
    from tensorboard_plugin_tfdbg.queries import replies
    from tensorboard_plugin_tfdbg.server import receiver_replies

    types = {
        "tfdbg diagnose --json: runs[]": tfdbg.Diagnosis,
        "tfdbg compare --json: ": tfdbg.Comparison,
        "GET overview: ": replies.Overview,
        "GET diagnosis: ": replies.RunDiagnosis,
        "GET timeline: ": replies.Timeline,
        "GET events: ": replies.Events,
        "GET event: ": replies.EventDetail,
        "GET alert: ": replies.AlertAt,
        "GET live/status: ": receiver_replies.LiveStatus,
        "POST live/command: ": receiver_replies.Command,
    }
    for path, kind in types.items():
        yield from _fields(path, inspect.type_info(kind))


def _fields(path, info):
    if isinstance(info, inspect.StructType):
        if info.tag:
            yield (path := f"{path}({info.tag_field}={info.tag})")
        if info.cls is tfdbg.Diagnosis and path.startswith("GET"):
            return
        for field in info.fields:
            yield f"{path}.{field.encode_name}"
            yield from _fields(f"{path}.{field.encode_name}", field.type)
    elif isinstance(info, inspect.UnionType):
        for one in info.types:
            yield from _fields(path, one)
    elif isinstance(info, inspect.CollectionType):
        yield from _fields(f"{path}[]", info.item_type)
    elif isinstance(info, inspect.LiteralType):
        yield from (f"{path} may be {value}" for value in info.values)


if __name__ == "__main__":
    lines = surface() | set(SNAPSHOT.read_text().splitlines())
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(lines)))
