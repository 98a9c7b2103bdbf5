"""`changed-interface`: git merges both sides, and a call breaks."""

import pytest
from support import agent_runs, agent_writes, commit, write

# A file with a slot for parameters; the old ones, breaking ones and harmless ones; and a caller.
LANGUAGES = {
    "shop/tax.py": (
        "def levy(@):\n    return 1\n",
        *("price", "price, region", "amount, region=None"),
        ("shop/cart.py", "from shop.tax import (\n    levy,\n)\n\nTOTAL = levy(3)\n"),
    ),
    "src/tax.js": (
        "export const levy = (@) => 1;\n",
        *("price", "region, price", "price, ...rest"),
        ("src/cart.js", "import * as taxes from './tax.js';\n\ntaxes.levy(3);\n"),
    ),
    "src/tax.ts": (
        "export class Tax {\n  levy(@): number { return 1; }\n}\n",
        *("price: number", "price: string", "price: number | string, region?: string"),
        ("src/cart.tsx", "import { Tax } from './tax';\n\nexport const total = (t: Tax) => t.levy(3);\n"),
    ),
    "tax/tax.go": (
        "package tax\n\nfunc Levy(@) int { return 1 }\n",
        *("price int", "price, rate int", "price int, more ...int"),
        ("cart/cart.go", 'package cart\n\nimport (\n\t"shop/tax"\n)\n\nvar total = tax.Levy(3)\n'),
    ),
    "src/tax.rs": (
        "pub struct Tax;\nimpl Tax {\n    pub fn levy(@) -> u32 { 1 }\n}\n",
        *("&self, price: u32", "&self", "&self, mut amount: u32"),
        ("src/cart.rs", "use crate::tax::Tax;\n\nfn total(t: &Tax) -> u32 { t.levy(3) }\n"),
    ),
    "shop/Tax.java": (
        "class Tax {\n  static int levy(@) { return 1; }\n}\n",
        *("int price", "int price, String region", "long price, int... more"),
        ("shop/Cart.java", "class Cart {\n  int total() { return Tax.levy(3); }\n}\n"),
    ),
    "Shop/Tax.cs": (
        "class Tax {\n  public Tax(@) { }\n}\n",
        *("int price", "int amount", "int price, int rate = 1, params int[] more"),
        ("Shop/Cart.cs", "class Cart {\n  object Total() { return new Tax(price: 3); }\n}\n"),
    ),
}


def warnings(outcome):
    return "\n".join(line for line in outcome.context.splitlines() if "[changed-interface]" in line)


def said(agent, path, text):
    return warnings(agent_writes(agent[0], agent[1] / path, text))


@pytest.mark.parametrize("source", LANGUAGES)
def test_only_parameters_that_break_the_call_are_told(pair, source):
    text, old, breaking, harmless, (path, caller) = LANGUAGES[source]
    ann, bob = pair({source: text.replace("@", old)})
    said(bob, source, text.replace("@", harmless))
    assert not said(ann, path, caller)
    said(bob, source, text.replace("@", breaking))
    warning = said(ann, path, caller + "\n")
    assert f"{path}:" in warning
    assert "coder bob" in warning
    assert f"({breaking})`" in warning
    assert not said(ann, path, caller + "\n\n")


TAX = "def levy(price):\n    return 1\n\n\nclass Rates:\n    def get(self, region):\n        return 2\n"
CALLER = "from tax import levy\n\nlevy(3)\n"
WITHOUT = TAX.partition("\n\n\n")[2]
CHANGES = {
    "removed": ({"tax.py": WITHOUT}, CALLER, "removed it from tax.py"),
    "renamed": ({"tax.py": TAX.replace("levy", "duty")}, CALLER, "renamed it to `duty`"),
    "moved": ({"tax.py": WITHOUT, "duty.py": TAX}, CALLER, "to duty.py"),
    "moved and passed on": ({"tax.py": "from duty import levy\n", "duty.py": TAX}, CALLER, ""),
    "an alias stays": ({"tax.py": TAX.replace("levy", "duty") + "levy = duty\n"}, CALLER, ""),
    "half-written": ({"tax.py": "def levy(price:\n"}, CALLER, ""),
    "another module's": ({"tax.py": WITHOUT}, CALLER.replace("tax", "customs"), ""),
    "its own": ({"tax.py": WITHOUT}, "import tax\n\n\ndef levy(x):\n    return levy(x)\n", ""),
    "only mentioned": ({"tax.py": WITHOUT}, "import tax\n\nHELP = 'tax.levy(3)'\n", ""),
    "under an alias": ({"tax.py": WITHOUT}, "import tax as t\n\nt.levy(3)\n", "removed it"),
    "a method": (
        {"tax.py": TAX.replace("get", "of")},
        "from tax import Rates\n\nr = Rates()\nr.get(1)\n",
        "`of`",
    ),
    "a dictionary's": (
        {"tax.py": TAX.replace("get", "of")},
        "from tax import Rates\n\nd = {}\nd.get(1)\n",
        "",
    ),
}


@pytest.mark.parametrize("case", CHANGES)
def test_removals_and_renames(pair, case):
    files, caller, expected = CHANGES[case]
    ann, bob = pair({"tax.py": TAX})
    for path, text in files.items():
        write(bob[1] / path, text)
    commit(bob[1])
    warning = said(ann, "cart.py", caller)
    assert expected in warning if expected else not warning


def test_calls_that_were_already_there_are_the_others_to_change(pair):
    ann, bob = pair({"tax.py": TAX, "cart.py": CALLER})
    said(bob, "tax.py", WITHOUT)
    assert not said(ann, "cart.py", CALLER + "print(1)\n")


def test_a_change_that_comes_second_is_told_too(pair):
    ann, bob = pair({"tax.py": TAX})
    assert not said(ann, "cart.py", CALLER)
    said(bob, "tax.py", WITHOUT)
    assert "cart.py:3 calls `levy`" in warnings(agent_runs(ann[0], "ls"))
