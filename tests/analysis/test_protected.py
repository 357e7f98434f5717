"""Which names and values look like a protected characteristic."""

import pytest

from fuzzylang.analysis.protected import Characteristic, protected_characteristic

NAMES = {
    Characteristic.SEX: "SEX|CODE_GENDER|personal_status_and_sex|Geschlecht|sexe|Sexo|Płeć|Пол|"
    "性别|is_female|CUSTSEX|성별",
    Characteristic.MARITAL_STATUS: "MARRIAGE|marital|NAME_FAMILY_STATUS|Familienstand|État civil|"
    "marstat|estado_civil|Married|Семейное положение|婚姻状况",
    Characteristic.AGE: "AGE|age_in_years|person_age|ApplicantAge|Âge|Alter|Edad|Età|leeftijd|年龄|"
    "Age at account opening|Account holder age|Age of oldest applicant|age_band|Возраст|custage|"
    "business owner age|Alter des Kunden|SeniorCitizen|ageinyears|agecat|agerange|age_loan_start|"
    "AGEATAPPLICATION|currentage",
    Characteristic.BIRTH_DATE: "DOB|DAYS_BIRTH|dateofbirth|Geburtsdatum|fecha_nacimiento|D.O.B.",
    Characteristic.RACE: "race|applicant_race_1|Ethnicity|raça|民族",
    Characteristic.NATIONALITY: "foreign_worker|Nationalité|Staatsangehörigkeit|native-country|"
    "Country of birth|citizenship",
    Characteristic.RELIGION: "religion|Konfession|Religião",
    Characteristic.DISABILITY: "disability|is_disabled|disabled_ind|Schwerbehinderung|discapacidad",
    Characteristic.POSTCODE: "zip_code|addr_state|Postcode|PLZ|code postal|ZIP3|City|State|"
    "postal_cd|zipcd|Post_Cd",
    None: "Age of oldest account|account_age|CLAGE|OWN_CAR_AGE|AverageMInFile|mortgage|usage|"
    "Vehicle age (years)|company_age|Kontoalter|Alter des Kontos|edad de la cuenta|grace_period|"
    "Essex|foreign_currency|years_at_address|zip_verified|autopay_disabled|region|loan_state|"
    "customer account age|Age in months of newest trade|minority_interest|percentage|country|"
    "present_residence_since|home_ownership|single_payment|Loan age at default|"
    "age of loan at origination|agency|agent|postcard|eta_days|beta|capacity",
}


@pytest.mark.parametrize("kind", NAMES)
def test_a_name_gives_a_characteristic_away(kind):
    found = {name: protected_characteristic([name]) for name in NAMES[kind].split("|")}
    assert found == dict.fromkeys(found, kind)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ("M|F|XNA", Characteristic.SEX),
        ("male : single|female : divorced", Characteristic.SEX),
        ("männlich|weiblich", Characteristic.SEX),
        ("single|married|other", Characteristic.MARITAL_STATUS),
        ("White|Black|Asian|Other", Characteristic.RACE),
        ("Christian|Muslim|none", Characteristic.RELIGION),
        ("German|Turkish|Polish", Characteristic.NATIONALITY),
        ("CA|NY|TX|FL|WA", Characteristic.POSTCODE),
        ("860xx|309xx|606xx|917xx", Characteristic.POSTCODE),
        ("single|joint", None),
        ("white|black|red", None),
        ("A|B|C|D|E|F|M", None),
        ("L|M|H", None),
        ("NA|SA|EU|AS", None),
    ],
)
def test_values_give_a_characteristic_away(values, kind):
    assert protected_characteristic(["x7"], values.split("|")) is kind
