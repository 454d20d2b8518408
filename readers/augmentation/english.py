"""English's closed classes of words, and the exceptions that the rules must know."""

import re
from typing import NamedTuple


def _words(text: str) -> set[str]:
    return set(text.split())


# Function words.

DETERMINERS = _words("the a an this that these those some any each every all")
POSSESSIVES = _words("my your his her its our their")
PRONOUNS = _words("i you he she it we they there")
PREPOSITIONS = _words("""about above across after against along among around at before behind below between
    by down during for from in inside into near of off on onto out outside over per than through to toward
    towards under up upon with within without""")
PARTICLES = _words("up down out off")
BE, HAVE, DO = _words("is are was were"), _words("has have had"), _words("do does did")
MODALS = _words("will would can could should")
AUXILIARIES = BE | MODALS | HAVE | DO
FUNCTION_WORDS = DETERMINERS | POSSESSIVES | PRONOUNS | PREPOSITIONS | AUXILIARIES
FUNCTION_WORDS |= _words("and or but when if as")
OPENERS = FUNCTION_WORDS | _words("which who what where so because since therefore")
CLAUSE_WORDS = _words("that which who whom whose where what because if when while")
# After one of these comes a second claim, which reversing the first would leave behind.
SECOND_CLAIM = _words("""because due so but causing causes cause caused making makes leading leads resulting
    results reducing that which who when while since although despite instead until unless before after
    , ; (""")

# Nouns.

PLURALS = _words("people species fish sheep deer series cattle bacteria larvae")
MASS = re.compile(
    r"water|rain(fall)?|snow|ice|air|heat|light|sun(light|shine)?|energy|magma|lava|rock|soil|sand|sediment"
    r"|pollen|vapou?r|gas|oil|oxygen|dioxide|blood|food|waste|steam|wind|pressure|time|ash|urine|electricity"
    r"|moisture|growth|activity|movement|nectar|coal|fuel|power|\w+[ts]ion"
)
# Singular in form, but one can be above some of their members and below others.
GROUPS = _words("""rest remainder family team class group crew staff crowd field competition majority others
    everyone everybody everything anyone anybody anything someone somebody something""")
# These rise and fall. Rain falls too, but does not rise.
QUANTITIES = _words("""price cost demand supply pressure temperature rate level speed volume voltage current
    resistance income wage tax inflation population humidity concentration density altitude""")
RISE_AND_FALL = {"rises": "falls", "rise": "fall", "rose": "fell", "falls": "rises", "fall": "rise"}
RISE_AND_FALL |= {"fell": "rose", "drops": "rises", "drop": "rise", "dropped": "rose"}
VOWEL_SOUND = re.compile(r"(?!eu|uni[^mn]|us[eu]|one\b)[aeiou]|hour|hon[eo]|heir", re.IGNORECASE)

# Negation.

CONTRACTED = {f"{verb}{ending}": verb for verb in AUXILIARIES - {"will", "can"} for ending in ("n't", "nt")}
CONTRACTED |= {"won't": "will", "wont": "will", "can't": "can", "cant": "can", "cannot": "can"}
NEGATIVES = _words("not no never none neither nor nothing nobody without hardly barely")
# With these, "not" would not give the plain opposite, or could not be left out.
SCOPED = _words("""any anything anymore ever yet either all some both every each only also still already just
    too much very even always usually probably likely may might must and or but as so now little few several
    plenty sometimes occasionally""")

# Comparison. These leave a middle case: both "much taller" and "much shorter" can be false.

AMOUNTS = _words("""much far way even lot bit little still slightly somewhat considerably significantly
    substantially noticeably twice half double one two three four five six seven eight nine ten dozen hundred
    thousand million percent""")
OCCASIONS = _words("sometimes occasionally ever always once rarely seldom")
# Two things that are not "in the same" one of something are "in different" ones, if each has just one.
SINGLE_VALUED = _words("""from of in on located based born founded formed made released published situated
    have share originally""")

DEGREES = {
    "more": "less",
    "less": "more",
    "fewer": "more",
    "most": "least",
    "least": "most",
    "fewest": "most",
}
ORDER = {"first": "last", "last": "first", "second": "first", "sooner": "later", "soonest": "latest"}
COMPASS = {"north": "south", "south": "north", "east": "west", "west": "east"}
FAR = _words("farther further farthest furthest")
STRESSED = _words("MORE LESS FEWER MOST LEAST NOT NO")
# These look polar, but their antonyms are not their opposites.
SET_PHRASES = re.compile(
    r"\b(at (least|most|first|last|best)|(no|any) (longer|more|less)|once more|more or less|most of"
    r"|(best|better|lesser) (known|selling)|(more|less|fewer) than (\d+|one|two|three|a|half)"
    r"|(older|younger|elder|big|little) (brother|sister|sibling)s?|high school|as (long|soon|far) as"
    r"|(most|more|less|least) likely(?! to)|later on|(year|month|week|day|hour)s? (old|later|earlier))\b"
)


class Usage(NamedTuple):
    """A comparative or superlative whose opposite depends on where it stands. The fields are patterns."""

    words: str
    # For the comparative and for the superlative. "=" is the usual antonym, and None means that none is safe.
    opposites: tuple[str, str] | None
    before: str = ""  # Found in the clause so far.
    following: str = ""  # Starts the next word.
    describes_noun: bool | None = None


_USUAL = ("=", "=")
_PREDICATE = r"\b(is|are|was|were|be)\b"
_EXTENT = "distance|time|amount|period|length|duration|career|life|run|path|way|trip|name|day"
_DETERMINER = f"({'|'.join(sorted(DETERMINERS))})$"
_FAR = "f[au]rthe(r|st)"
_OWNED = rf"\b({'|'.join(sorted(POSSESSIVES))})$"

# The first row that fits holds. These are for words with a listed antonym.
LISTED_USAGES = [
    Usage("longer", ("less time", ""), before=r"\b(take|takes|took|taken)$", describes_noun=False),
    Usage("longe(r|st)", _USUAL, before=_PREDICATE),
    Usage("longe(r|st)", ("less long", "least long"), describes_noun=False),
    Usage("shorte(r|st)", _USUAL, following=_EXTENT),
    Usage("shorte(r|st)", ("taller", "tallest"), before=r"\bwho\b", describes_noun=False),
    Usage("easie(r|st)", ("harder", "hardest"), describes_noun=True),
    Usage("easie(r|st)", ("harder", "hardest"), before=_PREDICATE),
    Usage("(shorte|easie)(r|st)", None),
    Usage("greate(r|st)", ("lower", "lowest"), following="(speed|velocity|temperature|rate)$"),
    Usage("greate(r|st)", ("shorter", "shortest"), following="(distance|length)$"),
    Usage(f"{_FAR} .+", _USUAL, before=rf"{_PREDICATE}|\b(seem|appear|look)s?\b"),
    Usage(f"{_FAR} .+", None),
    Usage("neare(r|st)", ("farther from", "farthest from"), following=_DETERMINER),
]
# For the others, whose usual antonym is "less" and the adjective.
UNLISTED_USAGES = [
    Usage("lesser", ("greater", "")),
    Usage(".+", None, before=_OWNED),
    Usage(_FAR, ("shorter", "shortest"), following=_EXTENT, describes_noun=True),
    Usage(_FAR, None, describes_noun=True),
    Usage("lighter", ("heavier", ""), following="(load|weight|mass)$"),
    Usage("lighte(r|st)", None),  # In weight, or in colour?
    Usage("close(r|st)", ("farther away", "farthest away"), describes_noun=False),
]
