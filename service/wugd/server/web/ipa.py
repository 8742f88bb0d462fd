"""The letters that a page offers to type, each with the code that Praat has for it."""

import unicodedata
from typing import NamedTuple

_GROUPS = {
    "Vowels": "ɪic ʏyc ɨi- ʉu- ɯmt ʊhs øo/ əsw ɤrh ɛef œoe ɜer ʌvt ɔct æae ɐat ɑas ɒab",
    "Stops and nasals": "ʈt. ɖd. ɟj- ɢgc ʔ?g ɓb^ ɗd^ ɠg^ ɱmj ɳn. ɲnj ŋng ɴnc",
    "Fricatives": "ɸff βbf θtf ðdh ʃsh ʒzh ʂs. ʐz. ɕcc ʑzc çc, ʝjc ɣgf χcf ʁri ħh- ʕ9e ɦh^ ɬl- ɮlz",
    "Liquids and glides": "ɾfh ɽf. ʀrc ɹrt ɭl. ʎyt ɫl~ ʋvs ɥht ʍwt",
    "Marks": "ˈ'1 ˌ'2 ː:f ʰ^h ʷ^w ʲ^j ʼap \u0303~^ \u0329|v \u03250v \u032aNv \u0361li "
    "\u0301'^ \u0300`^",
    "Notation": "σsi μmu αal ∅O|",
}


class Letter(NamedTuple):
    letter: str
    code: str

    @property
    def name(self) -> str:
        return unicodedata.name(self.letter).lower().removeprefix("latin ").removeprefix("small ")

    @property
    def shown(self) -> str:
        return "◌" * bool(unicodedata.combining(self.letter)) + self.letter


LETTERS = {
    group: [Letter(it[0], it[1:]) for it in listed.split()] for group, listed in _GROUPS.items()
}
