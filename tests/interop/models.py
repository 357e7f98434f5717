"""One small model in each format. All of them give `risk` from `debt` and `age`."""

FLL = """\
Engine: credit
  description: A made-up model
InputVariable: debt
  range: 0 10
  lock-range: false
  term: low Ramp 10 0
  term: high Ramp 0 10
InputVariable: age
  range: 20 60
  lock-range: true
  term: young Triangle 0 20 60
OutputVariable: risk
  range: 0 100
  aggregation: none
  defuzzifier: WeightedAverage Automatic
  default: nan
  lock-previous: false
  term: small Constant 10
  term: large Constant 90
RuleBlock: main
  conjunction: Minimum
  disjunction: Maximum
  implication: Minimum
  activation: General
  rule: if debt is low then risk is small
  rule: if debt is high and age is young then risk is large
"""

FIS = """\
[System]
Name='credit'
Type='mamdani'
Version=2.0
NumInputs=2
NumOutputs=1
NumRules=2
AndMethod='min'
OrMethod='max'
ImpMethod='prod'
AggMethod='sum'
DefuzzMethod='centroid'

[Input1]
Name='debt'
Range=[0 10]
NumMFs=2
MF1='low':'trimf',[-10 0 10]
MF2='high':'trimf',[0 10 20]

[Input2]
Name='age'
Range=[20 60]
NumMFs=1
MF1='young':'trimf',[0 20 60]

[Output1]
Name='risk'
Range=[0 100]
NumMFs=2
MF1='small':'trimf',[0 10 20]
MF2='large':'trimf',[80 90 100]

[Rules]
1 0, 1 (1) : 1
2 1, 2 (1) : 1
"""

JFUZZYLOGIC = """\
FUNCTION_BLOCK credit  // A made-up model
VAR_INPUT
  debt : REAL;
  age : REAL;
END_VAR
VAR_OUTPUT
  risk : REAL;
END_VAR
FUZZIFY debt
  TERM low := (0, 1) (10, 0);
  TERM high := (0, 0) (10, 1);
END_FUZZIFY
FUZZIFY age  (* in years *)
  TERM young := TRIAN 0 20 60;
END_FUZZIFY
DEFUZZIFY risk
  TERM small := 10;
  TERM large := 90;
  METHOD : COGS;
  DEFAULT := 0;
END_DEFUZZIFY
RULEBLOCK main
  AND : MIN;
  ACCU : MAX;
  RULE 1 : IF debt IS low THEN risk IS small;
  RULE 2 : IF debt IS high AND age IS young THEN risk IS large;
END_RULEBLOCK
END_FUNCTION_BLOCK
"""

FUZZYLITE_FCL = """\
FUNCTION_BLOCK credit
VAR_INPUT
  debt: REAL;
  age: REAL;
END_VAR
VAR_OUTPUT
  risk: REAL;
END_VAR
FUZZIFY debt
  RANGE := (0 .. 10);
  TERM low := Ramp 10 0;
  TERM high := Ramp 0 10;
END_FUZZIFY
FUZZIFY age
  TERM young := Triangle 0 20 60;
END_FUZZIFY
DEFUZZIFY risk
  TERM small := 10;
  TERM large := 90;
  METHOD : COGS;
  ACCU : MAX;
  DEFAULT := nan;
END_DEFUZZIFY
RULEBLOCK
  AND : MIN;
  OR : MAX;
  RULE 1 : if debt is low then risk is small
  RULE 2 : if debt is high and age is young then risk is large
END_RULEBLOCK
END_FUNCTION_BLOCK
"""

NAMES = {FLL: "a.fll", FIS: "a.fis", JFUZZYLOGIC: "a.fcl", FUZZYLITE_FCL: "b.fcl"}


def edited(model, *changes):
    """The text after replacing each first of two strings by the second, and its file name."""
    text = model
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text, NAMES[model]
