"""Files that look like a table that wugd reads, but are not one."""

import re

from wugd.errors import InvalidInput

_NO_HEADER = "start it with Praat's two header lines, and put its labels in double quotes"
_CAUSES = {
    rb"\AooBinaryFile": "it is in Praat's binary format; in Praat, use Save as text file",
    rb"\A[^\0]{0,3}\0[^\0]\0": "it looks like UTF-16 without its mark; add --encoding utf-16-le",
    rb"\A[^\0]{0,50}\0": "it is neither text nor a workbook",
    rb"\A\s*(File type = )?\"ooTextFile": "it is a Praat file, where a table is needed",
    rb"(?m)^[ \t]*(constraint|input)\s\[\d+\]:": f"it only resembles an OTGrammar; {_NO_HEADER}",
    rb"\A\s*\d+\s+pairs\b": f"it only resembles a PairDistribution; {_NO_HEADER}",
    rb"\A\s*\d+\s+morphs\b": "it lists underlying forms to be learned; give them as hidden "
    "structure, in a table with a 'hidden' column",
    rb"(?m)^(OTSoft \d|Results of Applying|Results of Factorial)": "it is a report from OTSoft; "
    "open the file that OTSoft was given",
    rb"(?m)^wugd *= *\d": "it is a grammar file, where a table is needed; give it with --grammar",
}


def refuse_other_dialects(start: bytes) -> None:
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, start):
            raise InvalidInput(cause)
