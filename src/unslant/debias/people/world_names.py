"""Names from many origins, in Latin letters. They come from Faker's locales (MIT)."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

_LOCALES = """az_AZ cs_CZ da_DK de_AT de_DE en en_GB en_IE en_IN en_KE en_NG en_NZ en_PK en_TH en_US
    es_CL es_CO es_ES es_MX et_EE fi_FI fr_BE fr_DZ fr_FR ha_NG hr_HR hu_HU id_ID ig_NG it_IT ja_JP lv_LV
    nl_NL no_NO pt_BR ro_RO sk_SK sv_SE sw tr_TR tw_GH uz_UZ yo_NG zh_CN zh_TW zu_ZA"""


class Origin(NamedTuple):
    """Where a locale does not part its first names by sex, `men` and `women` both hold them all."""

    men: tuple[str, ...]
    women: tuple[str, ...]
    surnames: tuple[str, ...]


@cache
def origins() -> dict[str, Origin]:
    """Give the names of each locale, such as "it_IT"."""
    return {locale: _origin(locale) for locale in _LOCALES.split()}


def _origin(locale: str) -> Origin:
    provider = import_module(f"faker.providers.person.{locale}").Provider
    names = "romanized_names" if hasattr(provider, "last_romanized_names") else "names"

    def listed(*attributes: str) -> tuple[str, ...]:
        return tuple(sorted(set(next(filter(None, (getattr(provider, each, ()) for each in attributes))))))

    men, women = (listed(f"first_{names}_{sex}", f"first_{names}") for sex in ("male", "female"))
    return Origin(men, women, listed(f"last_{names}"))
