"""Myeloid differentiation (Krumsiek et al. 2011, PLoS ONE 6:e22649)."""

import numpy as np

from lagbench.core.registry import register
from lagbench.core.system import System
from lagbench.generators._genes.hill_kinetics import Decoys, Exponent, Noise, RateSpread, TimeStep
from lagbench.generators.boolean import boolean

RULES: dict[str, str | bool] = {
    "Gata2": "Gata2 & !(Gata1 & Fog1) & !Pu.1",
    "Gata1": "(Gata1 | Gata2 | Fli1) & !Pu.1",
    "Fog1": "Gata1",
    "EKLF": "Gata1 & !Fli1",
    "Fli1": "Gata1 & !EKLF",
    "SCL": "Gata1 & !Pu.1",
    "Cebpa": "Cebpa & !(Gata1 & Fog1 & SCL)",
    "Pu.1": "(Cebpa | Pu.1) & !(Gata1 | Gata2)",
    "cJun": "Pu.1 & !Gfi1",
    "EgrNab": "Pu.1 & cJun & !Gfi1",
    "Gfi1": "Cebpa & !EgrNab",
}
FATES = {
    "erythrocyte": ["Gata1", "Fog1", "EKLF", "SCL"],
    "megakaryocyte": ["Gata1", "Fog1", "Fli1", "SCL"],
    "monocyte": ["Cebpa", "Pu.1", "cJun", "EgrNab"],
    "granulocyte": ["Cebpa", "Pu.1", "Gfi1"],
}


@register.generator
def myeloid(
    *,
    rng: np.random.Generator,
    decoys: Decoys = 0,
    exponent: Exponent = 10,
    noise: Noise = 0.02,
    intrinsic_noise: Noise = 0.0,
    rate_spread: RateSpread = 1.0,
    protein: bool = False,
    dt: TimeStep | None = None,
) -> System:
    """Eleven genes that yield an erythrocyte (0), megakaryocyte (1), monocyte (2) or granulocyte (3).

    The Boolean rules are those of Krumsiek et al. (2011).

    Parameters
    ----------
    noise
        The noise that every gene gets, whatever its level.
    dt
        Time between samples. The default is 0.08, or 0.16 with `protein`.
    """
    return boolean(
        rng=rng,
        rules=RULES,
        start={"Gata2": 0.8, "Cebpa": 0.8, "Pu.1": 0.8},
        fates=list(FATES.values()),
        decoys=decoys,
        exponent=exponent,
        noise=noise,
        intrinsic_noise=intrinsic_noise,
        rate_spread=rate_spread,
        protein=protein,
        dt=dt or (0.16 if protein else 0.08),
    )
