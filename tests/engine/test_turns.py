import numpy as np
import pytest
from scipy.integrate import quad

import fuzzylang
from fuzzylang.engine.plan import Plan
from fuzzylang.engine.runner import Runner
from fuzzylang.engine.turns import turn
from fuzzylang.model.primitives import Tape


def test_the_polynomials_are_the_cosine_and_sine_of_the_greater_lag():
    tape, lags = Tape(), np.linspace(0, np.pi, 1001)
    wanted = dict(enumerate(turn(np.maximum(tape.input("a"), tape.input("b")))))
    found = Runner(Plan.of(tape, wanted))({"a": lags, "b": lags / 2 % 1 * 2}, len(lags))
    greater = np.maximum(lags, lags / 2 % 1 * 2)
    assert found[0] == pytest.approx(np.cos(greater), abs=1e-15)
    assert found[1] == pytest.approx(np.sin(greater), abs=1e-15)


@pytest.mark.parametrize("angle", [0, 1e-9, 1e-4, 0.01, 1, 3, np.pi - 1e-6, np.pi])
@pytest.mark.parametrize("size", [1, 1 - 1e-7, 0.3, 1e-8])
def test_the_modulus_of_straight_shapes_is_its_integral(angle, size):
    rules = fuzzylang.parse(
        "input t\ninput x\n on = rising(0, 1) phase t\noutput y using complex_mamdani\n"
        " range 0 to 4\n defuzzify modulus\n a = falling(1, 2)\n b = trapezoid(1, 2, 3, 3)\n"
        "IF always THEN y IS a\nIF x IS on THEN y IS b\n"
    )

    def height(y):
        rise = np.clip(y - 1, 0, 1)
        return abs(1 - rise + size * np.exp(1j * angle) * rise)

    corners = [1, 1 + 1 / (1 + size), 2]
    area, moment = (
        quad(lambda y, n=n: y**n * height(y), 0, 3, points=corners, epsabs=1e-12)[0] for n in (0, 1)
    )
    assert rules.infer_one({"t": angle, "x": size})["y"] == pytest.approx(moment / area, abs=1e-9)
