"""The table of keys is whole, and the app keeps to Textual's public methods."""

import importlib
import inspect
import pkgutil

import pytest
from textual.message_pump import MessagePump

import rehear.tui
from rehear.tui.keys import TABLE, Action, Keymap, KeymapError
from rehear.tui.theme import STYLES
from rehear.tui.widgets.key_bar import Offer, key_bar

from support import opened, trial


async def test_every_action_has_one_row_and_a_handler(space, load):
    load([trial("c", "fail")])
    assert sorted(key.action for key in TABLE) == sorted(Action)
    async with opened(space) as after:
        assert after.app.review.actions().keys() == set(Action)


@pytest.mark.parametrize("typed", [*"idyYsZV<>,.{}", "full_stop"])
def test_a_users_key_wins_over_a_default_that_release_1_lacked(typed):
    keymap = Keymap({"confirm": (typed,)})
    character = "." if typed == "full_stop" else typed
    assert keymap.action(typed, character) is Action.CONFIRM
    assert [action for action in Action if not keymap.has_key(action)] == [Keymap().action(typed, character)]


@pytest.mark.parametrize("rebound", [{"confirm": ("o",)}, {"confirm": ("y",), "copy": ("y",)}, {"copy": ()}])
def test_other_clashes_are_refused(rebound):
    with pytest.raises(KeymapError):
        Keymap(rebound)


async def test_an_action_that_lost_its_key_is_in_the_help_and_the_palette_but_not_the_key_bar(space, load):
    load([trial("c", "fail")])
    keymap = Keymap({"confirm": ("e",), "evidence": ("y",), "overturn": ("i",)})
    offers = [Offer(keymap[Action.DETAILS], "details"), Offer(keymap[Action.UNDO], "undo")]
    assert key_bar(keymap, offers, 80, STYLES["dark"]).plain == " u undo  ? help  q quit"
    async with opened(space, (140, 90), keymap=keymap) as after:
        app = after.app
        offered = {command.title for command in app.get_system_commands(app.review)}
        handled = app.review.actions().keys() - {Action.PALETTE}
        assert offered == {key.help for key in TABLE if key.action in handled}
        assert any("the palette (ctrl+p)" in line and "Details" in line for line in (await after("?")).splitlines())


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


def test_the_key_bar_fits_every_width():
    offers = [Offer("k", "x" * length) for length in range(3, 20)]
    assert all(key_bar(Keymap(), offers, width, STYLES["dark"]).cell_len <= width for width in range(40, 200))
