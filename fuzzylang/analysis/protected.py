"""Whether a column looks like a characteristic that a lender may not, as a rule, decide on.

It goes by names, in the main languages, and by the values of a category. It cannot know what a
column really holds, so whoever acts on it must let the user overrule it.
"""

# ruff: noqa: RUF001, SIM905

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum


class Characteristic(StrEnum):
    """A protected characteristic. Each value fits the sentence "it looks like ..."."""

    SEX = "sex"
    MARITAL_STATUS = "marital status"
    NATIONALITY = "nationality"
    BIRTH_DATE = "date of birth"
    AGE = "age"
    RACE = "race"
    RELIGION = "religion"
    DISABILITY = "disability"
    POSTCODE = "postcode or address"


# The patterns are for text as `plain_words` gives it: lower case, with no accents.
_PERSON = (
    "applicant|app|borrower|customer|cust|client|person|holder|cardholder|owner|director|debtor|"
    "member|spouse|partner|guarantor|kunden?|antragsteller|kreditnehmer|emprunteur|cliente|titular"
)
_WHOSE = rf"(?:{_PERSON}|is|has|flag|code|cd)?"
_CODED = "(?:code|cd|flag|flg|ind|indicator|yn|cat|type|status)?"

# For each characteristic: whole words, and stems that mean it wherever they stand in a word.
_NAMES = {
    Characteristic.SEX: (
        rf"{_WHOSE}(?:sex|male|female|gender){_CODED}|sexe|sekse|sexo|sesso|genero|genere|"
        r"^genre|plec|pohlavi|kjønn|^køn$|^kon$|^пол$|стать|woman|women|salutation|anrede|civilite",
        "gender|geschlecht|geslacht|cinsiyet|sukupuoli|kelamin|pregnan|maternity|schwanger|"
        "sexual ?orient|性别|性別|성별|جنس$|लिंग",
    ),
    Characteristic.MARITAL_STATUS: (
        r"^(?:is )?single$|has (?:spouse|partner)|relationship status|"
        r"mariee?|casad[oa]|ledig|mstatus|mar ?stat\w*",
        "marital|marriage|married|divorce|widow|(?:family|civil|fam) ?stat|familienstand|"
        "zivilstand|verheiratet|(?:etat|estado|stato) ?civil|situation ?(?:de )?famil|matrimoni|"
        "burgerlijke ?sta|stan ?cywiln|civilstand|sivilstand|medeni|семеиное|婚姻|婚否|配偶者|결혼",
    ),
    Characteristic.NATIONALITY: (
        r"(?<!senior )citizen|foreigner|^(?:is )?foreign$|visa status|etranger|extranjero",
        "nationalit|nationality|nacionalid|nazionalit|citizenship|staatsang|staatsburger|"
        "cittadinanza|ciudadania|citoyennete|obywatelstwo|narodowosc|medborgarskap|uyruk|"
        "foreign ?(?:worker|national|born)|gastarb|auslander|migra(?:nt|tionshinter)|immigra|"
        "national ?origin|native ?(?:country|language)|mother ?tongue|herkunftsland|"
        "(?:country|place) ?(?:of )?birth|birth ?(?:country|place)|country ?of ?origin|"
        "geburts(?:land|ort)|гражданство|национальность|国籍|國籍|국적|جنسية",
    ),
    Characteristic.BIRTH_DATE: (
        rf"{_WHOSE}(?:dob|yob)|born|bday|d o b|fecha nac|f nac",
        "birth|geburts|geboorte|naissance|nacimiento|nascimento|nascita|urodzenia|narozeni|"
        "fodelse|fødsel|dogum|рождения|出生|生年月日|生日|생년",
    ),
    Characteristic.RACE: (
        rf"{_WHOSE}race{_CODED}|raza|raca|razza|rasse|rasa|etnia|caste|latino|раса",
        "ethni|etnic|racial|hispanic|minority(?! ?(?:int|share|stake))|skin ?colou?r|hautfarbe|"
        "indigenous|民族|种族|種族|人種|인종",
    ),
    Characteristic.RELIGION: (
        r"^faith$|creed|agama",
        "religi|konfession|kirchensteuer|wyznanie|godsdienst|религи|вероисповед|宗教|종교|ديانة",
    ),
    Characteristic.DISABILITY: (
        rf"^{_WHOSE} ?disabled ?{_CODED}$",
        "disabilit|handicap|behinder|discapacid|invalidit|invalidez|deficiencia|niepe.nospraw|"
        "инвалид|残疾|障害|장애",
    ),
    Characteristic.POSTCODE: (
        rf"{_WHOSE}(?:zip|post(?:al)? ?cd|pstl ?cd|zipcd|pcode)|"
        r"plz|cep|zcta|psc|census tract|neighbou?rhood|latitude|longitude|"
        r"(?:addr|address|home|residence|residential|billing) (?:state|city|town|county)|"
        r"(?:state|city|town|county|place) of residence|bundesland|wohnort|"
        rf"^{_WHOSE} ?(?:home )?(?:address|street|(?:us )?state|cp|"
        r"city|town|county|adresse|direccion)$",
        "zip ?code|post ?code|postal ?(?:code|area|district|sector)|^postal$|pin ?code|eircode|"
        "postleitzahl|cod(?:e|igo|ice) ?postal|kod ?pocztowy|postnummer|posta ?kodu|addrstate|"
        "почтовыи|邮编|邮政编码|郵便番号|우편번호",
    ),
}
_PATTERNS = {
    kind: re.compile(rf"\b(?:{whole})\b|{stems}") for kind, (whole, stems) in _NAMES.items()
}
# "Years at this postcode" and "zip code verified" do not say where anybody lives.
_ABOUT_AN_ADDRESS = re.compile(r"\b(?:years?|months?|time|since|verif\w+|match\w*|chang\w+)\b")

_AGE = re.compile(
    rf"\b(?:(?:{_PERSON}|lebens|current|curr?)?(?:age|alter)(?:s?(?:(?:in)?(?:year|yr|month|day)s?|"
    r"band|group|grp|gruppe|klasse|class|cat|category|range|bin|bucket|bracket|code|cd|flag|ind|"
    r"under|over|atapp\w*|atorig\w*))?|"
    r"edad|idade|eta(?! (?:days?|date))|"
    r"leeftijd|wiek|vek|alder|yas|usia|umur|возраст|вік|years old|senior citizen)\b|"
    "年龄|年齢|年齡|나이|연령|العمر|आयु|उम्र"
)
_THING = re.compile(
    r"(?:account|acct|acc|trade|tradeline|line|tl|credit|cr|cl|file|history|hist|bureau|loan|card|"
    r"mortgage|debt|arrear|delinquency|delinq|default|judge?ment|inquiry|enquiry|inq|record|"
    r"invoice|receivable|payable|inventory|stock|contract|policy|relationship|facility|product|"
    r"oldest|newest|youngest|vehicle|car|auto|truck|ship|vessel|aircraft|fleet|equipment|machine|"
    r"asset|collateral|property|house|home|housing|building|dwelling|business|company|firm|"
    r"enterprise|entity|email|phone|device|domain|address|job|employment|data|report|statement|"
    r"valuation|appraisal|konto|kredit|fahrzeug|firma|unternehmen|gebaude|compte|pret|vehicule|"
    r"entreprise|societe|cuenta|credito|prestamo|vehiculo|empresa|conta|veiculo|conto|veicolo|"
    r"azienda|bank|immobilie|immeuble|inmueble|vivienda|"
    r"bedrijf|firmy|konta|счета|компании|автомобиля|кредита)(?:e?s)?|properties|companies"
)
_EVENT = "start|open(?:ed|ing)?|orig(?:ination)?|inception|issue|app(?:lication)?|approval"
_LINKS = frozenset("of the in on a des der du de d la l del da do della dell van het".split())
_MEASURES = re.compile(r"(?:year|yr|month|mth|day)s?|avg|average|mean|min|max|first|last|most")

# Values that give a column away whatever it is called, and how many of them it takes.
_VALUES = {
    Characteristic.SEX: (
        "male|female|man|woman|men|women|mr|mrs|miss|mannlich|weiblich|mann|frau|herr|homme|femme|"
        "masculin[oe]?|fem[ei]nin[oe]?|hombre|mujer|homem|mulher|maschio|femmina|uomo|donna|vrouw|"
        "kobieta|mezczyzna|erkek|kad.n|муж(?:скои)?|жен(?:скии)?|男性?|女性?|남성?|여성?",
        2,
    ),
    Characteristic.MARITAL_STATUS: (
        "(?:un)?married|divorced|widow(?:ed|er)?|husband|wife|verheiratet|geschieden|verwitwet|"
        "mariee?|celibataire|casad[oa]|solter[oa]|solteir[oa]|coniugat[oa]|celibe|(?:on)?gehuwd|"
        "evli|женат|замужем|已婚|未婚|既婚|기혼",
        1,
    ),
    Characteristic.RACE: (
        "caucasian|hispanic|latino|african american|black or african|pacific islander|"
        "american indian|afro|parda|indigena",
        1,
    ),
    Characteristic.RELIGION: (
        "christian|(?:c|k)atholi(?:c|sch|que)|catolic[oa]|protestant|evangelisch|muslim|islam|"
        "jewish|hindu|buddhist|sikh|atheist|orthodox",
        2,
    ),
    Characteristic.NATIONALITY: (
        "citizen|foreigner|foreign national|immigrant|permanent resident",
        1,
    ),
    Characteristic.DISABILITY: ("disability|wheelchair|blind|deaf", 2),
}
_SEX_LETTERS = ({"m", "f"}, {"m", "w"}, {"h", "f"}, {"м", "ж"})
_NOT_STATED = frozenset("u x o d n xna unknown other none".split())
_NATIONALITIES = frozenset(
    "american british irish german french italian spanish polish turkish indian chinese mexican "
    "brazilian nigerian pakistani romanian dutch portuguese russian canadian deutsch".split()
)
_US_STATES = frozenset(
    "al ak az ar ca co ct de dc fl ga hi id il in ia ks ky la me md ma mi mn ms mo mt ne nv nh nj "
    "nm ny nc nd oh ok or pa ri sc sd tn tx ut vt va wa wv wi wy pr".split()
)
_POSTCODE = re.compile(
    r"\d{3}xx|\d{5}-\d{4}|[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}|[a-z]\d[a-z] \d[a-z]\d"
)


def protected_characteristic(
    names: Iterable[str | None], values: Iterable[str] = ()
) -> Characteristic | None:
    """What a column looks like, if it looks protected.

    `names` are all that it is called: an input's name, its header, its label. `values` are those
    of a category.
    """
    spelt = [" ".join(plain_words(name)) for name in names if name]
    return next(filter(None, map(_by_name, spelt)), None) or _by_values(list(values))


def plain_words(text: str) -> list[str]:
    """The words of `DateDeNaissance2` or `état_civil`, in lower case and without accents.

    They are for matching. `learn.data.headers.words` keeps accents, since it makes names.
    """
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text).replace("ł", "l")
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"\d+|(?:[^\W\d_]|[\u0900-\u097f])+", unicodedata.normalize("NFC", bare))


def _by_name(name: str) -> Characteristic | None:
    for kind, pattern in _PATTERNS.items():
        if pattern.search(name):
            about = kind is Characteristic.POSTCODE and _ABOUT_AN_ADDRESS.search(name)
            return None if about else kind
    age = _AGE.search(name)
    if age and not _ages_a_thing(name[: age.start()].split(), name[age.end() :].split()):
        return Characteristic.AGE
    return None


def _ages_a_thing(before: list[str], after: list[str]) -> bool:
    """Whether the words around "age" make it that of an account, a car or a firm.

    "Account age" and "age of oldest account" are. "Account holder age", "age of oldest applicant"
    and "age at account opening" are not, and nor is "age loan start".
    """
    before, after = (
        [word for word in side if word not in _LINKS and not _MEASURES.fullmatch(word)]
        for side in (before, after)
    )
    if re.fullmatch(rf"(?:at|when|bei|al)\b.*|\w+ (?:{_EVENT})", " ".join(after)):
        after = []
    nouns = [word for word in after if _THING.fullmatch(word) or re.fullmatch(_PERSON, word)]
    return any(_THING.fullmatch(word) for word in nouns[-1:] or before[-1:])


def _by_values(values: list[str]) -> Characteristic | None:
    cells = {" ".join(plain_words(value)) for value in values}
    if cells - _NOT_STATED in _SEX_LETTERS:
        return Characteristic.SEX
    for kind, (pattern, fewest) in _VALUES.items():
        found = [words for cell in cells if (words := re.findall(rf"\b(?:{pattern})\b", cell))]
        if len({word for words in found for word in words}) >= fewest and (
            len(found) >= len(cells) / 6
        ):
            return kind
    if {"white", "black"} <= cells and cells & {"asian", "mixed"}:
        return Characteristic.RACE
    if len(cells & _NATIONALITIES) >= max(3, len(cells) / 6):
        return Characteristic.NATIONALITY
    codes = sum(bool(_POSTCODE.fullmatch(value.strip().lower())) for value in values)
    if max(codes, len(cells & _US_STATES)) >= max(4, 0.8 * len(cells)):
        return Characteristic.POSTCODE
    return None
