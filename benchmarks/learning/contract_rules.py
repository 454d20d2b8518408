"""Ten keyword rules for ContractNLI, written from its tuning file, each for one or two questions."""

import re

import dpl

# What the question holds, and what its evidence does.
RULES = {
    "returned": (
        r"destroy or return|retain some",
        r"\breturn\w*\b.*\b(?:cop|document|material|destr)|\bdestroy",
    ),
    "no_licence": (r"grant Receiving", r"licen[cs]e|remains? the (?:\w+ )*property"),
    "defined": (
        r"only include technical|expressly identified",
        r"Information.{0,3} (?:\w+ )?(?:means?|includes?|is defined)",
    ),
    "survives": (r"survive", r"surviv|continue (?:in|to be)|remain in (?:full )?(?:force|effect)"),
    "developed": (r"independently develop", r"independently|developed by"),
    "spoken": (r"verbally", r"\boral|verbal"),
    "staff": (r"may share", r"need.to.know|\bemployees\b.*\b(?:who|agents|advis)"),
    "compelled": (
        r"notify",
        r"subpoena|required by (?:applicable )?law|court order|legally (?:compelled|required)",
    ),
    "purpose": (
        r"any purpose",
        r"\b(?:use|used)\b.*(?:solely|only|except|other than).*purpose|any (?:other )?purpose",
    ),
    "copied": (r"create a copy|reverse engineer", r"\bcopy\b.*reproduc|reproduc|reverse.engineer|decompil"),
}


def _rule(name: str, asked: str, found: str) -> dpl.LabelingFunction:
    def rule(x: dpl.Instance) -> dpl.Vote:
        fires = re.search(asked, x.question.text) and re.search(found, x.sentence.text, re.IGNORECASE)
        return dpl.EVIDENCE if fires else dpl.ABSTAIN

    return dpl.labeling_function(name=name)(rule)


CONTRACT_RULES = [_rule(name, *patterns) for name, patterns in RULES.items()]
