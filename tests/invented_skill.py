"""An invented Agent Skill with rules files, and a specification beside it. They are written to the current folder."""

import json
from pathlib import Path

CITED = [
    ["north/region.md: Boats, 1", "guide.md: Never, 1", "HRP 1.1"],
    ["north/region.md: Fees, 1", "HRP 2"],
]
REGION = "---\nversion: 1.10\n---\n# A region\n## Boats\n1. Count them.\n2. Name them.\n## Fees\n1. State them.\n"
SPECIFICATION = """---
title: "Harbour Rental Protocol"
---
import Fees from "/fees.mdx";

This is draft 0.3. It may change.
## 1. Renting
### 1.1 Deposits
1. A step, and no rule.
## 2. Returning
Boats come back by dusk.
### 2.1 Late fees
## 3. Safety
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def write_skill(cited=CITED):
    evals = [{"id": number, "prompt": "A boat, please.", "rules": rules} for number, rules in enumerate(cited, 1)]
    write("skill/evals/evals.json", json.dumps({"skill_name": "harbour", "version": 4, "evals": evals}))
    write("skill/SKILL.md", '---\ndescription: Use for: boats\nmetadata:\n  version: "2.0"\n---\n## Start\n1. Read.\n')
    write("skill/guide.md", "# Guide\n**Version:** 7\n## Never\n- Never guess.\n- Never hurry.\n")
    write("skill/references/tools.md", "Version 2 adds oars.\n## Contents\n- Nothing yet\n")
    write("skill/references/regions/north/region.md", REGION)
    write("skill/references/regions/south/region.md", REGION)
    write("skill/references/regions/south/lines/boats.md", "## Oars\n- Give two.\n")
    write("docs/spec.mdx", SPECIFICATION)
    write("docs/welcome.mdx", "Hello.\n")
