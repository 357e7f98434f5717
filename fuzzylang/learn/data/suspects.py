"""Headers that say a column came after the lending decision, or from it."""

import re

from fuzzylang.analysis.protected import plain_words

# Each space in these two may be absent, as in LATEFEES.
_AFTER_THE_LOAN = re.compile(
    r"\brecover(?:y|ies|ed)|\blate (?:fee|charge)|\blast pay (?:amt|amount)|"
    r"\btotal (?:pymnt|rec|repaid|recvd|received)\b|\bout prncp|\boutstanding principal|"
    r"\b(?:total|amount|amt|principal|interest) (?:paid|repaid)\b(?! off)|\bprincipal received|"
    r"\b(?:paid|repaid) (?:amount|amt|to date)|\blast (?:fico|credit pull)|"
    r"\bcollections? (?:fee|cost|agency|status|date)|"
    r"\bdebt settlement|\bsettlement (?:status|amount|date|percentage|term)|\bhardship|"
    r"\b(?:default|repossession|foreclosure) (?:date|amount|reason)|"
    r"\b(?:days|months|time|exposure|balance|loss) (?:at|to|given) default|"
    r"\b(?:realised|realized) loss$|\bloan status|"
    r"mahngebuhr|verzugszins|letzte (?:zahlung|rate)|ausfalldatum|recouvrement|frais de retard|"
    r"\brecuperacion|\brecobro".replace(" ", " ?")
)
_ALSO_IN_BUREAU_FILES = re.compile(
    r"\b(?:last|latest|final|next) (?:pymnt|pmt|payment)|\b(?:charged?|chg|write|written) off|"
    r"dernier paiement|\bultimo (?:pago|pagamento)".replace(" ", " ?")
)
# What is reported of other, earlier loans is known beforehand. A bureau counts and dates them.
_EARLIER = re.compile(
    r"\b(?:prev\w*|prior|past|hist\w*|ever|within|before|bureau|other|existing|since|last \d+)\b"
)
_COUNTED = re.compile(r"\b(?:num|number|count|\d+)\b")
_OWN_ASSESSMENT = re.compile(
    r"^(?:loan |lc |credit |risk |our |sub ?)?grade$|\bsub ?grade\b|"
    r"^(?:risk |loan )(?:rating|tier)$|"
    r"\b(?:internal|our|own|application) (?:risk |credit )?(?:grade|rating|score)|^(?:pd|rate)$|"
    r"\bint(?:erest)? ?rate\b|\brate of interest|\bapr\b(?! \d)|\b(?:borrower|loan|note) rate\b|"
    r"zinssatz|\btaux d interet|\btasa de interes|\btaxa de juros|\btaeg\b"
)


def named_for_after_the_loan(header: str) -> bool:
    """As "recoveries" and "last_pymnt_amnt" are, but not "late fees in the past 12 months"."""
    name = " ".join(plain_words(header))
    uncounted = _ALSO_IN_BUREAU_FILES.search(name) and not _COUNTED.search(name)
    return bool(uncounted or _AFTER_THE_LOAN.search(name)) and not _EARLIER.search(name)


def named_for_own_assessment(header: str) -> bool:
    """Whether it looks like the grade or the interest rate that the lender itself set."""
    return bool(_OWN_ASSESSMENT.search(" ".join(plain_words(header))))
