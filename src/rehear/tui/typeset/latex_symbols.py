"""What LaTeX's commands stand for, where Unicode says exactly the same. Names have no backslash."""


def _pairs(words: str) -> dict[str, str]:
    names_and_symbols = words.split()
    return dict(zip(names_and_symbols[::2], names_and_symbols[1::2], strict=True))


LETTERS = _pairs("""
    alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ
    mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω
    Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
    hbar ℏ ell ℓ aleph ℵ Re ℜ Im ℑ partial ∂ nabla ∇ infty ∞ emptyset ∅ varnothing ∅ forall ∀ exists ∃ neg ¬ lnot ¬
    langle ⟨ lfloor ⌊ lceil ⌈
""")
"""These join the letter after them."""

RELATIONS = _pairs("""
    le ≤ leq ≤ leqslant ≤ ge ≥ geq ≥ geqslant ≥ ne ≠ neq ≠ lt < gt > ll ≪ gg ≫ approx ≈ sim ∼ simeq ≃ cong ≅ equiv ≡
    propto ∝ in ∈ notin ∉ ni ∋ subset ⊂ subseteq ⊆ supset ⊃ supseteq ⊇ to → rightarrow → leftarrow ← gets ←
    leftrightarrow ↔ Rightarrow ⇒ implies ⇒ Leftarrow ⇐ Leftrightarrow ⇔ iff ⇔ mapsto ↦ longrightarrow →
    Longrightarrow ⇒ rightleftharpoons ⇌ pm ± mp ∓
""")
"""These bind less tightly than a division, so a fraction beside one needs no brackets."""

SIGNS = RELATIONS | _pairs("""
    cdot · times × div ÷ ast ∗ star ⋆ circ ∘ bullet • oplus ⊕ otimes ⊗ cup ∪ cap ∩ setminus ∖ wedge ∧ land ∧ vee ∨
    lor ∨ perp ⊥ parallel ∥ mid ∣ angle ∠ triangle △ dagger † prime ′ top ⊤ bot ⊥ therefore ∴ because ∵ degree °
    uparrow ↑ downarrow ↓ dots … ldots … cdots ⋯ vdots ⋮ ddots ⋱ sum ∑ prod ∏ int ∫ iint ∬ iiint ∭ oint ∮
    bigcup ⋃ bigcap ⋂ rangle ⟩ rfloor ⌋ rceil ⌉ vert | lvert | rvert | Vert ‖ lVert ‖ rVert ‖ | ‖ { { } } % %
""")

FUNCTIONS = frozenset({
    "sin", "cos", "tan", "cot", "sec", "csc", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "coth", "exp",
    "log", "ln", "lg", "lim", "limsup", "liminf", "max", "min", "sup", "inf", "det", "dim", "ker", "gcd", "deg",
    "arg", "Pr", "mod", "bmod",
})  # fmt: skip

SPACES = {",": " ", ":": " ", ";": " ", " ": " ", "quad": "  ", "qquad": "    "}

LAYOUT = frozenset(
    {"left", "right", "middle", "limits", "nolimits", "displaystyle", "textstyle", "!"}
    | {size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")}
)
"""These set only a size or a place."""

WORDS = frozenset({"text", "textrm", "textnormal", "mbox"})
UPRIGHT = frozenset({"mathrm", "operatorname"})
FRACTIONS = frozenset({"frac", "dfrac", "tfrac"})

ACCENTS = {
    "hat": "\N{COMBINING CIRCUMFLEX ACCENT}",
    "tilde": "\N{COMBINING TILDE}",
    "bar": "\N{COMBINING MACRON}",
    "dot": "\N{COMBINING DOT ABOVE}",
    "ddot": "\N{COMBINING DIAERESIS}",
    "vec": "\N{COMBINING RIGHT ARROW ABOVE}",
}

ALPHABETS = {"mathbf": "SANS-SERIF BOLD", "mathbb": "DOUBLE-STRUCK", "mathcal": "SCRIPT"}
"""By their names in Unicode. A bold style would not do for a vector, as headings and highlights are bold too."""

SCRIPTS = {
    "^": dict(zip("0123456789+-ni′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱ′", strict=True)),
    "_": dict(zip("0123456789", "₀₁₂₃₄₅₆₇₈₉", strict=True)),
}
"""The raised and lowered characters that are legible in a terminal's font."""
