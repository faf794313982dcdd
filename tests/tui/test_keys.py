"""The table of keys is whole, and the app keeps to Textual's public methods."""

import importlib
import inspect
import pkgutil

from textual.message_pump import MessagePump

import rehear.tui
from rehear.tui.keys import TABLE, Action

from support import opened, trial


async def test_every_action_has_one_row_and_a_handler(space, load):
    load([trial("c", "fail")])
    assert sorted(key.action for key in TABLE) == sorted(Action)
    async with opened(space) as after:
        assert after.app.review.actions().keys() == set(Action)


def test_no_private_method_of_textual_is_overridden():
    modules = [importlib.import_module(info.name) for info in pkgutil.walk_packages(rehear.tui.__path__, "rehear.tui.")]
    ours = {
        found
        for module in modules
        for _, found in inspect.getmembers(module, inspect.isclass)
        if issubclass(found, MessagePump) and found.__module__.startswith("rehear")
    }
    overridden = [
        f"{own.__name__}.{name}"
        for own in ours
        for name, member in vars(own).items()
        if inspect.isfunction(member) and name.startswith("_") and not name.startswith("__")
        for base in own.__mro__
        if base.__module__.startswith("textual") and name in vars(base)
    ]
    assert len(ours) > 10 and overridden == []
