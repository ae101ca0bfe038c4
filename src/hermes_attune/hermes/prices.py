"""Each conversation's prices, from Hermes' table, and how long its provider keeps a cache."""

import functools
from dataclasses import replace
from pathlib import Path

from ..formats.state_db import billing_routes
from ..routing.cost.pricing import Tariff, Tariffs
from ..services.profile import hermes_setting
from . import compat

_HOUR_WRITE_PRICE = 2.0
"""Hermes' table has only Anthropic's five-minute price."""
_DEEPSEEK_LIFE_S = 3 * 3_600
"""Its guide says "a few hours to a few days"."""


def tariffs_of(home: Path, cached_price: float | None = None) -> Tariffs:
    routes = billing_routes(home)
    by_model = {model: route for (_, model), route in routes.items()}
    # Newer Hermes' `auto` is an hour wherever a person writes.
    hourly = hermes_setting(home, "prompt_caching", "cache_ttl") in ("1h", "auto")

    @functools.cache
    def tariff(model: str, provider: str, address: str) -> Tariff:
        found = _listed(model, provider, address) if model else Tariff()
        if hourly and "claude" in model.lower():
            found = replace(found, fresh=_HOUR_WRITE_PRICE, life_s=3_600)
        elif provider == "deepseek":
            found = replace(found, life_s=_DEEPSEEK_LIFE_S)
        if cached_price is None:
            return found
        return replace(found, cached=cached_price, cache_priced=True)

    return lambda session, model: tariff(
        model, *routes.get((session, model)) or by_model.get(model, ("", ""))
    )


def _listed(model: str, provider: str, address: str) -> Tariff:
    # Given an address, Hermes 0.19.0 asks the server even for a model that its table has.
    entry = compat.get_pricing_entry(model, provider, "")
    entry = entry or compat.get_pricing_entry(model, provider, address)
    if not (plain := entry and entry.input_cost_per_million):
        return Tariff(usd=0.0 if plain == 0 else None, cache_priced=True)  # 0 on a subscription
    prices = {
        "cached": entry.cache_read_cost_per_million,
        "fresh": entry.cache_write_cost_per_million or None,
        "output": entry.output_cost_per_million,
    }
    known = {name: float(price / plain) for name, price in prices.items() if price is not None}
    return Tariff(**known, usd=float(plain) / 1e6, cache_priced="cached" in known)
