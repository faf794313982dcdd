"""Words with which a remark often begins, and in which an early letter is a key that opens a prompt.

No timing tells "ok" from the key o and a reason that begins with "k", so the guard looks the word up. A word is left
out if its rest could begin a real reason, as "any" in "many" could.
"""

_WORDS = """
    obey obeyed obeys object objection objective objectively observed obvious obviously occurs odd oddly of off offer
    offered offers official often oh ok okay old omission omit omits omitted omitting on once one only oops open opening
    operation opinion opposite option optional options or order ordered orders original originally other others
    otherwise ought our ours out outcome outdated output outputs outright outside over overall overlooked overlooks
    overly override overrule overturn overturned own
    made mainly make makes marked match matches may maybe meh message might minor mismatch miss missed misses missing
    mistake model more most mostly much must my
    vague valid value verdict verified very violates violation
    factually fail failed fails false fine first flawed follows for
    partly pass passed passes perfect please policy poor probably
    what when where which why with works would wrong
    xlsx xml
    code come comment complete completely confirm confirmed consider contains context cool copy correct correctly could
    good looks no nope not nothing
"""
COMMON_WORDS = frozenset(_WORDS.split())
