"""LaTeX is converted only where the meaning stays exactly the same."""

import random
import re
from fractions import Fraction

import pytest

from rehear.tui.theme import STYLES
from rehear.tui.typeset.text import TypesetText, one_line_of


def shown(raw):
    return "\n".join(row.plain for row in TypesetText(raw).all_rows(2000, STYLES["dark"]))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\frac{a+b}{c}", "(a+b)/c"),
        (r"\frac{a}{bc}", "a/(bc)"),
        (r"\frac{1}{2}x", "(1/2)x"),
        (r"\frac12 + \frac{a}{b}^2", "1/2 + (a/b)²"),
        (r"a/-\frac{b}{c}", "a/-(b/c)"),
        (r"\frac{\frac{a}{b}}{\frac{c}{d}}", "(a/b)/(c/d)"),
        (r"\frac{\partial L}{\partial x}", "∂L/∂x"),
        (r"\frac{1}{(a)+(b)}", "1/((a)+(b))"),
        (r"\sqrt{2}x + \sqrt{x+1} + \sqrt[3]{y}", "√(2)x + √(x+1) + ∛y"),
        (r"e^{i\pi+1}", "e^{iπ+1}"),
        (r"x_1^2 + 10^{-3} + 90^\circ", "x₁² + 10⁻³ + 90°"),
        (r"x^{2^3}", "x^{2³}"),
        (r"\partial_\mu\phi", "∂_μ ϕ"),
        (r"4\pi r^2 \le a\cdot b", "4πr² ≤ a·b"),
        (r"a\sin\theta + b\operatorname{sgn}x", "a sin θ + b sgn x"),
        (r"\left( 5\,\text{m_1} \right.", "( 5 m_1 "),
        (r"\mathbf{r} \in \mathbb{R}^3, \hat{x}", "𝗿 ∈ ℝ³, x\u0302"),
        (r"\boxed{\frac{1}{2}}", r"\boxed{1/2}"),
        (r"\unknown{\alpha}{b}", r"\unknown{α}{b}"),
    ],
)
def test_what_is_exact_is_converted(formula, expected):
    assert shown(f"${formula}$") == f"${expected}$"


@pytest.mark.parametrize(
    "formula",
    [r"2\frac{1}{2}", "x^10", r"\sqrt[n]{x}", r"\hat{xy}", r"\frac{a}", r"\frac{a}{b", r"\not\in", "{" * 99 + "}" * 99],
)
def test_the_rest_is_left_as_typed(formula):
    assert shown(f"${formula}$") == f"${formula}$"


@pytest.mark.parametrize("frame", ["$%s$", "$ %s $", "$$%s$$", r"\(%s\)", r"\[ %s \]", "$$\n%s\n$$", "a\n\\[\n%s\n\\]"])
def test_each_kind_of_delimiter_holds_a_formula(frame):
    assert shown(frame % r"\alpha^2") == frame % "α²"


@pytest.mark.parametrize("raw", [r"`$\alpha$`", r"C:\alpha\beta", r"\$\alpha\$", "$5 for item_1 and 6$", "$x^2"])
def test_nothing_outside_a_formula_is_converted(raw):
    assert shown(raw) == raw


def test_a_fraction_may_cross_lines():
    assert shown("$$\n\\frac{a+b}\n{c+d}\n$$").replace("\n", "") == "$$(a+b)/(c+d)$$"


def test_converted_arithmetic_has_the_same_value():
    chance = random.Random(1)

    def expression(depth):
        """Return a formula, and the same in Python with every bracket."""
        if not depth:
            return (letter := chance.choice("abc")), letter
        (left, exact_left), (right, exact_right) = (expression(chance.randrange(depth)) for _ in range(2))
        if chance.random() < 0.5:
            return rf"\frac{{{left}}}{{{right}}}", f"(({exact_left})/({exact_right}))"
        sign = chance.choice("+*/")
        return f"{left} {sign} {right}", f"{exact_left} {sign} {exact_right}"

    values = {"a": Fraction(2), "b": Fraction(3), "c": Fraction(7)}
    for _ in range(300):
        formula, exact = expression(4)
        assert eval(shown(f"${formula}$").strip("$"), values) == eval(exact, values), formula


def test_no_formula_loses_or_reorders_its_own_letters():
    chance = random.Random(2)
    commands = [
        "frac",
        "sqrt",
        "text",
        "hat",
        "mathrm",
        "operatorname",
        "left",
        "right",
        "sin",
        "pi",
        "cdot",
        "unknown",
        "boxed",
        ",",
        "\\",
    ]
    tokens = [*(f"\\{name}" for name in commands), *"{}{}^_[]().+ \n", "{Q}", "{W+Z}", " Q", " W", " Z"]
    for _ in range(2000):
        raw = "$$" + "".join(chance.choices(tokens, k=chance.randrange(1, 12))) + "$$"
        assert re.findall("[QWZ+]", shown(raw).replace("⁺", "+")) == re.findall("[QWZ+]", raw), raw


def test_brackets_after_an_unknown_command_are_converted_as_a_pair():
    assert one_line_of(r"$\arctanh\left(\frac{a}{b}\right)$", 80) == r"$\arctanh(a/b)$"
