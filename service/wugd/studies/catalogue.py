"""The studies, by name."""

from wugd.studies import (
    alternations,
    dutch,
    english_onsets,
    frameworks,
    hungarian,
    induction,
    lexical_stress,
    listed_forms,
    metrical_stress,
    ranking,
    stress_bias,
    turkish,
)

STUDIES = {
    "dutch": dutch,
    "hungarian": hungarian,
    "turkish": turkish,
    "ranking": ranking,
    "frameworks": frameworks,
    "lexical-stress": lexical_stress,
    "listed-forms": listed_forms,
    "metrical-stress": metrical_stress,
    "stress-bias": stress_bias,
    "english-onsets": english_onsets,
    "alternations": alternations,
    "induction": induction,
}
